#include "source/derived_metrics.h"
#include "source/merge.h"
#include "source/rate.h"
#include "support/frames.h"

struct fixture {
    struct frame *parts[3];
    struct frame *merged;
    struct merge merge;
    struct derived_metrics finisher;
};

static int set_up(void **state)
{
    struct fixture *fixture = memory_alloc(1, sizeof *fixture);
    for (size_t i = 0; i < COUNT_OF(fixture->parts); i++) {
        fixture->parts[i] = frame_new();
    }
    fixture->merged = frame_new();
    *state = fixture;
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(fixture->parts); i++) {
        frame_free(fixture->parts[i]);
    }
    frame_free(fixture->merged);
    merge_free(&fixture->merge);
    derived_metrics_free(&fixture->finisher);
    free(fixture);
    return 0;
}

static const struct frame *merge_all(struct fixture *fixture)
{
    merge_begin(&fixture->merge, fixture->merged);
    for (size_t i = 0; i < COUNT_OF(fixture->parts); i++) {
        merge_add(&fixture->merge, fixture->merged, fixture->parts[i]);
    }
    merge_end(&fixture->merge, fixture->merged);
    derived_metrics_add(&fixture->finisher, fixture->merged);
    return fixture->merged;
}

static void add_thread(struct table *table, const char *name, double tid, const char *column,
                       double value)
{
    const size_t row = table_add_row(table);
    table_set_text(table, table_column(table, "name"), row, name);
    if (!isnan(tid)) {
        table_column(table, "tid")->cells[row] = tid;
    }
    table_column(table, column)->cells[row] = value;
}

static void test_the_better_value_wins_and_else_the_later(void **state)
{
    struct fixture *fixture = *state;
    frame_set(fixture->parts[0], "heap.used", 1);
    scalar_qualify(frame_set(fixture->parts[1], "heap.used", 2), QUALITY_ESTIMATE, "rough");
    frame_set_absent(fixture->parts[2], "heap.used", "refused");
    assert_same(frame_number(merge_all(fixture), "heap.used"), 1);
    frame_set(fixture->parts[1], "heap.used", 2);
    assert_same(frame_number(merge_all(fixture), "heap.used"), 2);
    frame_clear(fixture->parts[0]);
    frame_clear(fixture->parts[1]);
    assert_absent(frame_number(merge_all(fixture), "heap.used"));
    assert_string_equal(metric_note(fixture->merged, "heap.used"), "refused");
}

static void test_threads_are_joined_by_tid_and_by_name(void **state)
{
    struct fixture *fixture = *state;
    struct table *kernel = frame_begin_table(fixture->parts[0], "threads");
    add_thread(kernel, "a-very-long-nam", 7, "cpu_time", 1);
    add_thread(kernel, "C2 CompilerThre", 8, "cpu_time", 2);
    add_thread(kernel, "another-long-na", 10, "cpu_time", 3);
    struct table *java = frame_begin_table(fixture->parts[1], "threads");
    add_thread(java, "newcomer", 9, "alloc_total", 20);
    add_thread(java, "a-very-long-name-12", 7, "alloc_total", 10);
    struct table *log = frame_begin_table(fixture->parts[2], "threads");
    add_thread(log, "a-very-long-name-12", NAN, "paced_time", 0.5);
    add_thread(log, "another-long-name", NAN, "paced_time", 0.25);
    column_qualify(table_column(log, "paced_time"), QUALITY_LOWER_BOUND, "since the log began");

    for (int round = 0; round < 2; round++) {
        const struct frame *frame = merge_all(fixture);
        assert_int_equal(frame_table(frame, "threads")->row_count, 4);
        assert_same(cell_number(frame, "threads", "a-very-long-name-12", "cpu_time"), 1);
        assert_same(cell_number(frame, "threads", "a-very-long-name-12", "alloc_total"), 10);
        assert_same(cell_number(frame, "threads", "a-very-long-name-12", "paced_time"), 0.5);
        assert_same(cell_number(frame, "threads", "another-long-name", "tid"), 10);
        assert_absent(cell_number(frame, "threads", "newcomer", "cpu_time"));
        assert_int_equal(table_find(frame_table(frame, "threads"), "paced_time")->quality,
                         QUALITY_LOWER_BOUND);
        assert_string_equal(cell_text(frame, "threads", "a-very-long-name-12", "pool"),
                            "a-very-long-name-*");
        assert_string_equal(cell_text(frame, "threads", "C2 CompilerThre", "pool"),
                            "C2 CompilerThre");
    }
}

