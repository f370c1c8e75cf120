#include "source/derived_metrics.h"
#include "unit/ui/support/panels.h"

#define THREADS "type: table, table: threads, "
#define BY_RATE THREADS "columns: [name, alloc_rate], sort: alloc_rate"

static struct stage *open_with_threads(const char *keys)
{
    struct stage *stage = stage_open_panel(keys);
    add_thread(stage->frame, "main", 1, 5 * MIB);
    add_thread(stage->frame, "worker-10", 2, 3 * MIB);
    add_thread(stage->frame, "worker-2", 3, 4 * MIB);
    add_thread(stage->frame, "sweeper", 4, NAN);
    add_thread(stage->frame, "burst", 5, 90 * MIB);
    stage_feed(stage, 1);
    stage_draw(stage, 80, 24);
    return stage;
}

static double *cells_of(struct stage *stage, const char *column)
{
    struct table *table = frame_add_table(stage->frame, "threads");
    table_touch(table);
    return table_column(table, column)->cells;
}

static void test_absent_cells_sort_last_in_both_directions(void **state)
{
    struct stage *stage = open_with_threads(BY_RATE);
    assert_in_order(stage_text(stage, 80, 24), "▼ALLOC burst main worker-2 worker-10 sweeper");
    assert_string_equal(line_from(stage_text(stage, 80, 24), "sweeper"), "sweeper -");
    stage_act(stage, ACTION_REVERSE);
    assert_in_order(stage_text(stage, 80, 24), "▲ALLOC worker-10 worker-2 main burst sweeper");
    stage_close(stage);
}

static void test_a_long_name_keeps_its_number(void **state)
{
    struct stage *stage = open_with_threads(BY_RATE);
    add_thread(stage->frame, "http-nio-127.0.0.1-8080-executor-thread-17", 6, 99 * MIB);
    stage_feed(stage, 2);
    assert_contains(line_from(stage_text(stage, 40, 12), "http-nio"), "…thread-17 99.0 MiB/s");
    stage_close(stage);
}

static void test_long_names_keep_their_last_words(void **state)
{
    struct stage *stage = open_with_threads(BY_RATE ", group: pool");
    add_thread(stage->frame, "http-nio-127.0.0.1-8080-Acceptor", 6, 99 * MIB);
    add_thread(stage->frame, "http-nio-127.0.0.1-8080-exec-1", 7, 50 * MIB);
    add_thread(stage->frame, "http-nio-127.0.0.1-8080-exec-2", 8, 50 * MIB);
    stage_feed(stage, 2);
    assert_contains(stage_text(stage, 40, 16), "…Acceptor");
    assert_contains(stage_text(stage, 40, 16), "…exec-* (2)");
    stage_close(stage);
}

static void test_a_selected_line_that_is_cut_is_shown_in_full(void **state)
{
    const char *name = "com.example.orders.NightlyReconciler";
    struct stage *stage = open_with_threads(BY_RATE);
    add_thread(stage->frame, name, 6, 99 * MIB);
    stage_feed(stage, 2);
    assert_lacks(stage_text(stage, 44, 16), name);
    stage_act(stage, ACTION_FIRST);
    assert_contains(stage_text(stage, 44, 16), name);
    stage_act(stage, ACTION_DOWN);
    assert_lacks(stage_text(stage, 44, 16), name);
    stage_close(stage);
}

static void test_a_column_has_room_for_a_minus_sign(void **state)
{
    struct stage *stage =
        open_with_threads(THREADS "columns: [name, {value: alloc_rate - 64MiB / 1s, label: D}]");
    assert_string_equal(line_from(stage_text(stage, 80, 24), "main"), "main -59.0 MiB/s");
    stage_close(stage);
}

static void test_a_count_never_runs_into_the_next_column(void **state)
{
    struct stage *stage =
        stage_open_panel(THREADS "columns: [{value: name, width: 8}, alloc_rate], total: true");
    for (int i = 1; i <= 100; i++) {
        add_thread(stage->frame, "t", i, MIB);
    }
    stage_feed(stage, 1);
    assert_string_equal(line_from(stage_text(stage, 80, 24), "total"), "total 100 MiB/s");
    stage_close(stage);
}

