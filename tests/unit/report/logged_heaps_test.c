/* Heaps in GC logs as they are found after the fact: terse, to the bitter end, and through
 * restarts. */
#include "unit/report/support/reports.h"

#define G1 "[0.000s] Using G1\n[0.000s] Heap Max Capacity: 512M\n"

/* A pause a second. Old objects are collected only from `marked_from` on. */
static const char *g1_life(int seconds, int mib_a_second, int marked_from)
{
    const char *log = G1;
    for (int second = 1; second <= seconds; second++) {
        const int live = 10 + mib_a_second * second;
        log = textf("%s[%d.000s] GC(%d) Pause Young (Normal) %dM->%dM(512M) 2.000ms\n", log, second,
                    2 * second, live + 20, live);
        if (second >= marked_from && second % 3 == 0) {
            log = textf("%s[%d.100s] GC(%d) Concurrent Mark Cycle 90.000ms\n", log, second,
                        2 * second + 1);
        }
    }
    return log;
}

static json_t *report_on(const char *log)
{
    return report_json(scratch_text("gc.log", log));
}

static void test_the_onset_is_not_the_first_old_collection(void **state)
{
    json_t *report = report_on(g1_life(100, 4, 55));
    assert_string_equal(text_at(report, "findings.0.id"), "heap-leak");
    assert_near(number_at(report, "findings.0.from"), 1, 1);
    assert_near(number_at(report, "findings.0.figures.rate"), 4 * MIB, 0.1 * MIB);
}

static void test_the_time_until_full_counts_from_the_end_of_the_log(void **state)
{
    json_t *report = report_on(g1_life(100, 4, 0));
    assert_near(number_at(report, "findings.0.figures.time_until_full"), (512 - 410) / 4.0, 1);
}

static void test_a_concurrent_collectors_leak_is_sized_by_its_end(void **state)
{
    const char *log = "[0.000s] Using The Z Garbage Collector\n";
    for (int second = 1; second <= 128; second++) {
        log =
            textf("%s[%d.000s] GC(%d) Garbage Collection (Allocation Rate) 512M(100%%)->%dM(1%%)\n",
                  log, second, second, 4 * second);
    }
    json_t *report = report_on(log);
    assert_contains(text_at(report, "findings.0.title"), "the heap is full");
    assert_near(number_at(report, "sizing.live_set"), 512 * MIB, 48 * MIB);
}

static const char *full_collections(int step)
{
    const char *log = "[0.000s] Using G1\n";
    for (int second = 1; second <= 20; second++) {
        const int size = 256 + step * second;
        log = textf("%s[%d.000s] GC(%d) Pause Full (G1 Compaction Pause) %dM->%dM(%dM) 90.000ms\n",
                    log, second, second, size, 250, size);
    }
    return log;
}

static void test_a_heap_that_stays_full_is_at_its_maximum(void **state)
{
    json_t *report = report_on(full_collections(0));
    assert_string_equal(text_at(report, "findings.0.id"), "heap-full");
    assert_near(number_at(report, "findings.0.figures.share"), 250.0 / 256, 0.001);
    assert_string_equal(text_at(report_on(full_collections(1)), "findings.0.id"), "full-gc");
}

static void test_a_leak_is_found_in_whichever_life_had_it(void **state)
{
    const char *leaking = g1_life(120, 4, 0);
    const char *healthy = g1_life(200, 0, 0);
    const char *const logs[] = {textf("%s%s", leaking, healthy),
                                textf("%s%s%s", healthy, leaking, healthy)};
    for (size_t i = 0; i < COUNT_OF(logs); i++) {
        json_t *report = report_on(logs[i]);
        assert_same(number_at(report, "span.restarts"), (double)i + 1);
        assert_string_equal(text_at(report, "findings.0.id"), "heap-leak");
        assert_contains(text_at(report, "findings.0.title"), "was full when the JVM ended");
        assert_near(number_at(report, "findings.0.from"), 200.0 * (double)i + 3, 3);
        assert_near(number_at(report, "findings.0.figures.rate"), 4 * MIB, 0.1 * MIB);
        assert_near(number_at(report, "sizing.live_set"), 490 * MIB, MIB);
        assert_same(number_at(report, "pauses.count"), 320 + 200.0 * (double)i);
    }
}

