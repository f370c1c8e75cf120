/* Classes and holders on a few collectors. slow/heap_test.c has them all, and more rounds. */
#include "base/text.h"
#include "live/support/heap_checks.h"
#include "source/jvm/jvm.h"
#include "source/jvm/memory/heap.h"
#include "source/jvm/objects/heap_job.h"
#include "source/jvm/objects/heap_trace.h"
#include "support/frames.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static void test_at_rest(void **state)
{
    check_heap_at_rest(*state, "");
}

static void test_soft_references_and_virtual_threads_hold(void **state)
{
    check_soft_and_virtual_holders(*state);
}

static void test_under_load(void **state)
{
    check_heap_under_load(*state, 3);
}

static void test_a_recording_tells_what_grew_and_who_held_it(void **state)
{
    struct child *jvm = jvm_start(17, "-XX:+UseSerialGC -Xms96m -Xmx96m Holders 1000");
    const char *path = scratch_path("leak.heaptop");
    child_send(jvm, "gc\n");
    child_wait_for(jvm, "DONE 1\n");
    struct child *recorder =
        child_start(textf("exec " HEAPTOP_PROGRAM " record %d --holders -o %s", jvm->pid, path));
    wait_until(run_heaptop(textf("heap %s", path)).status == 0);
    assert_int_equal(run_heaptop(textf("heap %s --holders", path)).status, 1);
    child_send(jvm, "leak 100000\ngc\n");
    const char *last = textf("export %s --metrics classes 2>&1 | tail -n 1", path);
    wait_until(run_heaptop(textf("heap %s --holders", path)).status == 0 &&
               strstr(run_heaptop(last).output, "Holders$Session") != NULL);
    json_t *frame = NULL;
    const json_t *largest = NULL;
    wait_until(
        (json_decref(frame), frame = json_loads(run_heaptop(last).output, 0, NULL),
         largest = json_array_get(json_object_get(json_object_get(frame, "tables"), "classes"), 0),
         json_number_value(json_object_get(largest, "live_bytes_change")) > 0));
    assert_string_equal(json_string_value(json_object_get(largest, "class")), "byte[]");
    assert_near(json_number_value(json_object_get(largest, "live_bytes_change")), 100000 * 216,
                3 << 20);
    json_decref(frame);
    kill(jvm->pid, SIGKILL);
    child_wait(recorder);
    const char *text = run_heaptop(textf("heap %s --holders", path)).output;
    assert_contains(text, "static Holders$Cache.entries");
    assert_contains(text, "> Session.data  byte[]");
    assert_lacks(run_heaptop(textf("export %s --show-secrets", path)).output, "must-not-leave");
}

static void test_a_region_tells_what_it_holds(void **state)
{
    struct child *jvm = jvm_start(17, "-XX:+UseG1GC -Xms128m -Xmx128m Holders 50000");
    child_send(jvm, "gc\n");
    child_wait_for(jvm, "DONE 1\n");
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, frame_table(frame, "regions") != NULL);
    double words = 0;
    for (size_t region = 0; region < frame_table(frame, "regions")->row_count; region++) {
        const struct table *table = NULL;
        if (table_cells(frame_table(frame, "regions"), "used")[region] == 0) {
            continue;
        }
        wait_until((sampler_note_shown(sampler, "region_classes", (double)region),
                    frame = sampler_sample(sampler), table = frame_table(frame, "region_classes"),
                    table != NULL && table->row_count > 0 &&
                        table_cells(table, "region")[0] == (double)region));
        size_t row = 0;
        words +=
            table_find_row(table, "class", "long[]", &row) ? table_cells(table, "bytes")[row] : 0;
    }
    assert_near(words, 50000 * 176, 0.1 * 50000 * 176);
    watch_end(sampler);
    child_stop(jvm);
}

struct noise {
    const struct reader *clean;
    struct range heap;
    uint64_t seed;
};

static size_t copy_with_noise(const struct reader *reader, const struct range *ranges, size_t count,
                              void *into)
{
    struct noise *noise = (struct noise *)reader->context;
    const size_t copied = noise->clean->copy(noise->clean, ranges, count, into);
    if (copied > 0 && ranges[0].address - noise->heap.address < noise->heap.length) {
        random_damage(&noise->seed, into, copied);
    }
    return copied;
}