static void test_room_too_small_for_a_bar_goes_to_a_text(void **state)
{
    struct stage *stage = stage_open_panel(
        THREADS "columns: [name, {value: alloc_rate, label: A, style: bar, priority: 1}, state]");
    add_thread(stage->frame, "main", 1, MIB);
    struct table *table = frame_add_table(stage->frame, "threads");
    table_set_text(table, table_column(table, "state"), 0, "waiting on it");
    stage_feed(stage, 1);
    assert_string_equal(line_from(stage_text(stage, 35, 12), "main"),
                        "main 1.00 MiB/s waiting on it");
    stage_close(stage);
}

static void test_a_column_of_zeros_breaks_no_tie(void **state)
{
    struct stage *stage = open_with_threads(
        THREADS "columns: [name, paced_time, paced_count, alloc_rate], sort: paced_time");
    for (size_t row = 0; row < 5; row++) {
        cells_of(stage, "paced_time")[row] = cells_of(stage, "paced_count")[row] = 0;
    }
    stage_feed(stage, 2);
    assert_in_order(stage_text(stage, 80, 24), "burst main worker-2 worker-10");
    stage_close(stage);
}

static void feed_processes(struct stage *stage, double uptime, const double *pids, size_t count)
{
    struct table *table = frame_begin_table(stage->frame, "processes");
    table_resize(table, count);
    memcpy(table_column(table, "pid")->cells, pids, count * sizeof *pids);
    stage_feed(stage, uptime);
    stage_draw(stage, 80, 24);
}

static void test_enter_opens_the_process_that_was_selected_or_none(void **state)
{
    struct stage *stage = stage_open_panel("type: table, table: processes, columns: [pid]");
    feed_processes(stage, 1, (double[]){701, 702, 703}, 3);
    stage_act(stage, ACTION_FIRST);
    feed_processes(stage, 2, (double[]){703, 701, 702}, 3);
    assert_string_equal(stage_act(stage, ACTION_SELECT).name, "701");
    feed_processes(stage, 3, (double[]){703, 702}, 2);
    assert_string_equal(selected_text(stage), "");
    assert_int_equal(stage_act(stage, ACTION_SELECT).kind, OUTCOME_HANDLED);
    stage_close(stage);
}

static void test_key_and_mouse_sort_names_by_their_numbers(void **state)
{
    struct stage *stage = open_with_threads(BY_RATE);
    stage_act(stage, ACTION_SORT);
    assert_in_order(stage_text(stage, 80, 24), "NAME▲ burst main sweeper worker-2 worker-10");
    stage_click(stage, "NAME");
    assert_in_order(stage_text(stage, 80, 24), "NAME▼ worker-10 worker-2 sweeper main burst");
    stage_click(stage, "ALLOC");
    assert_in_order(stage_text(stage, 80, 24), "▼ALLOC burst main worker-2");
    stage_close(stage);
}

static void test_pools_add_up_and_unfold(void **state)
{
    struct stage *stage = open_with_threads(BY_RATE ", group: pool, total: true");
    const char *text = stage_text(stage, 80, 24);
    assert_in_order(text, "burst worker-* main sweeper total");
    assert_string_equal(line_from(text, "worker-*"), "worker-* (2) 7.00 MiB/s");
    assert_string_equal(line_from(text, "total"), "total (5) 102 MiB/s");
    assert_lacks(text, "worker-2");

    stage_click(stage, "worker-*");
    assert_in_order(stage_text(stage, 80, 24), "worker-* worker-2 worker-10 main");
    stage_act(stage, ACTION_DOWN);
    stage_act(stage, ACTION_CANCEL);
    assert_lacks(stage_text(stage, 80, 24), "worker-2");
    assert_contains(selected_text(stage), "worker-*");
    stage_close(stage);
}

static void test_total_counts_what_the_limit_hides_but_not_what_the_filter_does(void **state)
{
    struct stage *stage =
        open_with_threads(BY_RATE ", filter: name != 'burst', limit: 1, total: true");
    const char *text = stage_text(stage, 80, 24);
    assert_contains(text, "main");
    assert_lacks(text, "burst");
    assert_lacks(text, "worker");
    assert_string_equal(line_from(text, "total"), "total (4) 12.0 MiB/s");
    stage_close(stage);
}

static void test_typed_filter(void **state)
{
    static const char *const cases[][2] = {
        {"WORK", "2 of 5"},
        {"work 10", "1 of 5"},
        {"!worker", "3 of 5"},
        {"w*-2", "1 of 5"},
        {"[*", "Nothing matches \"[*\""},
    };
    struct stage *stage = open_with_threads(BY_RATE);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text_copy(screen_filter(stage->screen), WIDGET_FILTER_SIZE, cases[i][0]);
        assert_contains(stage_text(stage, 80, 24), cases[i][1]);
    }
    stage_close(stage);
}