static void test_lives_that_each_keep_more_are_no_leak(void **state)
{
    const char *log = "";
    for (int life = 1; life <= 8; life++) {
        log = textf("%s" G1, log);
        for (int second = 1; second <= 20; second++) {
            log = textf("%s[%d.000s] GC(%d) Pause Full (System.gc()) 500M->%dM(512M) 2.000ms\n",
                        log, second, second, 40 * life);
        }
    }
    assert_lacks(run_heaptop(textf("report %s", scratch_text("gc.log", log))).output, "heap-leak");
}

static void test_what_only_another_life_had_is_told_too(void **state)
{
    const char *log = scratch_text(
        "gc.log", textf("%s[50.000s] GC(99) Pause Young (Normal) 30M->10M(512M) 300.000ms\n%s",
                        g1_life(49, 0, 0), g1_life(100, 4, 0)));
    json_t *report = report_json(log);
    assert_string_equal(text_at(report, "findings.0.id"), "heap-leak");
    assert_contains(text_at(report, "findings.0.title"), "full in about");
    assert_string_equal(text_at(report, "findings.1.id"), "long-pause");
    assert_contains(text_at(report, "findings.1.title"), "in another life of the JVM");
    assert_int_equal(
        run_heaptop(textf("report %s --fail-if 'findings.long_pause > 0'", log)).status, 3);
    assert_null(json_at(report_json(textf("%s --from @51s", log)), "findings.1"));
}

static void test_a_life_does_not_inherit_the_maximum_of_the_last(void **state)
{
    const char *log =
        textf("%s[0.000s] Using G1\n[1.000s] GC(0) Pause Young (Normal) 9M->1M(64M) 1.000ms\n",
              g1_life(10, 0, 0));
    assert_contains(run_heaptop(textf("report %s", scratch_text("gc.log", log))).output,
                    "1.00 MiB after the last collection\n");
    assert_contains(text_at(report_on(log), "sizing.holds_for"), "these 9.00 s");
}

/* Parallel keeps one survivor space empty, so its heap is full well below the maximum. */
static void test_a_leak_that_ends_in_full_collections_has_filled_the_heap(void **state)
{
    const char *log = "[0.000s] Using Parallel\n[0.000s] Heap Max Capacity: 512M\n";
    for (int tick = 1; tick <= 120; tick++) {
        log = textf("%s[%.3fs] GC(%d) Pause Full (Ergonomics) 450M->%dM(456M) 50.000ms\n", log,
                    tick <= 110 ? tick : 110 + (tick - 110) * 0.06, tick,
                    4 * (tick < 110 ? tick : 110));
    }
    assert_contains(text_at(report_on(log), "findings.0.title"), "the heap is full");
}

static void test_a_full_collection_of_an_empty_heap_was_for_one_object(void **state)
{
    json_t *report = report_on(
        textf("%s[11.000s] GC(30) Pause Full (G1 Compaction Pause) 10M->10M(512M) 3.000ms\n",
              g1_life(10, 0, 0)));
    assert_string_equal(text_at(report, "findings.0.culprit"), "one huge allocation");
    assert_null(json_at(report, "findings.0.try.1"));
}

static void test_a_trace_is_not_advised_where_it_cannot_work(void **state)
{
    const char *log = "[0.000s] Using Concurrent Mark Sweep\n";
    for (int second = 1; second <= 30; second++) {
        log = textf("%s[%d.000s] GC(%d) Pause Full (Allocation Failure) 400M->%dM(512M) 2.000ms\n",
                    log, second, second, 10 * second);
    }
    json_t *report = report_on(log);
    assert_string_equal(text_at(report, "findings.0.id"), "heap-leak");
    assert_contains(text_at(report, "findings.0.try.0"), "GC.heap_dump");
}

static void test_a_rare_full_collection_in_the_tersest_log_is_routine(void **state)
{
    json_t *report =
        report_on("1.000: [GC (Allocation Failure)  900K->100K(6000K), 0.0010 secs]\n"
                  "50.000: [Full GC (Allocation Failure)  900K->100K(6000K), 0.0100 secs]\n");
    assert_string_equal(text_at(report, "findings.0.id"), "full-gc");
    assert_string_equal(text_at(report, "findings.0.severity"), "note");
}

