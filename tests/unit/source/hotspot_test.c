/* The memory source on a made-up JVM, whose every race and fault can be staged. */
#include "source/jvm/memory/threads.h"
#include "support/testing.h"
#include "unit/source/support/fake_jvm.h"

#include <errno.h>

static void sample(struct fake_jvm *jvm)
{
    struct error err;
    if (jvm->hotspot == NULL) {
        assert_ok(fake_open(jvm, &err), &err);
    }
    assert_ok(fake_sample(jvm, &err), &err);
}

static double thread_cell(const struct fake_jvm *jvm, pid_t tid, const char *column)
{
    const struct table *table = frame_table(jvm->part, "threads");
    for (size_t row = 0; row < table->row_count; row++) {
        if (table_number(table_find(table, "tid"), row) == tid) {
            return table_number(table_find(table, column), row);
        }
    }
    return NAN;
}

static const char *region_state(const struct fake_jvm *jvm, size_t index)
{
    const struct table *table = frame_table(jvm->part, "regions");
    return table_text(table, table_find(table, "state"), index);
}

static void set_buffer(struct fake_jvm *jvm, uint64_t thread, uint64_t start, uint64_t top)
{
    fake_put(jvm, thread + FAKE_THREAD_START, start);
    fake_put(jvm, thread + FAKE_THREAD_TOP, top);
}

static void test_allocation_includes_the_open_buffer(void **state)
{
    struct fake_jvm *jvm = fake_jvm_new(NULL);
    const uint64_t thread = fake_start_thread(jvm, 103, 5000);
    set_buffer(jvm, thread, FAKE_HEAP_START, FAKE_HEAP_START + 300);
    sample(jvm);
    assert_same(thread_cell(jvm, 103, "alloc_total"), 5300);
    assert_absent(thread_cell(jvm, 103, "alloc_rate"));
    set_buffer(jvm, thread, FAKE_HEAP_START, FAKE_HEAP_START + 400);
    sample(jvm);
    assert_same(thread_cell(jvm, 103, "alloc_rate"), 1000);
    assert_same(frame_number(jvm->part, "alloc.total"), 8400);
    fake_jvm_free(jvm);
}

static void test_the_looks_at_threads_fall_in_with_no_period(void **state)
{
    struct fake_jvm *jvm = fake_jvm_new(NULL);
    unsigned tenths = 0;
    double next_turn = NAN;
    for (unsigned frame = 0; frame < 400; frame++) {
        sample(jvm);
        tenths |= jvm->described.threads->next_turn != next_turn ? 1U << frame % 10 : 0;
        next_turn = jvm->described.threads->next_turn;
    }
    assert_int_equal(tenths, (1 << 10) - 1);
    fake_jvm_free(jvm);
}

static void test_a_half_changed_buffer_is_ignored(void **state)
{
    const uint64_t torn[][2] = {
        {0, FAKE_HEAP_START}, {FAKE_HEAP_START, 0}, {FAKE_HEAP_START, UINT64_MAX}, {0, 0}};
    struct fake_jvm *jvm = fake_jvm_new(NULL);
    const uint64_t thread = fake_start_thread(jvm, 103, 5000);
    set_buffer(jvm, thread, FAKE_HEAP_START, FAKE_HEAP_START + 300);
    sample(jvm);
    for (size_t i = 0; i < COUNT_OF(torn); i++) {
        set_buffer(jvm, thread, torn[i][0], torn[i][1]);
        sample(jvm);
        assert_same(thread_cell(jvm, 103, "alloc_total"), 5300);
    }
    fake_jvm_free(jvm);
}

static void test_an_ended_thread_stays_in_the_total(void **state)
{
    struct fake_jvm *jvm = fake_jvm_new(NULL);
    sample(jvm);
    fake_end_newest_thread(jvm);
    fake_start_thread(jvm, 103, 50);
    sample(jvm);
    assert_absent(thread_cell(jvm, 102, "tid"));
    assert_same(frame_number(jvm->part, "alloc.total"), 3050);
    assert_int_equal(scalars_find(&jvm->part->metrics, "alloc.total")->quality,
                     QUALITY_LOWER_BOUND);
    fake_jvm_free(jvm);
}