static void test_selection_follows_its_row(void **state)
{
    struct stage *stage = open_with_threads(BY_RATE);
    stage_click(stage, "worker-10");
    cells_of(stage, "alloc_rate")[1] = 500 * MIB;
    stage_feed(stage, 2);
    assert_in_order(stage_text(stage, 80, 24), "worker-10 burst");
    assert_contains(selected_text(stage), "worker-10");

    const struct widget_outcome outcome = stage_act(stage, ACTION_SELECT);
    assert_int_equal(outcome.kind, OUTCOME_OPEN_ROW);
    assert_string_equal(outcome.name, "2");
    stage_close(stage);
}

static void test_computed_column(void **state)
{
    struct stage *stage = open_with_threads(
        THREADS "columns: [name, {value: alloc_rate / alloc.rate, label: SHARE, style: bar}]");
    frame_set(stage->frame, "alloc.rate", 100 * MIB);
    stage_feed(stage, 2);
    const char *text = stage_text(stage, 80, 24);
    assert_contains(line_from(text, "burst"), "burst 90% ■■■■■■■■■■■■");
    assert_contains(line_from(text, "main"), "main 5% ■·");
    stage_close(stage);
}

static void test_a_change_is_as_new_as_the_table_beside_it(void **state)
{
    struct stage *stage = stage_open_panel(THREADS "columns: [name, 'delta(alloc_total, 1m)']");
    add_thread(stage->frame, "slow", 1, 0);
    cells_of(stage, "alloc_total")[0] = 0;
    stage_feed(stage, 1);
    stage_feed(stage, 2);
    for (int step = 1; step <= 2; step++) {
        cells_of(stage, "alloc_total")[0] = step * 4 * MIB;
        table_touch(frame_add_table(stage->frame, "threads"));
        stage_feed(stage, 2 + step / 10.0);
    }
    assert_contains(stage_text(stage, 80, 24), "8.00 MiB");
    stage_close(stage);
}

static void test_rates_go_by_thread_and_not_by_place(void **state)
{
    struct stage *stage = stage_open_panel(THREADS "columns: [name, rate(alloc_total)]");
    for (int second = 1; second <= 9; second++) {
        frame_clear(stage->frame);
        const bool swapped = second % 2 == 0;
        add_thread(stage->frame, swapped ? "slow" : "fast", swapped ? 2 : 1, 0);
        add_thread(stage->frame, swapped ? "fast" : "slow", swapped ? 1 : 2, 0);
        cells_of(stage, "alloc_total")[swapped] = second * 8 * MIB;
        cells_of(stage, "alloc_total")[!swapped] = second * KIB;
        if (second == 9) {
            add_thread(stage->frame, "fresh", 3, 0);
            cells_of(stage, "alloc_total")[2] = GIB;
        }
        stage_feed(stage, second);
    }
    const char *text = stage_text(stage, 80, 24);
    assert_string_equal(line_from(text, "fast"), "fast 8.00 MiB/s");
    assert_string_equal(line_from(text, "slow"), "slow 1.00 KiB/s");
    assert_string_equal(line_from(text, "fresh"), "fresh -");
    stage_close(stage);
}

static void test_sparklines_share_a_scale_and_go_back_in_time(void **state)
{
    struct stage *stage =
        stage_open_panel(THREADS "columns: [name, {value: alloc_rate, style: sparkline}]");
    for (int second = 1; second <= 8; second++) {
        frame_clear(stage->frame);
        add_thread(stage->frame, "rising", 1, second - 1);
        add_thread(stage->frame, "steady", 2, 2);
        stage_feed(stage, second);
    }
    assert_string_equal(line_from(stage_text(stage, 80, 24), "rising"), "rising _▁▂▃▄▅▆▇");
    assert_string_equal(line_from(stage_text(stage, 80, 24), "steady"), "steady ▂▂▂▂▂▂▂▂");
    session_seek(stage->session, 4);
    assert_string_equal(line_from(stage_text(stage, 80, 24), "rising"), "rising _▂▅▇");
    stage_close(stage);
}

