#include "unit/ui/support/panels.h"

static void add_range(struct table *table, double start_mib, double size_mib, double committed,
                      double resident)
{
    const size_t row = table_add_row(table);
    table_column(table, "start")->cells[row] = GIB + start_mib * MIB;
    table_column(table, "region")->cells[row] = GIB;
    table_set_text(table, table_column(table, "area"), row, "anonymous");
    table_set_text(table, table_column(table, "name"), row, "Test");
    table_column(table, "reserved")->cells[row] = size_mib * MIB;
    table_column(table, "committed")->cells[row] = committed * size_mib * MIB;
    table_column(table, "resident")->cells[row] = resident * size_mib * MIB;
}

static void the_map_draws_ranges_in_place_and_lists_them(void **state)
{
    struct stage *stage = stage_open_panel("type: address_map");
    struct table *table = frame_begin_table(stage->frame, "mappings");
    add_range(table, 0, 4, 0, 0);
    add_range(table, 4, 2, 1, 1);
    add_range(table, 6, 2, 0, 0);
    add_range(table, 8, 4, 1, 0.5);
    add_range(table, 12, 2, 0, 0);
    add_range(table, 14, 2, 1, 0);
    stage_feed(stage, 1);
    assert_contains(line_from(stage_text(stage, 64, 14), "Test"),
                    "Test ····██··▒▒▒▒··░░ 16.0 MiB 8.00 MiB 4.00 MiB");
    stage_act(stage, ACTION_SELECT);
    assert_contains(line_from(stage_text(stage, 64, 14), "at 4.00 MiB"),
                    "██ 2.00 MiB 2.00 MiB 2.00 MiB");
    stage_act(stage, ACTION_SELECT);
    assert_lacks(stage_text(stage, 64, 14), "at 4.00 MiB");
    stage_close(stage);
}

static void feed_categories(struct stage *stage, double uptime, const char *other, double thread)
{
    struct table *table = frame_begin_table(stage->frame, "native");
    table_resize(table, 2);
    table_set_text(table, table_column(table, "category"), 0, other);
    table_set_text(table, table_column(table, "category"), 1, "Thread");
    table_column(table, "committed")->cells[0] = 3 * MIB;
    table_column(table, "committed")->cells[1] = thread * MIB;
    stage_feed(stage, uptime);
}

static void the_baseline_compares_rows_that_come_and_go(void **state)
{
    struct stage *stage =
        stage_open_panel("type: table, table: native, columns: [category, committed_change]");
    stage_feed(stage, 1);
    require(!session_set_baseline(stage->session));
    feed_categories(stage, 2, "Gone", 10);
    require(session_set_baseline(stage->session));
    feed_categories(stage, 7, "New", 15);
    const char *screen = stage_text(stage, 60, 12);
    assert_contains(line_from(screen, "Thread"), "Thread 5.00 MiB");
    assert_contains(line_from(screen, "New"), "New 3.00 MiB");
    assert_contains(line_from(screen, "Gone"), "Gone -3.00 MiB");
    assert_same(frame_number(session_frame(stage->session), "baseline.age"), 5);
    session_clear_baseline(stage->session);
    assert_lacks(stage_text(stage, 60, 12), "5.00 MiB");
    stage_close(stage);
}

static void the_view_tells_when_the_limit_is_reached(void **state)
{
    struct stage *stage = stage_open(read_file(SOURCE_ROOT "/views/native.yaml", NULL));
    frame_set(stage->frame, "cgroup.memory.limit", 1000 * MIB);
    for (int second = 0; second <= 100; second++) {
        struct table *table = frame_begin_table(stage->frame, "resident");
        table_set_text(table, table_column(table, "area"), table_add_row(table), "malloc");
        table_column(table, "bytes")->cells[0] = (600 + second) * MIB;
        frame_set(stage->frame, "cgroup.memory.used", (600 + second) * MIB);
        stage_feed(stage, second);
    }
    const char *screen = stage_text(stage, 120, 36);
    assert_contains(line_from(screen, "reached in"), "5m00s");
    assert_contains(line_from(screen, "malloc"), " 60.0 MiB");
    session_seek(stage->session, 5);
    screen = stage_text(stage, 120, 36);
    assert_contains(line_from(screen, "reached in"), "n/a");
    assert_contains(line_from(screen, "malloc"), "~5.00 MiB");
    stage_close(stage);
}

static void a_small_screen_tells_how_to_get_nmt(void **state)
{
    struct stage *stage = stage_open(read_file(SOURCE_ROOT "/views/native.yaml", NULL));
    stage_feed_everything(stage, 2, 1);
    frame_set_text(stage->frame, "gc.collector", "G1");
    table_qualify(frame_begin_table(stage->frame, "native"), QUALITY_ABSENT, NULL);
    table_qualify(frame_begin_table(stage->frame, "native_regions"), QUALITY_ABSENT, NULL);
    table_qualify(frame_begin_table(stage->frame, "native_sites"), QUALITY_ABSENT, NULL);
    frame_set_absent(stage->frame, "native.committed",
                     "Native Memory Tracking is off; start the JVM with "
                     "-XX:NativeMemoryTracking=summary");
    stage_feed(stage, 3);
    assert_contains(stage_text(stage, 80, 23), "with -XX:NativeMemoryTracking=summary");
    stage_close(stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_map_draws_ranges_in_place_and_lists_them),
        cmocka_unit_test(the_baseline_compares_rows_that_come_and_go),
        cmocka_unit_test(the_view_tells_when_the_limit_is_reached),
        cmocka_unit_test(a_small_screen_tells_how_to_get_nmt),
    };
    return run_tests_in(tests);
}