static void test_damaged_objects_are_passed_over(void **state)
{
    struct child *jvm =
        jvm_start(25, "-XX:+UseParallelGC -XX:+UseCompactObjectHeaders -Xmx64m Holders 5000");
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, frame_table(frame, "regions") != NULL);
    const struct vm *clean = ((const struct jvm *)sampler_runtime(sampler))->vm;
    for (uint64_t seed = 1; seed <= 10; seed++) {
        struct noise noise = {vm_reader(clean), vm_heap_range(clean), seed};
        struct vm *vm =
            vm_through(clean, &(struct reader){.copy = copy_with_noise, .context = &noise});
        struct error err;
        struct heap_probe *probe = heap_probe_open(vm, NULL, &err);
        assert_ok(probe != NULL, &err);
        struct object_scan *scan = object_scan_new(probe);
        struct census census = {0};
        struct scan_progress progress = {0};
        assert_ok(heap_probe_read_classes(probe, &err), &err);
        assert_ok(census_sample(&census, scan, noise.heap, 100, &noise.seed, &err), &err);
        assert_ok(census_walk(&census, scan, &progress, &err), &err);
        struct class_shapes shapes;
        struct heap_trace trace = {.tree.shapes = &shapes};
        class_shapes_open(&shapes, &probe->classes);
        heap_trace_run(&trace, probe, 1, &progress);
        double bytes = census.tally.unread;
        for (size_t i = 0; i < census.tally.capacity; i++) {
            bytes += census.tally.items[i].bytes;
        }
        require(bytes > 0 && bytes <= (double)probe->used && trace.bytes > 0);
        heap_trace_free(&trace);
        class_shapes_close(&shapes);
        tally_free(&census.tally);
        object_scan_free(scan);
        heap_probe_close(probe);
        free(vm);
    }
    watch_end(sampler);
    child_stop(jvm);
}

/* Shared memory that is not present may be in swap, which a test cannot make. */
static void test_what_may_be_in_swap_is_not_read(void **state)
{
    const uint64_t bit = UINT64_C(1) << 45; /* above the sanitizer's shadow */
    const size_t page = (size_t)getpagesize();
    char *heap = mmap((void *)(uintptr_t)(bit + page), 2 * page, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    require(heap != MAP_FAILED);
    heap[0] = 'x';
    struct process self;
    struct error err;
    assert_ok(process_open(&self, getpid(), &err), &err);
    const struct reader plain = reader_of_process(getpid());
    struct careful_reader careful;
    careful_reader_open(&careful, &plain, NULL,
                        &(struct forwarding){.offset_mask = bit - 1, .generational = true});
    careful.minds_swap = pages_open(&careful.pages, &self);
    assert_same(reader_number(&careful.reader, bit + page, 1), 'x');
    assert_absent(reader_number(&careful.reader, bit + 2 * page, 1));
    unsigned char is_resident = 0;
    require(mincore(heap + page, page, &is_resident) == 0 && is_resident == 0);
    careful_reader_close(&careful);
    process_close(&self);
    munmap(heap, 2 * page);
}

static void test_a_local_variable_leads_to_objects_newer_than_the_trace(void **state)
{
    struct child *jvm = jvm_start(17, "-XX:+UseG1GC -Xms256m -Xmx256m Holders 50000");
    child_send(jvm, "chain\n");
    child_wait_for(jvm, "DONE 1\n");
    int missed = 0;
    for (int round = 0; round < 5; round++) {
        json_t *heap = heap_of(jvm, "--holders");
        missed += held_by(heap, "thread chain", "(local variable)") < 50000;
        json_decref(heap);
    }
    require(missed <= 1);
    child_stop(jvm);
}

/* A stack's leftovers point into the middle just so, but only by chance. */
static void test_a_local_variable_gives_way_to_one_that_leads_to_it(void **state)
{
    struct child *jvm = jvm_start_setup(*state, "-Xms256m -Xmx256m Holders 20000");
    child_send(jvm, "share\ngc\n");
    child_wait_for(jvm, "DONE 2\n");
    json_t *heap = heap_of(jvm, "--holders");
    assert_same(held_by(heap, "thread owner", "(local variable)"), 20000);
    json_decref(heap);
    child_stop(jvm);
}

static void test_no_more_is_live_than_a_growing_heap_holds(void **state)
{
    struct child *jvm = jvm_start(17, "-XX:+UseG1GC -Xms256m -Xmx256m Holders 50000");
    child_send(jvm, "gc\ngrow\n");
    child_wait_for(jvm, "DONE 2\n");
    json_t *heap = heap_of(jvm, "--holders");
    const json_t *rows = json_object_get(heap, "classes");
    require(json_number_value(json_object_get(json_array_get(rows, 0), "live_bytes")) > 0);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        require(json_number_value(json_object_get(row, "live_bytes")) <=
                json_number_value(json_object_get(row, "bytes")));
    }
    json_decref(heap);
    child_stop(jvm);
}

static double cell_of(const struct frame *frame, const char *class, const char *column)
{
    const struct table *classes = frame_table(frame, "classes");
    size_t row = 0;
    return classes != NULL && table_find_row(classes, "class", class, &row)
               ? table_number(table_find(classes, column), row)
               : (double)NAN;
}