static void test_column_with_no_source_says_why(void **state)
{
    struct stage *stage = open_with_threads(
        THREADS "columns: [name, paced_time, {value: stall_time, optional: true}, alloc_rate, "
                "{value: rate(paced_time), label: SHARE}], "
                "sort: paced_time");
    struct table *table = frame_add_table(stage->frame, "threads");
    column_qualify(table_column(table, "paced_time"), QUALITY_ABSENT, "G1 has no pacer");
    table_touch(table);
    stage_feed(stage, 2);
    const char *text = stage_text(stage, 80, 24);
    assert_string_equal(line_from(text, "burst"), "burst n/a 90.0 MiB/s n/a");
    assert_contains(text, "PACED TIME, SHARE: G1 has no pacer");
    assert_lacks(text, "STALL");
    assert_in_order(text, "▼ALLOC burst main");

    column_qualify(table_column(table, "paced_time"), QUALITY_ABSENT,
                   "this collector tells of such waits in its log alone; use --attach");
    table_touch(table);
    stage_feed(stage, 2.5);
    assert_contains(stage_text(stage, 70, 24), "PACED TIME, SHARE: use --attach");

    table_qualify(table, QUALITY_ABSENT, "its memory cannot be read; run as its owner");
    stage_feed(stage, 3);
    assert_contains(stage_text(stage, 80, 24), "run as its owner");
    stage_close(stage);
}

static void test_columns_give_way_by_priority(void **state)
{
    struct stage *stage = open_with_threads(
        THREADS "columns: [name, {value: tid, priority: -1}, pool, role, alloc_rate], "
                "sort: alloc_rate");
    assert_in_order(stage_text(stage, 80, 24), "NAME TID POOL ROLE ALLOC");
    assert_string_equal(line_from(stage_text(stage, 44, 24), "NAME"), "NAME POOL ROLE ▼ALLOC RATE");
    assert_string_equal(line_from(stage_text(stage, 30, 24), "NAME"), "NAME ▼ALLOC RATE");
    stage_close(stage);
}

static void test_five_thousand_threads_scroll(void **state)
{
    struct stage *stage = stage_open_panel(BY_RATE);
    for (int i = 1; i <= 5000; i++) {
        add_thread(stage->frame, textf("t%d.", i), i, i);
    }
    stage_feed(stage, 1);
    assert_contains(stage_text(stage, 80, 24), "5000 rows");
    stage_act(stage, ACTION_LAST);
    stage_act(stage, ACTION_UP);
    assert_lacks(stage_text(stage, 80, 24), "t5000.");
    assert_string_equal(selected_text(stage), "t2. 2 B/s");
    stage_act(stage, ACTION_CANCEL);
    assert_contains(stage_text(stage, 80, 24), "t5000.");
    stage_close(stage);
}

static void test_counters_keep_their_own_units_and_can_be_charted(void **state)
{
    struct stage *stage =
        stage_open_panel("type: table, table: counters, columns: [name, value, rate(value)]");
    struct scalars *counters = &stage->frame->counters;
    for (int second = 1; second <= 4; second++) {
        scalar_set_number(scalars_add(counters, "a.bytes", UNIT_BYTES, KIND_COUNTER), second * MIB);
        scalar_set_number(scalars_add(counters, "b.count", UNIT_COUNT, KIND_COUNTER), second * 7);
        scalar_set_text(scalars_add(counters, "c.cause", UNIT_NONE, KIND_TEXT),
                        textf("cause %d", second));
        stage_feed(stage, second);
        stage_draw(stage, 80, 24);
    }
    const char *text = stage_text(stage, 80, 24);
    assert_string_equal(line_from(text, "a.bytes"), "a.bytes 4.00 MiB 1.00 MiB/s");
    assert_string_equal(line_from(text, "b.count"), "b.count 28 7/s");
    assert_string_equal(line_from(text, "c.cause"), "c.cause cause 4 -");

    scalar_set_integer(scalars_add(counters, "b.count", UNIT_COUNT, KIND_COUNTER), INT64_MAX - 1);
    stage_feed(stage, 5);
    stage_click(stage, "b.count");
    assert_contains(stage_text(stage, 80, 24), "b.count = 9223372036854775806");
    const struct widget_outcome outcome = stage_act(stage, ACTION_SELECT);
    assert_int_equal(outcome.kind, OUTCOME_CHART_COUNTER);
    assert_string_equal(outcome.name, "b.count");
    stage_close(stage);
}

