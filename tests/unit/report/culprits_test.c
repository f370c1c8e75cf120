/* What a report blames and advises, on made-up recordings and small logs. */
#include "unit/report/support/reports.h"

#define CASES SOURCE_ROOT "/tests/data/cases/"

static json_t *report_on(const char *name, double seconds, fault *plant)
{
    return report_json(made_up_recording(name, seconds, plant));
}

static const char *text_on(const char *name, double seconds, fault *plant)
{
    return run_heaptop(textf("report %s", made_up_recording(name, seconds, plant))).output;
}

static void assert_no_warning(json_t *report)
{
    require(json_at(report, "findings.0") == NULL ||
            text_equals(text_at(report, "findings.0.severity"), "note"));
}

static struct event *add_pause(struct frame *frame, const char *name, const char *cause,
                               double duration)
{
    struct event *pause = add_wait(frame, EVENT_PAUSE, name, duration);
    event_set_cause(pause, cause);
    return pause;
}

static void mark_every(struct frame *frame, int tick, int period)
{
    if (tick > 0 && tick % period == 0) {
        add_wait(frame, EVENT_CYCLE, "Concurrent Mark Cycle", 0.05);
    }
}

/* One row, whose texts and numbers follow as pairs of a column and its cell. */
static void set_row(struct frame *frame, const char *name, const char *const *texts,
                    const char *column, double number)
{
    struct table *table = frame_begin_table(frame, name);
    table_resize(table, 1);
    for (; *texts != NULL; texts += 2) {
        table_set_text(table, table_column(table, texts[0]), 0, texts[1]);
    }
    table_column(table, column)->cells[0] = number;
}

static void strained_g1(struct frame *frame, int tick)
{
    frame_set(frame, "regions.size", MIB);
    frame_set(frame, "heap.humongous.objects", tick % 10);
    frame_set(frame, "heap.humongous.used", tick % 10 * 3 * MIB);
    if (tick % 8 == 1) {
        add_pause(frame, "Young", "G1 Humongous Allocation", 0.004);
    } else if (tick % 10 == 4) {
        event_add_detail(add_pause(frame, "Young", "G1 Evacuation Pause", 0.01),
                         "Evacuation Failure");
    }
}

static void test_g1_names_humongous_objects_and_evacuation_failures(void **state)
{
    json_t *report = report_on("strained", 60, strained_g1);
    assert_string_equal(text_at(report, "findings.0.id"), "humongous");
    assert_contains(text_at(report, "findings.0.measured.0"),
                    "about 3.00 MiB. A region is 1.00 MiB");
    assert_contains(text_at(report, "findings.0.try.1"), "-XX:G1HeapRegionSize=8m");
    assert_string_equal(text_at(report, "findings.1.id"), "evacuation-failure");
    assert_same(number_at(report, "findings.1.figures.count"), 60);
    assert_string_not_equal(text_at(report, "findings.1.severity"), "note");
}

static void late_leak(struct frame *frame, int tick)
{
    frame_set(frame, "heap.live", (100 + 0.37 * fmax(tick - 2400, 0)) * MIB);
    mark_every(frame, tick, 50);
}

static void test_a_leak_is_dated_and_measured_from_its_onset(void **state)
{
    json_t *report = report_on("late", 330, late_leak);
    assert_string_equal(text_at(report, "findings.0.id"), "heap-leak");
    assert_near(number_at(report, "findings.0.from"), RUN_START + 240, 10);
    assert_near(number_at(report, "findings.0.figures.rate"), 3.7 * MIB, 0.2 * MIB);
}

static void leak_to_the_end(struct frame *frame, int tick)
{
    frame_set(frame, "heap.live", fmin(100 + 1.5 * tick, 900) * MIB);
    mark_every(frame, tick, 50);
    if (tick > 520) {
        frame->event_count = 0;
        add_pause(frame, "Full", "G1 Compaction Pause", 0.092);
    }
}

static void test_the_full_collections_of_a_leak_are_one_finding(void **state)
{
    json_t *report = report_on("end", 60, leak_to_the_end);
    assert_string_equal(text_at(report, "findings.0.id"), "heap-leak");
    assert_contains(text_at(report, "findings.0.title"), "the heap is full");
    assert_string_equal(text_at(report, "findings.0.symptoms.0.id"), "full-gc");
    assert_null(json_at(report, "findings.1"));
}