static void test_what_samples_cannot_tell_is_absent(void **state)
{
    struct child *jvm = jvm_start(17, "-XX:+UseSerialGC -Xms256m -Xmx256m Holders 50000");
    child_send(jvm, "gc\nchurn 50\n");
    child_wait_for(jvm, "DONE 2\n");
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, cell_of(frame, "long[]", "live_bytes") > 0);
    assert_absent(cell_of(frame, "long[]", "bytes_change"));
    assert_absent(cell_of(frame, "long[]", "live_bytes_change"));
    watch_until(sampler, frame, cell_of(frame, "Holders$Order", "alloc_rate") > 0);
    require(cell_of(frame, "Holders$Scratch", "bytes") > 0);
    assert_absent(cell_of(frame, "Holders$Scratch", "alloc_rate"));
    wait_until((sampler_note_shown(sampler, "classes", NAN), frame = sampler_sample(sampler),
                !isnan(cell_of(frame, "long[]", "bytes_change"))));
    require(!isnan(cell_of(frame, "long[]", "live_bytes_change")));
    watch_end(sampler);
    child_stop(jvm);
}

/* Nobody looks, and the next sample is far off. */
static void test_rates_by_class_follow_a_jump_between_samples(void **state)
{
    struct child *jvm = jvm_start(17, "-XX:+UseSerialGC -Xms256m -Xmx256m Holders 1000");
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    child_send(jvm, "churn 10\n");
    const struct frame *frame = watch_next(sampler);
    const double opened = frame->uptime + 11;
    watch_until(sampler, frame, frame->uptime > opened);
    const double sampled_at = frame_number(frame, "classes.uptime");
    child_send(jvm, "churn 100\n");
    watch_until(
        sampler, frame,
        frame_number(frame, "alloc.rate") > 30 * MIB &&
            fabs(cell_of(frame, "Holders$Order", "alloc_rate") / frame_number(frame, "alloc.rate") -
                 0.5) < 0.1);
    assert_same(frame_number(frame, "classes.uptime"), sampled_at);
    watch_end(sampler);
    child_stop(jvm);
}

/* As when a recording ends in the frame that starts a trace. */
static void test_a_trace_can_be_given_up_before_it_has_begun(void **state)
{
    struct child *jvm = jvm_start(17, "-XX:+UseG1GC -Xmx64m Holders 1000");
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, frame_table(frame, "regions") != NULL);
    const struct vm *vm = ((const struct jvm *)sampler_runtime(sampler))->vm;
    int given_up = 0;
    for (int round = 0; round < 20; round++) {
        struct error err;
        struct heap_job *job = heap_job_start(
            vm, sampler_process(sampler), (struct heap_job_options){.gives_holders = true}, &err);
        assert_ok(job != NULL, &err);
        given_up += !heap_job_finish(job, NULL, &err);
    }
    require(given_up > 0);
    watch_end(sampler);
    child_stop(jvm);
}

static void test_a_heap_that_cannot_be_walked_is_refused(void **state)
{
    struct child *jvm = jvm_start(8, "-XX:+UseConcMarkSweepGC -Xmx32m Holders 10");
    assert_refusal(run_heaptop(textf("heap %d", jvm->pid)), 1, "cannot walk this collector's heap");
    child_stop(jvm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_recording_tells_what_grew_and_who_held_it),
        cmocka_unit_test(test_a_region_tells_what_it_holds),
        cmocka_unit_test(test_damaged_objects_are_passed_over),
        cmocka_unit_test(test_what_may_be_in_swap_is_not_read),
        cmocka_unit_test(test_a_local_variable_leads_to_objects_newer_than_the_trace),
        cmocka_unit_test(test_no_more_is_live_than_a_growing_heap_holds),
        cmocka_unit_test(test_what_samples_cannot_tell_is_absent),
        cmocka_unit_test(test_rates_by_class_follow_a_jump_between_samples),
        cmocka_unit_test(test_a_trace_can_be_given_up_before_it_has_begun),
        cmocka_unit_test(test_a_heap_that_cannot_be_walked_is_refused),
    };
    return run_tests_in(tests) +
           run_test_on_setups("at rest", test_at_rest,
                              "jdk8-parallel jdk17-g1 jdk17-shenandoah jdk25-zgc") +
           run_test_on_setups("shared locals",
                              test_a_local_variable_gives_way_to_one_that_leads_to_it,
                              "jdk17-g1 jdk25-zgc") +
           run_test_on_setups(
               "soft and virtual", test_soft_references_and_virtual_threads_hold,
               "jdk8-parallel jdk11-g1 jdk21-g1 jdk25-serial jdk25-zgc jdk21-zgc jdk21-zgc-gen "
               "jdk21-shenandoah jdk25-shenandoah-gen jdk25-parallel jdk17-zgc") +
           run_test_on_setups("under load", test_under_load, "jdk21-g1");
}