static void test_a_thread_at_a_reused_address_starts_afresh(void **state)
{
    struct fake_jvm *jvm = fake_jvm_new(NULL);
    sample(jvm);
    const uint64_t thread = fake_get(jvm, jvm->list_head);
    fake_put(jvm, fake_get(jvm, thread + FAKE_THREAD_OS_THREAD), 103);
    fake_put(jvm, thread + FAKE_THREAD_ALLOCATED, 7);
    sample(jvm);
    assert_absent(thread_cell(jvm, 102, "tid"));
    sample(jvm);
    assert_same(thread_cell(jvm, 103, "alloc_total"), 7);
    assert_same(frame_number(jvm->part, "alloc.total"), 3007);
    fake_jvm_free(jvm);
}

static void test_a_thread_that_attaches_again_is_not_counted_twice(void **state)
{
    struct fake_jvm *jvm = fake_jvm_new(NULL);
    const uint64_t exited = FAKE_BASE + FAKE_MEMORY_SIZE - sizeof(uint64_t);
    fake_add_symbol(jvm, "ThreadService::_exited_allocated_bytes", exited, sizeof(uint64_t));
    const uint64_t thread = fake_start_thread(jvm, 103, 5000);
    sample(jvm);
    fake_put(jvm, exited, 5100);
    fake_put(jvm, thread + FAKE_THREAD_ALLOCATED, 7);
    sample(jvm);
    assert_same(frame_number(jvm->part, "alloc.total"), 8100);
    sample(jvm);
    assert_same(thread_cell(jvm, 103, "alloc_total"), 7);
    assert_same(frame_number(jvm->part, "alloc.total"), 8107);
    fake_jvm_free(jvm);
}

static struct {
    struct reader plain;
    uint64_t thread; /* 0 once it is done */
} doomed;

/* Frees the thread after the list has been read. Its vtable and its id stay, as on JDK 8. */
static size_t copy_as_a_thread_is_freed(const struct reader *reader, const struct range *ranges,
                                        size_t count, void *into)
{
    struct fake_jvm *jvm = (struct fake_jvm *)reader->context;
    for (size_t i = 0; i < count && doomed.thread != 0; i++) {
        const uint64_t thread = doomed.thread;
        if (ranges[i].address == thread) {
            doomed.thread = 0;
            const uint64_t vtable = fake_get(jvm, thread);
            fake_end_newest_thread(jvm);
            fake_put(jvm, thread, vtable);
            fake_put(jvm, thread + FAKE_THREAD_ALLOCATED, 0x7F3A40001230);
        }
    }
    return doomed.plain.copy(reader, ranges, count, into);
}

static void test_what_a_freed_thread_holds_is_not_its_count(void **state)
{
    struct fake_jvm *jvm = fake_jvm_new(NULL);
    doomed.plain = jvm->reader;
    jvm->reader.copy = copy_as_a_thread_is_freed;
    const uint64_t thread = fake_start_thread(jvm, 103, 5000);
    sample(jvm);
    doomed.thread = thread;
    sample(jvm);
    assert_int_equal(doomed.thread, 0);
    assert_same(thread_cell(jvm, 103, "alloc_total"), 5000);
    sample(jvm);
    assert_same(frame_number(jvm->part, "alloc.total"), 8000);
    fake_jvm_free(jvm);
}

static void test_a_living_thread_may_allocate_any_amount(void **state)
{
    struct fake_jvm *jvm = fake_jvm_new(NULL);
    const uint64_t thread = fake_start_thread(jvm, 103, 0x7F3A40001230);
    sample(jvm);
    assert_same(thread_cell(jvm, 103, "alloc_total"), 0x7F3A40001230);
    fake_put(jvm, thread + FAKE_THREAD_ALLOCATED, 0x7F3B40001230);
    sample(jvm);
    assert_same(frame_number(jvm->part, "alloc.total"), 0x7F3B40001230 + 3000);
    fake_jvm_free(jvm);
}