static void cache_under_zgc(struct frame *frame, int tick)
{
    frame_set_text(frame, "gc.collector", "ZGC");
    frame_set(frame, "heap.live", (100 + 600 * (1 - exp(-tick / 120.0))) * MIB);
    mark_every(frame, tick, 20);
    if (tick > 400 && tick % 20 == 5) {
        struct event *stall = add_wait(frame, EVENT_STALL, "Allocation Stall", 0.08);
        text_copy(stall->thread, sizeof stall->thread, "worker");
    }
}

static void test_start_up_and_a_cache_that_fills_are_no_emergency(void **state)
{
    assert_no_warning(report_json(CASES "start-up.log"));
    json_t *report = report_on("cache", 60, cache_under_zgc);
    assert_string_equal(text_at(report, "findings.0.id"), "allocation-stall");
    require(json_at(report, "findings.1") == NULL ||
            text_equals(text_at(report, "findings.1.severity"), "note"));
}

static void leak_with_sites(struct frame *frame, int tick)
{
    frame_set(frame, "heap.live", (100 + 0.4 * tick) * MIB);
    mark_every(frame, tick, 50);
    set_row(frame, "sites",
            (const char *[]){"class", "com.acme.Quote", "site", "Shop.quote:12", "stack",
                             "Shop.serve;Shop.quote", NULL},
            "live_bytes", 0.4 * tick * MIB);
}

static void test_the_agents_sites_name_a_leak(void **state)
{
    const char *text = text_on("sites", 60, leak_with_sites);
    assert_contains(text, "240 MiB of Quote from Shop.quote:12 stays alive");
    assert_contains(text, "Shop.serve");
    assert_lacks(text, "--agent");
}

/* One root, with a field that stays at 300 MiB and one that holds `leaked`. */
static void set_trace(struct frame *frame, double leaked)
{
    const struct {
        const char *step, *class;
        double parent, bytes, own_bytes;
    } rows[] = {{"static Shop.INSTANCE", "Shop", NAN, 300 * MIB + leaked, 16},
                {"Shop.catalogue", "byte[]", 0, 300 * MIB, 300 * MIB},
                {"Shop.backlog", "byte[]", 0, leaked, leaked}};
    struct table *table = frame_begin_table(frame, "holders");
    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        table_add_row(table);
        table_put_text(table, "root", row, row == 0 ? rows[0].step : NULL);
        table_put_text(table, "step", row, rows[row].step);
        table_put_text(table, "class", row, rows[row].class);
        table_put(table, "parent", row, rows[row].parent);
        table_put(table, "bytes", row, rows[row].bytes);
        table_put(table, "own_bytes", row, rows[row].own_bytes);
    }
}

static void leak_traced_once(struct frame *frame, int tick)
{
    frame_set(frame, "heap.live", (300 + 0.4 * tick) * MIB);
    mark_every(frame, tick, 50);
    if (tick >= 550) {
        set_trace(frame, 220 * MIB);
    }
}

static void leak_traced_twice(struct frame *frame, int tick)
{
    leak_traced_once(frame, tick);
    if (tick >= 570) {
        set_trace(frame, 228 * MIB);
    }
}

static void test_it_takes_two_traces_to_tell_a_leak_from_a_larger_constant(void **state)
{
    json_t *once = report_on("once", 60, leak_traced_once);
    assert_contains(text_at(once, "findings.0.title"),
                    " or Shop.backlog of static Shop.INSTANCE (220 MiB)");
    assert_contains(text_at(once, "findings.0.try.0"), "Trace again");
    assert_contains(
        text_at(report_on("twice", 60, leak_traced_twice), "findings.0.title"),
        "Shop.backlog of static Shop.INSTANCE holds 228 MiB of byte[], and the heap has");
}

static void leak_traced_at_the_end(struct frame *frame, int tick)
{
    leak_traced_once(frame, tick);
    if (tick >= 597) {
        set_trace(frame, 239 * MIB);
        frame_set(frame, "walk.uptime", tick == 597 ? frame->uptime : frame->uptime - 0.1);
    }
}

static void test_a_trace_that_ends_in_the_last_second_counts(void **state)
{
    assert_contains(text_at(report_on("late", 59.9, leak_traced_at_the_end), "findings.0.title"),
                    "Shop.backlog of static Shop.INSTANCE holds 239 MiB");
}