static void test_a_pool_counts_its_states(void **state)
{
    struct stage *stage = stage_open_panel(THREADS "columns: [name, state], group: pool");
    for (size_t i = 0; i < 9; i++) {
        add_thread(stage->frame, textf("worker-%zu", i), (double)i + 1, 0);
        table_put_text(frame_add_table(stage->frame, "threads"), "state", i,
                       i < 7 ? "parked" : "blocked");
    }
    stage_feed(stage, 1);
    assert_string_equal(line_from(stage_text(stage, 80, 24), "worker"),
                        "worker-* (9) 2 blocked, 7 parked");
    stage_close(stage);
}

static void test_every_number_in_a_name_folds(void **state)
{
    static const char *const names[][2] = {
        {"pool-12-thread-1", "pool-*-thread-*"},
        {"http-nio-127.0.0.1-8080-exec-3", "http-nio-*-*-exec-*"},
        {"C2 CompilerThread0", "C2 CompilerThread*"},
        {"G1 Conc#1", "G1 Conc#*"},
        {"log4j-writer", "log4j-writer"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char pool[NAME_MAX_SIZE];
        derived_metrics_pool_name(names[i][0], pool, sizeof pool);
        assert_string_equal(pool, names[i][1]);
    }
}

static void test_the_rows_of_a_site_say_how_they_differ_and_open_their_stacks(void **state)
{
    static const char *const stacks[] = {"a.Main.run:1;a.Cart.add:2;a.Util.copy:3",
                                         "a.Main.run:1;a.Web.render:7;a.Util.copy:3"};
    struct stage *stage = stage_open_panel(
        "type: table, table: sites, columns: [site, bytes], group: site, sort: bytes");
    struct table *sites = frame_begin_table(stage->frame, "sites");
    for (size_t row = 0; row < COUNT_OF(stacks); row++) {
        table_add_row(sites);
        table_put(sites, "id", row, (double)row);
        table_put(sites, "bytes", row, (double)(2 - row) * MIB);
        table_put_text(sites, "site", row, "Util.copy:3");
        table_put_text(sites, "stack", row, stacks[row]);
    }
    stage_feed(stage, 1);
    stage_draw(stage, 80, 24);
    stage_click(stage, "Util.copy");
    assert_in_order(stage_text(stage, 80, 24), "Util.copy:3 from Cart.add:2 Web.render:7");
    stage_click(stage, "Web.render");
    assert_int_equal(stage_act(stage, ACTION_SELECT).kind, OUTCOME_OPENED);
    assert_in_order(stage_text(stage, 80, 24), "a.Util.copy:3 a.Web.render:7 a.Main.run:1");
    stage_act(stage, ACTION_CANCEL);
    stage_draw(stage, 80, 24);
    assert_contains(selected_text(stage), "from Web.render:7");
    stage_close(stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_pool_counts_its_states),
        cmocka_unit_test(test_every_number_in_a_name_folds),
        cmocka_unit_test(test_the_rows_of_a_site_say_how_they_differ_and_open_their_stacks),
        cmocka_unit_test(test_absent_cells_sort_last_in_both_directions),
        cmocka_unit_test(test_a_long_name_keeps_its_number),
        cmocka_unit_test(test_long_names_keep_their_last_words),
        cmocka_unit_test(test_a_selected_line_that_is_cut_is_shown_in_full),
        cmocka_unit_test(test_a_column_has_room_for_a_minus_sign),
        cmocka_unit_test(test_a_count_never_runs_into_the_next_column),
        cmocka_unit_test(test_room_too_small_for_a_bar_goes_to_a_text),
        cmocka_unit_test(test_a_column_of_zeros_breaks_no_tie),
        cmocka_unit_test(test_enter_opens_the_process_that_was_selected_or_none),
        cmocka_unit_test(test_key_and_mouse_sort_names_by_their_numbers),
        cmocka_unit_test(test_pools_add_up_and_unfold),
        cmocka_unit_test(test_total_counts_what_the_limit_hides_but_not_what_the_filter_does),
        cmocka_unit_test(test_typed_filter),
        cmocka_unit_test(test_selection_follows_its_row),
        cmocka_unit_test(test_computed_column),
        cmocka_unit_test(test_a_change_is_as_new_as_the_table_beside_it),
        cmocka_unit_test(test_rates_go_by_thread_and_not_by_place),
        cmocka_unit_test(test_sparklines_share_a_scale_and_go_back_in_time),
        cmocka_unit_test(test_column_with_no_source_says_why),
        cmocka_unit_test(test_columns_give_way_by_priority),
        cmocka_unit_test(test_five_thousand_threads_scroll),
        cmocka_unit_test(test_counters_keep_their_own_units_and_can_be_charted),
    };
    return run_tests_in(tests);
}