static void test_a_looping_list_leaves_the_known_threads(void **state)
{
    struct fake_jvm *jvm = fake_jvm_new(NULL);
    sample(jvm);
    const uint64_t thread = fake_start_thread(jvm, 103, 0);
    fake_put(jvm, thread + FAKE_THREAD_NEXT, thread);
    fake_put(jvm, jvm->thread_count, 100000);
    jvm->reads = 0;
    sample(jvm);
    require(jvm->reads < 200);
    assert_same(thread_cell(jvm, 101, "alloc_total"), 1000);
    assert_same(frame_number(jvm->part, "alloc.total"), 3000);
    fake_jvm_free(jvm);
}

static void test_regions_are_reread_only_when_they_can_have_changed(void **state)
{
    struct fake_jvm *jvm = fake_jvm_new(NULL);
    fake_set_region(jvm, 0, FAKE_TAG_EDEN, 100);
    sample(jvm);
    assert_string_equal(region_state(jvm, FAKE_REGIONS - 1), "uncommitted");
    sample(jvm);
    const uint64_t stamp = frame_table(jvm->part, "regions")->stamp;
    fake_set_region(jvm, 5, FAKE_TAG_HUMONGOUS, 3 * FAKE_REGION_SIZE);
    sample(jvm);
    assert_int_equal(frame_table(jvm->part, "regions")->stamp, stamp);

    fake_set_region(jvm, 0, FAKE_TAG_EDEN, 200);
    fake_put(jvm, jvm->used_sum, FAKE_REGION_SIZE);
    sample(jvm);
    assert_string_equal(region_state(jvm, 5), "humongous");
    assert_same(frame_number(jvm->part, "heap.used"), FAKE_REGION_SIZE + 200);

    fake_set_region(jvm, 5, FAKE_TAG_OLD, 64);
    fake_put(jvm, jvm->collections, 1);
    sample(jvm);
    assert_string_equal(region_state(jvm, 5), "old");
    assert_same(frame_number(jvm->part, "heap.used"), 264);
    fake_jvm_free(jvm);
}

static void test_a_heap_that_makes_no_sense_is_withdrawn(void **state)
{
    struct fake_jvm *jvm = fake_jvm_new(NULL);
    sample(jvm);
    for (size_t i = 0; i < 8; i++) {
        fake_set_region(jvm, i, 0xDEAD, 1);
    }
    for (int i = 0; i < 5; i++) {
        sample(jvm);
    }
    assert_absent(frame_number(jvm->part, "heap.used"));
    assert_contains(text_get(&frame_find_table(jvm->part, "regions")->note), "not recognised");
    for (size_t i = 0; i < 8; i++) {
        fake_set_region(jvm, i, FAKE_TAG_OLD, 1);
    }
    sample(jvm);
    assert_same(frame_number(jvm->part, "heap.used"), 8);
    assert_string_equal(region_state(jvm, 0), "old");
    fake_jvm_free(jvm);
}

static void test_each_capability_stands_alone(void **state)
{
    struct fake_jvm *jvm = fake_jvm_new("_hrm");
    sample(jvm);
    assert_null(frame_table(jvm->part, "regions"));
    assert_same(frame_number(jvm->part, "alloc.total"), 3000);
    fake_jvm_free(jvm);

    jvm = fake_jvm_new("_next");
    sample(jvm);
    assert_contains(text_get(&frame_find_table(jvm->part, "threads")->note), "does not export");
    assert_string_equal(region_state(jvm, 0), "free");
    fake_jvm_free(jvm);

    jvm = fake_jvm_new("_allocated_bytes");
    sample(jvm);
    assert_same(thread_cell(jvm, 101, "tid"), 101);
    assert_absent(frame_number(jvm->part, "alloc.total"));
    fake_jvm_free(jvm);
}