static void leak_that_kills_its_thread(struct frame *frame, int tick)
{
    frame_set(frame, "heap.live", (tick < 400 ? 300 + 1.7 * tick : 300) * MIB);
    mark_every(frame, tick, 10);
    if (tick >= 100) {
        set_trace(frame, (tick < 160 ? 170 : tick < 400 ? 272 : 1) * MIB);
    }
}

static void test_a_leak_is_still_named_after_it_was_freed(void **state)
{
    json_t *report = report_on("freed", 60, leak_that_kills_its_thread);
    assert_contains(text_at(report, "findings.0.culprit"), "Shop.backlog");
    assert_contains(text_at(report, "findings.0.title"), "the heap was full at");
}

static void promoted_garbage(struct frame *frame, int tick)
{
    frame_set(frame, "heap.live", (300 + 0.4 * tick) * MIB);
    if (tick >= 550) {
        set_trace(frame, MIB);
    }
}

static void test_nobody_is_blamed_for_growth_that_no_trace_reaches(void **state)
{
    json_t *report = report_on("garbage", 60, promoted_garbage);
    assert_string_equal(text_at(report, "findings.0.severity"), "note");
    assert_string_equal(text_at(report, "findings.0.culprit"), "");
    assert_null(json_at(report, "findings.0.figures.time_until_full"));
}

static void set_local_trace(struct frame *frame, double bytes)
{
    set_trace(frame, bytes);
    struct table *table = frame_add_table(frame, "holders");
    table_put_text(table, "root", 0, "thread main");
    table_put_text(table, "step", 2, "(local variable)");
}

static void leftover_on_a_stack(struct frame *frame, int tick)
{
    promoted_garbage(frame, tick);
    if (tick >= 550) {
        set_local_trace(frame, 220 * MIB);
    }
}

static void leak_in_a_local(struct frame *frame, int tick)
{
    leftover_on_a_stack(frame, tick);
    if (tick >= 570) {
        set_local_trace(frame, 228 * MIB);
    }
}

static void test_a_local_variable_confirms_a_leak_only_if_it_grows(void **state)
{
    assert_no_warning(report_on("leftover", 60, leftover_on_a_stack));
    assert_contains(text_at(report_on("local", 60, leak_in_a_local), "findings.0.title"),
                    "(local variable) of thread main holds 228 MiB");
}

static void leak_in_an_executor(struct frame *frame, int tick)
{
    leak_traced_twice(frame, tick);
    if (tick >= 550) {
        struct table *table = frame_add_table(frame, "holders");
        table_put_text(table, "class", 0, "java.util.concurrent.ThreadPoolExecutor");
        table_put_text(table, "step", 2, "ThreadPoolExecutor.workQueue");
    }
}

static void test_an_executors_queue_is_named(void **state)
{
    assert_contains(text_at(report_on("queue", 60, leak_in_an_executor), "findings.0.culprit"),
                    "ThreadPoolExecutor.workQueue of");
}

static void cancelled_tasks(struct frame *frame, int tick)
{
    leak_in_an_executor(frame, tick);
    struct table *table = frame_add_table(frame, "holders");
    for (size_t row = 0; row < table->row_count; row++) {
        if (text_equals(table_text_at(table, "class", row), "byte[]")) {
            table_put_text(table, "class", row,
                           "java.util.concurrent.ScheduledThreadPoolExecutor$ScheduledFutureTask");
        }
    }
}

static void test_a_queue_of_scheduled_tasks_has_its_own_remedy(void **state)
{
    assert_contains(text_at(report_on("tasks", 60, cancelled_tasks), "findings.0.try.0"),
                    "setRemoveOnCancelPolicy");
}

static void routine_full_gc(struct frame *frame, int tick)
{
    frame_set_text(frame, "gc.collector", "Serial");
    if (tick == 305) {
        add_pause(frame, "Full", "Allocation Failure", 0.1);
    }
}

static void test_a_routine_full_collection_calls_for_no_larger_heap(void **state)
{
    json_t *report = report_on("routine", 60, routine_full_gc);
    assert_string_equal(text_at(report, "findings.0.id"), "full-gc");
    assert_null(json_at(report, "findings.0.try.0"));
    assert_contains(text_at(report_on("strained", 60, strained_g1), "sizing.holds_for"),
                    "calls for more");
}

static void uneven_rise(struct frame *frame, int tick)
{
    static const int left[] = {18, 27, 43, 58, 42, 30, 147};
    const int step = tick / 100;
    frame_set(frame, "heap.live", left[step] * MIB);
    mark_every(frame, tick, 100);
}