static void test_a_table_that_no_source_gives_any_more_is_gone(void **state)
{
    struct fixture *fixture = *state;
    table_resize(frame_begin_table(fixture->parts[0], "spaces"), 2);
    assert_non_null(frame_table(merge_all(fixture), "spaces"));
    frame_clear(fixture->parts[0]);
    assert_null(frame_table(merge_all(fixture), "spaces"));
}

static void test_allocation_never_falls(void **state)
{
    struct fixture *fixture = *state;
    scalar_qualify(frame_set(fixture->parts[0], "alloc.total", 5), QUALITY_ESTIMATE, "rough");
    frame_set(fixture->parts[1], "alloc.total", 900);
    assert_same(frame_number(merge_all(fixture), "alloc.total"), 900);
    frame_clear(fixture->parts[1]);
    assert_same(frame_number(merge_all(fixture), "alloc.total"), 900);
    assert_int_equal(metric_quality(fixture->merged, "alloc.total"), QUALITY_STALE);
}

static void test_an_estimate_of_live_bytes_is_never_above_the_used_ones(void **state)
{
    struct fixture *fixture = *state;
    scalar_qualify(frame_set(fixture->parts[0], "heap.live", 120), QUALITY_ESTIMATE, "rough");
    frame_set(fixture->parts[1], "heap.used", 100);
    assert_same(frame_number(merge_all(fixture), "heap.live"), 100);
    frame_set(fixture->parts[1], "heap.used", 130);
    assert_same(frame_number(merge_all(fixture), "heap.live"), 120);
}

static void test_the_longest_free_run_is_found(void **state)
{
    static const char *const states[] = {"free", "old", "free", "uncommitted", "free", "eden"};
    struct fixture *fixture = *state;
    struct table *table = frame_begin_table(fixture->parts[0], "regions");
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        table_add_row(table);
        table_set_text(table, table_column(table, "state"), i, states[i]);
        table_column(table, "size")->cells[i] = MIB;
    }
    const struct frame *frame = merge_all(fixture);
    assert_same(frame_number(frame, "regions.free"), 4);
    assert_same(frame_number(frame, "regions.longest_free_run"), 3 * MIB);
    assert_same(frame_number(frame, "regions.fragmentation"), 0.25);
}

static void test_a_rate_covers_about_a_second_and_no_fall(void **state)
{
    struct rate rate = {0};
    assert_absent(rate_update(&rate, 0, 0));
    double latest = NAN;
    for (int tick = 1; tick <= 30; tick++) {
        latest = rate_update(&rate, tick * 0.1, tick <= 15 ? tick * 100 : 1500 + (tick - 15) * 10);
    }
    assert_same(latest, 100);
    assert_absent(rate_update(&rate, 3.1, 7));
    assert_same(rate_update(&rate, 63.1, 607), 10);
}

static void test_a_thread_added_to_a_lasting_table_gets_its_pool(void **state)
{
    struct derived_metrics finisher = {0};
    struct frame *frame = frame_new();
    struct table *table = frame_begin_table(frame, "threads");
    table_set_text(table, table_column(table, "name"), table_add_row(table), "main");
    derived_metrics_add(&finisher, frame);
    table_set_text(table, table_column(table, "name"), table_add_row(table), "worker-7");
    derived_metrics_add(&finisher, frame);
    assert_string_equal(cell_text(frame, "threads", "worker-7", "pool"), "worker-*");
    derived_metrics_free(&finisher);
    frame_free(frame);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_thread_added_to_a_lasting_table_gets_its_pool),
        TEST(test_the_better_value_wins_and_else_the_later),
        TEST(test_threads_are_joined_by_tid_and_by_name),
        TEST(test_a_table_that_no_source_gives_any_more_is_gone),
        TEST(test_allocation_never_falls),
        TEST(test_an_estimate_of_live_bytes_is_never_above_the_used_ones),
        TEST(test_the_longest_free_run_is_found),
        cmocka_unit_test(test_a_rate_covers_about_a_second_and_no_fall),
    };
    return run_tests_in(tests);
}