static void test_flags_that_were_set(void **state)
{
    static const char *const expected[][3] = {
        {"UseG1GC", "true", "ergonomics"},
        {"MaxHeapSize", "16777216", "command line"},
        {"Negative", "-1", "environment"},
        {"OnError", "a?b", "management"},
    };
    static const char *const columns[] = {"name", "value", "origin"};
    struct fake_jvm *jvm = fake_jvm_new(NULL);
    sample(jvm);
    const struct table *flags = frame_table(jvm->part, "flags");
    assert_int_equal(flags->row_count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected) * 3; i++) {
        assert_string_equal(table_text(flags, table_find(flags, columns[i % 3]), i / 3),
                            expected[i / 3][i % 3]);
    }
    assert_same(frame_number(jvm->part, "heap.max"), 16 * MIB);
    fake_jvm_free(jvm);
}

static void test_the_last_values_outlive_the_process(void **state)
{
    struct fake_jvm *jvm = fake_jvm_new(NULL);
    sample(jvm);
    jvm->failure = ESRCH;
    sample(jvm);
    assert_same(thread_cell(jvm, 102, "alloc_total"), 2000);
    assert_string_equal(region_state(jvm, 0), "free");
    fake_jvm_free(jvm);
}

static void test_a_passing_refusal_counts_nothing_twice(void **state)
{
    struct fake_jvm *jvm = fake_jvm_new(NULL);
    struct error err;
    sample(jvm);
    jvm->failure = EPERM;
    assert_false(fake_sample(jvm, &err));
    assert_contains(err.cause, "can no longer be read");
    frame_clear(jvm->part);
    jvm->failure = 0;
    sample(jvm);
    assert_same(frame_number(jvm->part, "alloc.total"), 3000);
    assert_string_equal(region_state(jvm, 0), "free");
    assert_non_null(frame_table(jvm->part, "flags"));
    fake_jvm_free(jvm);
}

static void test_a_starting_jvm_is_waited_for(void **state)
{
    struct fake_jvm *jvm = fake_jvm_new(NULL);
    struct error err;
    fake_end_newest_thread(jvm);
    assert_false(fake_open(jvm, &err));
    assert_contains(err.cause, "still starting");
    fake_jvm_free(jvm);
}

static void test_damaged_memory_is_survived(void **state)
{
    uint64_t seed = 4;
    size_t opened = 0;
    for (int round = 0; round < 300; round++) {
        struct fake_jvm *jvm = fake_jvm_new(NULL);
        struct error err;
        for (int i = 0; i < round % 8; i++) {
            random_damage(&seed, jvm->memory, round % 5 == 0 ? 200 : jvm->used);
        }
        for (int i = 0; i < 4 && (i > 0 || fake_open(jvm, &err)); i++) {
            opened += i == 0;
            fake_sample(jvm, &err);
            require(!(frame_number(jvm->part, "alloc.rate") < 0));
            random_damage(&seed, jvm->memory + jvm->used - 512, 512);
            random_damage(&seed, jvm->memory + (jvm->regions[i] - FAKE_BASE), 24);
        }
        fake_jvm_free(jvm);
    }
    require(opened > 100 && opened < 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_allocation_includes_the_open_buffer),
        cmocka_unit_test(test_the_looks_at_threads_fall_in_with_no_period),
        cmocka_unit_test(test_a_half_changed_buffer_is_ignored),
        cmocka_unit_test(test_an_ended_thread_stays_in_the_total),
        cmocka_unit_test(test_a_thread_at_a_reused_address_starts_afresh),
        cmocka_unit_test(test_a_thread_that_attaches_again_is_not_counted_twice),
        cmocka_unit_test(test_what_a_freed_thread_holds_is_not_its_count),
        cmocka_unit_test(test_a_living_thread_may_allocate_any_amount),
        cmocka_unit_test(test_a_looping_list_leaves_the_known_threads),
        cmocka_unit_test(test_regions_are_reread_only_when_they_can_have_changed),
        cmocka_unit_test(test_a_heap_that_makes_no_sense_is_withdrawn),
        cmocka_unit_test(test_each_capability_stands_alone),
        cmocka_unit_test(test_flags_that_were_set),
        cmocka_unit_test(test_the_last_values_outlive_the_process),
        cmocka_unit_test(test_a_passing_refusal_counts_nothing_twice),
        cmocka_unit_test(test_a_starting_jvm_is_waited_for),
        cmocka_unit_test(test_damaged_memory_is_survived),
    };
    return run_tests_in(tests);
}