static void test_an_uneven_rise_leaves_a_doubt(void **state)
{
    assert_contains(text_on("uneven", 65, uneven_rise),
                    "A heap leak cannot be ruled out: heap after GC rose");
}

static void crowded_g1(struct frame *frame, int tick)
{
    frame_set(frame, "heap.live", 0.86 * GIB);
    if (tick % 10 == 5) {
        add_pause(frame, "Full", "G1 Compaction Pause", 0.06);
    }
}

static void test_full_collections_of_a_crowded_g1_mean_a_heap_too_small(void **state)
{
    assert_string_equal(text_at(report_on("crowded", 60, crowded_g1), "findings.0.id"),
                        "heap-full");
}

static void test_metaspace_at_its_limit_in_a_log(void **state)
{
    assert_string_equal(text_at(report_json(CASES "metaspace-limit.log"), "findings.0.id"),
                        "metaspace-full");
    const char *text = run_heaptop("report " CASES "metaspace-limit.log").output;
    assert_contains(text, "MaxMetaspaceSize");
    assert_lacks(text, "-XX:MetaspaceSize");
}

static void rising_threads(struct frame *frame, int tick)
{
    frame_set(frame, "process.threads", 34 + 2 * tick);
}

static void test_threads_that_keep_rising(void **state)
{
    json_t *report = report_on("threads", 60, rising_threads);
    assert_string_equal(text_at(report, "findings.0.id"), "thread-leak");
    assert_contains(text_at(report, "findings.0.title"), "to 1234");
}

static void small_limit(struct frame *frame, int tick)
{
    frame_set(frame, "process.rss", 300 * MIB);
    frame_set(frame, "cgroup.memory.limit", 600 * MIB);
    struct table *table = frame_begin_table(frame, "resident");
    table_resize(table, 2);
    for (size_t row = 0; row < 2; row++) {
        table_set_text(table, table_column(table, "area"), row, row == 0 ? "heap" : "malloc");
        table_column(table, "bytes")->cells[row] = (row == 0 ? 200 : 100) * MIB;
    }
    mark_every(frame, tick, 50);
}

static void test_a_heap_and_a_limit_that_cannot_fit(void **state)
{
    json_t *report = report_on("limit", 30, small_limit);
    assert_string_equal(text_at(report, "findings.0.id"), "memory-limit");
    assert_contains(text_at(report, "findings.0.title"), "cannot fit");
    require(json_is_false(json_at(report, "sizing.fits_now")));
    assert_near(number_at(report, "sizing.live_set"), 101 * MIB, 2 * MIB);
    assert_same(number_at(report, "sizing.outside_heap"), 100 * MIB);
    assert_same(number_at(report, "sizing.heap_max"), 320 * MIB);
    assert_same(number_at(report, "sizing.memory_limit"), 480 * MIB);
}

static const char *collector;
static const char *version;
static const char *options;

static void long_stops(struct frame *frame, int tick)
{
    frame_set_text(frame, "gc.collector", collector);
    frame_set_text(frame, "jvm.version", version);
    frame_set_text(frame, "jvm.arguments", options);
    if (tick == 55) {
        add_wait(frame, EVENT_PAUSE, "Young", 0.6)->generation = GENERATION_YOUNG;
    } else if (tick == 75) {
        add_pause(frame, "Full", "System.gc()", 0.3);
    }
}