/* The program allocates 10 MiB a second, and each cycle copies 30. */
static void check_evacuations(const char *log, int from)
{
    for (int id = 0; id < 20; id++) {
        log = textf("%s[%d.000s] GC(%d) Concurrent cleanup 50M->50M(512M) 0.010ms\n"
                    "[%d.500s] GC(%d) Concurrent evacuation 400.000ms\n"
                    "[%d.000s] GC(%d) Concurrent cleanup 90M->40M(512M) 0.010ms\n",
                    log, 2 * id + from, id, 2 * id + from, id, 2 * id + from + 1, id);
    }
    json_t *report = report_json(textf("%s --from @%ds", scratch_text("gc.log", log), from + 5));
    assert_near(number_at(report, "summary.alloc_rate"), 10 * MIB, 0.1 * MIB);
}

static void test_the_copies_of_an_evacuation_are_not_allocation(void **state)
{
    check_evacuations("[0.000s] Using Shenandoah\n", 5);
    check_evacuations("", 9000);
}

static void test_lives_too_short_for_a_trend_rule_out_no_leak(void **state)
{
    const char *log = "";
    for (int life = 0; life < 8; life++) {
        log = textf("%s%s", log, g1_life(7, 0, 0));
    }
    assert_int_equal(run_heaptop(textf("report %s --fail-if 'findings.heap_leak > 0'",
                                       scratch_text("gc.log", log)))
                         .status,
                     2);
}

static void test_an_out_of_memory_error_is_critical(void **state)
{
    json_t *report =
        report_on("[7.000s] GC(3) Garbage Collection (Proactive) 4096M(10%)->1024M(3%)\n"
                  "[7.100s] Allocation Stall (pool-1) 0.391ms\n"
                  "[7.100s] Out Of Memory (pool-1)\n");
    assert_string_equal(text_at(report, "findings.0.severity"), "critical");
    assert_contains(text_at(report, "findings.0.title"), "1 OutOfMemoryError, in pool-1");
    assert_string_equal(text_at(report, "findings.0.try.1"), "Raise the heap to -Xmx60g.");
}

static void test_times_have_their_day_in_a_log_of_several(void **state)
{
    const char *log = "[2026-01-01T03:00:00.000+0000][0.000s] Using G1\n";
    for (int day = 1; day <= 9; day++) {
        log = textf("%s[2026-01-%02dT03:00:00.000+0000][%d.000s] GC(%d) Pause Full (System.gc()) "
                    "400M->%dM(512M) 2.000ms\n",
                    log, day + 1, day * 86400, day, 40 * day);
    }
    assert_contains(run_heaptop(textf("report %s", scratch_text("gc.log", log))).output,
                    "since 2026-01-02 03:00:00");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_onset_is_not_the_first_old_collection),
        cmocka_unit_test(test_the_time_until_full_counts_from_the_end_of_the_log),
        cmocka_unit_test(test_a_concurrent_collectors_leak_is_sized_by_its_end),
        cmocka_unit_test(test_a_heap_that_stays_full_is_at_its_maximum),
        cmocka_unit_test(test_a_leak_is_found_in_whichever_life_had_it),
        cmocka_unit_test(test_lives_that_each_keep_more_are_no_leak),
        cmocka_unit_test(test_what_only_another_life_had_is_told_too),
        cmocka_unit_test(test_a_life_does_not_inherit_the_maximum_of_the_last),
        cmocka_unit_test(test_a_leak_that_ends_in_full_collections_has_filled_the_heap),
        cmocka_unit_test(test_a_full_collection_of_an_empty_heap_was_for_one_object),
        cmocka_unit_test(test_a_trace_is_not_advised_where_it_cannot_work),
        cmocka_unit_test(test_a_rare_full_collection_in_the_tersest_log_is_routine),
        cmocka_unit_test(test_the_copies_of_an_evacuation_are_not_allocation),
        cmocka_unit_test(test_lives_too_short_for_a_trend_rule_out_no_leak),
        cmocka_unit_test(test_an_out_of_memory_error_is_critical),
        cmocka_unit_test(test_times_have_their_day_in_a_log_of_several),
    };
    return run_tests_in(tests);
}