static void test_advice_fits_the_jvm(void **state)
{
    static const struct {
        const char *collector, *version, *options, *advice;
        bool is_given;
    } cases[] = {
        {"G1", "17.0.9", "", "move to ZGC", true},
        {"ZGC", "21.0.1", "", "move to ZGC", false},
        {"G1", "1.8.0_402", "", "move to ZGC", false},
        {"G1", "1.8.0_402", "", "-Xlog", false},
        {"Serial", "17.0.9", "", "MaxGCPauseMillis", false},
        {"G1", "17.0.9", "", "set -XX:+ExplicitGCInvokesConcurrent", true},
        {"G1", "17.0.9", "-XX:+ExplicitGCInvokesConcurrent", "set -XX:+ExplicitGC", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        collector = cases[i].collector;
        version = cases[i].version;
        options = cases[i].options;
        const char *text = text_on("stops", 10, long_stops);
        assert_contains(text, "long-pause");
        if ((strstr(text, cases[i].advice) != NULL) != cases[i].is_given) {
            fail_with("case %zu: %s", i, text);
        }
    }
}

static void busy_pool(struct frame *frame, int tick)
{
    set_threads(frame, "http-nio-exec-1", tick * 250 * MIB, 0);
    if (tick > 0) {
        add_wait(frame, EVENT_PAUSE, "Young", 0.00115)->generation = GENERATION_YOUNG;
    }
}

static void costly_pool(struct frame *frame, int tick)
{
    busy_pool(frame, tick);
    if (tick > 0) {
        frame->events[frame->event_count - 1].duration = 0.015;
    }
    set_row(frame, "classes", (const char *[]){"class", "char[]", NULL}, "alloc_rate", GIB);
}

static void test_an_allocator_is_named_only_when_it_hurts(void **state)
{
    assert_null(json_at(report_on("busy", 30, busy_pool), "findings.0"));
    json_t *report = report_on("costly", 30, costly_pool);
    assert_string_equal(text_at(report, "findings.0.id"), "hot-allocator");
    assert_contains(text_at(report, "findings.0.title"), "mostly char[]");
}

static void test_a_logs_peak_is_the_heap_before_a_collection(void **state)
{
    assert_same(number_at(report_json(CASES "plain.log"), "summary.heap_peak"), 128 * MIB);
    assert_int_equal(
        run_heaptop("report " CASES "plain.log --fail-if 'summary.heap_peak > 100MiB'").status, 3);
}

static double longest;

static void one_spike(struct frame *frame, int tick)
{
    if (tick == 105) {
        add_wait(frame, EVENT_PAUSE, "Young", longest);
    } else if (tick == 300) {
        event_set_cause(add_wait(frame, EVENT_EXIT, "Exited", 0), "exit status 143");
    }
}

static void test_a_comparisons_labels_say_what_its_figures_are(void **state)
{
    const char *side = "";
    for (size_t i = 0; i < 3; i++) {
        longest = (const double[]){0.119, 0.044, 0.168}[i];
        side = textf("%s %s", side, made_up_recording(textf("run%zu", i), 30, one_spike));
    }
    json_t *row = row_named(report_json(textf("%s vs %s", side, side)), "pause_max");
    assert_near(number_at(row, "a.mean"), (0.119 + 0.044 + 0.168) / 3, 1e-5);
    const char *text = run_heaptop(textf("report %s vs %s", side, side)).output;
    assert_contains(text, "longest pause a run");
    assert_lacks(text, "ended early");
}

static void one_waiter(struct frame *frame, int tick)
{
    struct table *locks = frame_begin_table(frame, "locks");
    table_add_row(locks);
    table_put(locks, "id", 0, 43);
    table_put(locks, "waiters", 0, 1);
    table_put_text(locks, "lock", 0, "java.lang.Object");
    table_put_text(locks, "site", 0, "Shop.restock:90");
    table_put_text(locks, "wait_site", 0, "Shop.restock:89");
}

static void test_a_lock_that_always_holds_up_one_thread_is_a_warning(void **state)
{
    json_t *report = report_json(made_up_recording("lone", 15, one_waiter));
    assert_string_equal(text_at(report, "findings.0.id"), "lock-contention");
    assert_string_not_equal(text_at(report, "findings.0.severity"), "note");
    assert_near(number_at(report, "findings.0.cost"), 1, 0.05);
}

static void deadlock_beside_a_waiter(struct frame *frame, int tick)
{
    one_waiter(frame, tick);
    table_put_text(frame_add_table(frame, "locks"), "owner", 0, "worker");
    frame_set(frame, "threads.deadlocked", 2);
    set_row(frame, "threads",
            (const char *[]){"name", "refund", "waits_for", "deadlock", "site", "Shop.pay:3", NULL},
            "tid", 7);
}

static void test_a_deadlock_explains_only_the_locks_of_its_threads(void **state)
{
    json_t *report = report_on("beside", 15, deadlock_beside_a_waiter);
    assert_string_equal(text_at(report, "findings.0.id"), "deadlock");
    assert_string_equal(text_at(report, "findings.1.id"), "lock-contention");
}

static void virtual_threads(struct frame *frame, int tick)
{
    frame_set(frame, "threads.mounted", 1);
}

static void test_a_report_says_that_it_misses_virtual_threads(void **state)
{
    assert_contains(text_on("virtual", 15, virtual_threads), "Virtual threads that wait");
}

static void test_a_log_with_no_clock_still_has_findings(void **state)
{
    json_t *report = report_json(CASES "no-clock.log");
    assert_string_equal(text_at(report, "findings.0.id"), "full-gc");
    assert_contains(text_at(report, "caveats.0"), "no clock");
    assert_lacks(run_heaptop("report " CASES "no-clock.log").output, "too short");
}

static void test_a_piece_is_cut_out_by_any_form_of_time(void **state)
{
    const char *whole = made_up_recording("whole", 60, NULL);
    const char *piece = scratch_path("piece");
    static const char *const spans[] = {"--from 20s --to 40s", "--from -40s --to -20s",
                                        "--from @1020s --to @1040s",
                                        "--from 12:00:20 --to 12:00:40"};
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        assert_int_equal(
            run_heaptop(textf("record %s %s --force -o %s", whole, spans[i], piece)).status, 0);
        json_t *report = report_json(piece);
        assert_near(number_at(report, "span.from"), RUN_START + 20, 0.11);
        assert_near(number_at(report, "span.to"), RUN_START + 40, 0.11);
        assert_same(number_at(report, "pauses.count"),
                    number_at(report_json(textf("%s %s", whole, spans[i])), "pauses.count"));
        assert_string_equal(run_heaptop(textf("export %s %s", whole, spans[i])).output,
                            run_heaptop(textf("export %s", piece)).output);
    }
    assert_string_equal(run_heaptop(textf("snapshot %s --at @1020s", whole)).output,
                        run_heaptop(textf("snapshot %s --at 20s", whole)).output);
    assert_refusal(run_heaptop(textf("export %s --from 5m", whole)), 1, "no frames between");
    assert_refusal(run_heaptop(textf("export %s --from 20s --count 1", whole)), 1,
                   "--count counts from the first frame");
    assert_refusal(run_heaptop(textf("record %s --from soon -o x", whole)), 2, "is not a time");
    assert_int_equal(
        run_heaptop(textf("record " CASES "plain.log --from @3s --force -o %s", piece)).status, 0);
    assert_same(number_at(report_json(piece), "pauses.count"),
                number_at(report_json(CASES "plain.log --from @3s"), "pauses.count"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_g1_names_humongous_objects_and_evacuation_failures),
        cmocka_unit_test(test_a_leak_is_dated_and_measured_from_its_onset),
        cmocka_unit_test(test_the_full_collections_of_a_leak_are_one_finding),
        cmocka_unit_test(test_start_up_and_a_cache_that_fills_are_no_emergency),
        cmocka_unit_test(test_the_agents_sites_name_a_leak),
        cmocka_unit_test(test_metaspace_at_its_limit_in_a_log),
        cmocka_unit_test(test_threads_that_keep_rising),
        cmocka_unit_test(test_a_heap_and_a_limit_that_cannot_fit),
        cmocka_unit_test(test_advice_fits_the_jvm),
        cmocka_unit_test(test_an_allocator_is_named_only_when_it_hurts),
        cmocka_unit_test(test_a_logs_peak_is_the_heap_before_a_collection),
        cmocka_unit_test(test_a_comparisons_labels_say_what_its_figures_are),
        cmocka_unit_test(test_a_lock_that_always_holds_up_one_thread_is_a_warning),
        cmocka_unit_test(test_it_takes_two_traces_to_tell_a_leak_from_a_larger_constant),
        cmocka_unit_test(test_a_trace_that_ends_in_the_last_second_counts),
        cmocka_unit_test(test_a_leak_is_still_named_after_it_was_freed),
        cmocka_unit_test(test_nobody_is_blamed_for_growth_that_no_trace_reaches),
        cmocka_unit_test(test_a_deadlock_explains_only_the_locks_of_its_threads),
        cmocka_unit_test(test_a_report_says_that_it_misses_virtual_threads),
        cmocka_unit_test(test_a_local_variable_confirms_a_leak_only_if_it_grows),
        cmocka_unit_test(test_an_executors_queue_is_named),
        cmocka_unit_test(test_a_queue_of_scheduled_tasks_has_its_own_remedy),
        cmocka_unit_test(test_a_routine_full_collection_calls_for_no_larger_heap),
        cmocka_unit_test(test_an_uneven_rise_leaves_a_doubt),
        cmocka_unit_test(test_full_collections_of_a_crowded_g1_mean_a_heap_too_small),
        cmocka_unit_test(test_a_log_with_no_clock_still_has_findings),
        cmocka_unit_test(test_a_piece_is_cut_out_by_any_form_of_time),
    };
    return run_tests_in(tests);
}
