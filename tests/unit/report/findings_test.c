/* Each finding on made-up frames, and what must not be taken for it. */
#include "unit/report/support/reports.h"

static void old_collection(struct frame *frame, int tick, int period)
{
    if (tick > 0 && tick % period == 0) {
        add_wait(frame, EVENT_CYCLE, "Concurrent Mark Cycle", 0.05);
    }
}

static void long_pause(struct frame *frame, int tick)
{
    if (tick == 305) {
        add_wait(frame, EVENT_PAUSE, "Young", 0.6)->generation = GENERATION_YOUNG;
    }
}

static void full_gc(struct frame *frame, int tick)
{
    long_pause(frame, tick);
    if (tick == 205 || tick == 405) {
        struct event *full = add_wait(frame, EVENT_PAUSE, "Full", 0.9);
        text_copy(full->cause, sizeof full->cause, "System.gc()");
    }
}

static void wait_of(struct frame *frame, enum event_kind kind, const char *thread, double duration)
{
    struct event *event = add_wait(frame, kind, "Wait", duration);
    text_copy(event->thread, sizeof event->thread, thread);
}

static void pacing(struct frame *frame, int tick)
{
    if (tick > 0) {
        wait_of(frame, EVENT_PACING, "worker", 0.02);
        wait_of(frame, EVENT_PACING, "main", 0.01);
    }
}

static void stall(struct frame *frame, int tick)
{
    if (tick == 100) {
        wait_of(frame, EVENT_STALL, "worker", 1.2);
    }
}

static void stall_without_a_log(struct frame *frame, int tick)
{
    if (tick == 100) {
        struct event *cycle = add_wait(frame, EVENT_CYCLE, "Minor Collection", 2);
        event_set_cause(cycle, "Allocation Stall");
    }
}

static void slow_safepoint(struct frame *frame, int tick)
{
    if (tick == 100) {
        frame->events[0].to_safepoint = 0.9;
    }
    frame_set(frame, "safepoint.sync.time", tick >= 100 ? 0.9 : 0);
}

static void slow_safepoint_by_counters(struct frame *frame, int tick)
{
    frame_set(frame, "safepoint.sync.time", tick >= 100 ? 0.9 : 0);
}

static void thread_dump(struct frame *frame, int tick)
{
    if (tick == 105) {
        add_wait(frame, EVENT_SAFEPOINT, "ThreadDump", 0.3);
    }
}

static void blocked_log(struct frame *frame, int tick)
{
    if (tick == 105) {
        add_wait(frame, EVENT_SAFEPOINT, SAFEPOINT_AROUND_PAUSE, 0.3);
    }
}

static void throttling(struct frame *frame, int tick)
{
    if (tick > 0) {
        add_wait(frame, EVENT_THROTTLE, "CPU throttled", 0.04);
    }
}

static void many_pauses(struct frame *frame, int tick)
{
    if (tick > 0) {
        add_wait(frame, EVENT_PAUSE, "Young", 0.02)->generation = GENERATION_YOUNG;
    }
}

static void hot_allocator(struct frame *frame, int tick)
{
    set_threads(frame, "parser", tick * 90 * MIB, tick * 10 * MIB);
    many_pauses(frame, tick);
}

/* 4 MiB/s, under a sawtooth of promoted garbage that each old collection takes away. */
static void heap_leak(struct frame *frame, int tick)
{
    const int second = tick / 10;
    frame_set(frame, "heap.live", (100 + 4 * second + 20 * (second % 5)) * MIB);
    old_collection(frame, tick, 50);
}

static void heap_full(struct frame *frame, int tick)
{
    frame_set(frame, "heap.live", 0.95 * GIB);
    old_collection(frame, tick, 50);
}

static void native_growth(struct frame *frame, int tick)
{
    const double sizes[] = {500 * MIB, 60 * MIB, (40 + 0.5 * tick) * MIB};
    const char *const names[] = {"heap", "metaspace", "malloc"};
    struct table *table = frame_begin_table(frame, "resident");
    struct column *areas = table_column(table, "area");
    struct column *bytes = table_column(table, "bytes");
    table_resize(table, COUNT_OF(sizes));
    for (size_t row = 0; row < COUNT_OF(sizes); row++) {
        table_set_text(table, areas, row, names[row]);
        bytes->cells[row] = sizes[row];
    }
    frame_set(frame, "process.rss", sizes[0] + sizes[1] + sizes[2]);
    frame_set(frame, "cgroup.memory.used", sizes[0] + sizes[1] + sizes[2]);
    frame_set(frame, "cgroup.memory.limit", 1400 * MIB);
}

static void native_growth_by_rss(struct frame *frame, int tick)
{
    frame_set(frame, "process.rss", (600 + tick) * MIB);
}

static void slow_start(struct frame *frame, int tick)
{
    const double progress = fmin(tick, 100) / 100;
    frame->uptime = tick / 10.0;
    frame->event_count = 0;
    frame_set(frame, "class.loaded", 20000 * progress);
    frame_set(frame, "class.load.time", 8 * progress);
    frame_set(frame, "class.verify.time", 5 * progress);
    frame_set(frame, "class.init.time", progress);
    frame_set(frame, "jar.open.time", 0.5 * progress);
    frame_set(frame, "jit.time", 3 * progress);
}

struct planted {
    const char *name;
    fault *plant;
    const char *id;
    const char *contributor;
    const char *figure;
    double number;
    double cost; /* 0 where it is not measured */
};

static struct planted faults[] = {
    {"long pause", long_pause, "long-pause", "Young", "max", 0.6, 0.01},
    {"full GC", full_gc, "full-gc", "System.gc()", "total", 1.8, 0.03},
    {"pacing", pacing, "pacing", "worker", "total", 18, 0.2},
    {"stall", stall, "allocation-stall", "worker", "max", 1.2, 0.02},
    {"stall without a log", stall_without_a_log, "allocation-stall", NULL, "cycles", 1, 0},
    {"safepoint", slow_safepoint, "slow-safepoint", "Young", "total", 0.9, 0.015},
    {"safepoint by counters", slow_safepoint_by_counters, "slow-safepoint", NULL, "max", 0.9,
     0.015},
    {"thread dump", thread_dump, "slow-safepoint", "ThreadDump", "max", 0.3, 0.005},
    {"blocked log", blocked_log, "slow-safepoint", SAFEPOINT_AROUND_PAUSE, "max", 0.3, 0.005},
    {"throttling", throttling, "cpu-throttled", NULL, "total", 24, 0.4},
    {"many pauses", many_pauses, "gc-overhead", "Young", "count", 660, 0.202},
    {"hot allocator", hot_allocator, "hot-allocator", "parser", "rate", 900 * MIB, 0.182},
    {"leak", heap_leak, "heap-leak", NULL, "rate", 4 * MIB, 0},
    {"leak until full", heap_leak, "heap-leak", NULL, "time_until_full", (1024 - 340) / 4.0, 0},
    {"full heap", heap_full, "heap-full", NULL, "share", 0.95, 0},
    {"native", native_growth, "native-growth", "malloc", "time_until_full", 100, 0},
    {"native by RSS", native_growth_by_rss, "native-growth", NULL, "rate", 10 * MIB, 0},
    {"start: verification", slow_start, "slow-start", "verification", "duration", 10, 8.5 / 60},
    {"start: loading", slow_start, "slow-start", "verification", "class_loading", 2, 0},
    {"start: jars", slow_start, "slow-start", "verification", "jar_opening", 0.5, 0},
    {"start: JIT", slow_start, "slow-start", "verification", "jit", 3, 0},
};

static double figure_of(const struct finding *finding, const char *key)
{
    for (size_t i = 0; i < finding->figure_count; i++) {
        if (text_equals(finding->figures[i].key, key)) {
            return finding->figures[i].number;
        }
    }
    return NAN;
}

static void test_fault_ranks_first(void **state)
{
    const struct planted *planted = *state;
    struct run *run = made_up_run(60, planted->plant);
    const struct finding *top = &run->findings.items[0];
    require(run->findings.count > 0 && top->severity != FINDING_NOTE);
    assert_string_equal(top->id, planted->id);
    assert_near(figure_of(top, planted->figure), planted->number, planted->number * 0.03);
    require(top->from <= top->at && top->at <= top->to);
    require(top->measured.count > 0 && top->inferred.count > 0 && top->advice.count > 0);
    if (planted->cost > 0) {
        assert_near(top->cost, planted->cost, planted->cost * 0.03);
    }
    if (planted->contributor != NULL) {
        assert_string_equal(top->contributors[0].name, planted->contributor);
    }
    run_free(run);
}

static void sawtooth(struct frame *frame, int tick)
{
    frame_set(frame, "heap.live", (100 + tick % 100) * MIB);
    old_collection(frame, tick, 100);
}

static void one_rising_tooth(struct frame *frame, int tick)
{
    frame_set(frame, "heap.live", (100 + tick) * MIB);
    old_collection(frame, tick, 600);
}

static void cache_that_fills(struct frame *frame, int tick)
{
    frame_set(frame, "heap.live", (100 + fmin(tick, 300)) * MIB);
    old_collection(frame, tick, 20);
}

static void late_step(struct frame *frame, int tick)
{
    frame_set(frame, "heap.live", (tick < 450 ? 100 : 400) * MIB);
    old_collection(frame, tick, 20);
}

static void heap_being_touched(struct frame *frame, int tick)
{
    frame_set(frame, "heap.committed", GIB);
    frame_set(frame, "process.rss", (200 + 1.5 * tick) * MIB);
}

static void many_threads_paced_a_little(struct frame *frame, int tick)
{
    for (int i = 0; i < 40 && tick > 0; i++) {
        char name[16];
        snprintf(name, sizeof name, "http-%d", i);
        wait_of(frame, EVENT_PACING, name, 0.001);
    }
}

static void test_look_alikes_give_no_warning(void **state)
{
    fault *const harmless[] = {
        NULL,      sawtooth,           one_rising_tooth,           cache_that_fills,
        late_step, heap_being_touched, many_threads_paced_a_little};
    for (size_t i = 0; i < COUNT_OF(harmless); i++) {
        struct run *run = made_up_run(60, harmless[i]);
        if (run->findings.count > 0 && run->findings.items[0].severity != FINDING_NOTE) {
            fail_with("case %zu: %s", i, run->findings.items[0].title);
        }
        require(harmless[i] != NULL || run->findings.count == 0);
        run_free(run);
    }
}

static double start_lasts;

static void long_start(struct frame *frame, int tick)
{
    frame->uptime = tick / 10.0;
    frame->event_count = 0;
    frame_set(frame, "class.loaded", 100 * fmin(tick, 10 * start_lasts));
    frame_set(frame, "class.load.time", 0.05 * fmin(tick, 10 * start_lasts));
    frame_set(frame, "heap.max", 4 * GIB);
}

static void heap_grows_in_start(struct frame *frame, int tick)
{
    long_start(frame, tick);
    heap_leak(frame, tick);
}

static void native_grows_in_start(struct frame *frame, int tick)
{
    long_start(frame, tick);
    native_growth(frame, tick);
}

static void test_growth_that_start_up_explains_is_a_note(void **state)
{
    static const struct {
        fault *plant;
        const char *id;
        int seconds;
        double start;
        bool is_note;
    } cases[] = {
        {heap_grows_in_start, "heap-leak", 60, 60, true},
        {heap_grows_in_start, "heap-leak", 60, 20, false},   /* it goes on afterwards */
        {heap_grows_in_start, "heap-leak", 150, 150, false}, /* start-up never ends */
        {native_grows_in_start, "native-growth", 60, 60, true},
        {native_grows_in_start, "native-growth", 60, 20, false},
        {native_grows_in_start, "native-growth", 100, 100, false}, /* the limit is 60 s away */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        start_lasts = cases[i].start;
        struct run *run = made_up_run(cases[i].seconds, cases[i].plant);
        const struct finding *growth = findings_find(&run->findings, cases[i].id);
        require(growth != NULL);
        if ((growth->severity == FINDING_NOTE) != cases[i].is_note ||
            (strstr(growth->title, "during start-up") != NULL) != cases[i].is_note) {
            fail_with("case %zu: %s", i, growth->title);
        }
        require(!cases[i].is_note || text_equals(run->findings.items[0].id, "slow-start"));
        run_free(run);
    }
}

/* As ZGC leaves it: with what was allocated meanwhile, which grows as the JIT speeds things up. */
static void heap_settles_after_start(struct frame *frame, int tick)
{
    static const int left[] = {64, 72, 80, 88, 96, 100, 105, 110, 116, 121, 127, 132, 138};
    const int step = tick < 60 ? tick / 12 : 5 + (tick - 60) / 32;
    long_start(frame, tick);
    frame_set(frame, "heap.live", left[step] * MIB);
    old_collection(frame, tick, tick < 60 ? 16 : 200);
}

/* Too few collections follow start-up for a trend of their own. */
static void heap_settles_seldom_collected(struct frame *frame, int tick)
{
    static const int left[] = {40, 60, 80, 100, 112, 124, 136};
    long_start(frame, tick);
    frame_set(frame, "gc.pause.count", 0);
    frame_set(frame, "heap.live", left[tick < 60 ? tick / 20 : 3 + (tick - 60) / 61] * MIB);
    if (tick < 60 ? tick % 20 == 0 : (tick - 60) % 61 == 0) {
        add_wait(frame, EVENT_CYCLE, "Concurrent Mark Cycle", 0.01);
    }
}

static void test_a_rise_in_start_up_confirms_no_leak(void **state)
{
    start_lasts = 5;
    struct run *run = made_up_run(30, heap_settles_seldom_collected);
    const struct finding *leak = findings_find(&run->findings, "heap-leak");
    require(leak == NULL || leak->severity == FINDING_NOTE);
    run_free(run);
}

static void test_start_up_lends_nothing_to_a_later_rise(void **state)
{
    start_lasts = 5;
    struct run *run = made_up_run(30, heap_settles_after_start);
    require(findings_find(&run->findings, "heap-leak") == NULL);
    run_free(run);
}

/* The leak shows less and less, as a heap that fills leaves less slack. */
static void leak_after_a_burst(struct frame *frame, int tick)
{
    const bool is_burst = tick < 120;
    const double left =
        is_burst ? 64 + 2 * (tick * 7 % 5) : 64 + 80 * pow((tick - 120) / 480.0, 0.7);
    frame_set(frame, "heap.max", 192 * MIB);
    if (tick % (is_burst ? 2 : 20) == 0) {
        old_collection(frame, tick, 1);
    }
    static double live;
    live = tick % (is_burst ? 2 : 20) == 0 ? left : live;
    frame_set(frame, "heap.live", live * MIB);
}

static void test_a_burst_of_collections_hides_no_leak(void **state)
{
    struct run *run = made_up_run(60, leak_after_a_burst);
    const struct finding *leak = findings_find(&run->findings, "heap-leak");
    require(leak != NULL && leak->severity != FINDING_NOTE);
    run_free(run);
}

static void test_a_long_run_keeps_its_one_spike_and_its_rates(void **state)
{
    struct run *run = made_up_run(3000, long_pause);
    assert_near(run->findings.items[0].at, RUN_START + 30.5, 0.001);
    assert_near(analysis_read(run->analysis, TRACK_ALLOCATED), 20 * MIB, KIB);
    const struct pause_summary pauses = analysis_pauses(run->analysis);
    assert_same(pauses.count, 3001);
    assert_same(pauses.max, 0.6);
    assert_same(pauses.p99, 0.002);
    run_free(run);
}

static void killed(struct frame *frame, int tick)
{
    frame_set(frame, "process.rss", (tick < 2000 ? 900 : 700) * MIB);
    frame_set(frame, "process.cpu.time", fmax(0, tick - 2400) * 0.2);
    if (tick == 100 || tick == 2900) {
        add_wait(frame, EVENT_PAUSE, tick == 100 ? "Early" : "Late", 0.4);
    }
    if (tick == 3000) {
        struct event *exit = add_wait(frame, EVENT_EXIT, "Exited", 0);
        text_copy(exit->cause, sizeof exit->cause, "killed by SIGKILL");
    }
}

static void test_a_death_leads_with_the_last_minute(void **state)
{
    struct run *run = made_up_run(300, killed);
    char *text = page_of(run, &text_page);
    *strstr(text, "\nFindings") = '\0';
    assert_contains(text, "The last minute");
    assert_contains(text, "12:05:00.0 (uptime 1300.0s): killed by SIGKILL");
    assert_contains(text, "RSS, at most: 700 MiB");
    assert_contains(text, "(100% is one core): 200%");
    assert_contains(text, "Late");
    assert_lacks(text, "Early");
    run_free(run);
}

static void zgc_without_a_log(struct frame *frame, int tick)
{
    frame_set_text(frame, "gc.collector", "ZGC");
    frame_set(frame, "cgroup.throttled.time", NAN);
    table_qualify(frame_add_table(frame, "threads"), QUALITY_ABSENT, NULL);
}

static void burst_of_collections(struct frame *frame, int tick)
{
    frame_set(frame, "heap.live", 100 * MIB);
    if (tick >= 100 && tick <= 160) {
        old_collection(frame, tick, 10);
    }
}

static void test_collections_close_together_are_not_called_too_few(void **state)
{
    struct run *run = made_up_run(60, burst_of_collections);
    assert_contains(run->caveats.items[0], "those in the data span 6.00 s");
    run_free(run);
}

static void test_what_is_missing_is_said(void **state)
{
    struct run *runs[] = {made_up_run(-1, NULL), made_up_run(0, NULL), made_up_run(5, NULL),
                          made_up_run(60, zgc_without_a_log)};
    assert_contains(page_of(runs[0], &text_page), "no frames, so nothing can be concluded");
    assert_contains(page_of(runs[1], &html_page), "too short (0 s)");
    assert_contains(page_of(runs[1], &text_page), "Pauses      unknown");
    assert_contains(page_of(runs[2], &text_page), "to tell a leak");
    const char *text = page_of(runs[3], &text_page);
    assert_contains(text, "Allocation stalls are unknown");
    assert_contains(text, "Which threads allocate is unknown");
    assert_contains(text, "CPU throttling is unknown");
    assert_contains(text, "A heap leak cannot be ruled out");
    assert_lacks(text, "CPU throttling: ");
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        run_free(runs[i]);
    }
}

static void markup_everywhere(struct frame *frame, int tick)
{
    const char *name = "<script>\"x\"&\033[2J";
    set_threads(frame, name, tick * 300 * MIB, 0);
    frame_set_text(frame, "process.name", name);
    frame_set_text(frame, "jvm.arguments", name);
    frame_set_text(frame, "jvm.version", name);
    wait_of(frame, EVENT_STALL, name, 0.06);
    add_wait(frame, EVENT_SAFEPOINT, name, 0.3);
}

static void test_names_stay_text(void **state)
{
    struct run *run = made_up_run(10, markup_everywhere);
    const char *html = page_of(run, &html_page);
    assert_contains(html, "&#60;script&#62;&#34;x&#34;&#38;");
    assert_lacks(html, "<script");
    assert_lacks(page_of(run, &text_page), "\033");
    run_free(run);
}

static double wild_number(uint64_t *seed)
{
    static const double numbers[] = {0, -1, 1e-300, 0.3, 7, 1e9, 1e300, -1e300, INFINITY, NAN};
    return numbers[random_below(seed, COUNT_OF(numbers))];
}

static void test_wild_numbers_still_give_a_report(void **state)
{
    struct frame *frame = frame_new();
    for (uint64_t round = 1; round <= 200; round++) {
        uint64_t seed = round;
        struct run *run = run_new("wild");
        for (int tick = 0; tick < 20; tick++) {
            healthy_frame(frame, tick * 10);
            frame->uptime = random_below(&seed, 8) == 0 ? wild_number(&seed) : frame->uptime;
            frame->time = wild_number(&seed);
            scalar_set_number(&frame->metrics.items[random_below(&seed, frame->metrics.count)],
                              wild_number(&seed));
            struct event *event = add_wait(frame, random_below(&seed, EVENT_KIND_LIMIT), "Full", 1);
            double *fields[] = {&event->start, &event->duration, &event->span, &event->count,
                                &event->to_safepoint};
            *fields[random_below(&seed, COUNT_OF(fields))] = wild_number(&seed);
            analysis_add(run->analysis, frame);
        }
        run_conclude(run);
        assert_contains(page_of(run, &html_page), "</html>");
        struct buffer out = {0};
        report_write_json(run, &out);
        json_t *parsed = json_loads(buffer_text(&out), JSON_DECODE_INT_AS_REAL, NULL);
        require(parsed != NULL);
        json_decref(parsed);
        buffer_free(&out);
        run_free(run);
    }
    frame_free(frame);
}

int main(void)
{
    struct CMUnitTest planted[COUNT_OF(faults)];
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        planted[i] = (struct CMUnitTest){faults[i].name, test_fault_ranks_first,
                                         .initial_state = &faults[i]};
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_look_alikes_give_no_warning),
        cmocka_unit_test(test_growth_that_start_up_explains_is_a_note),
        cmocka_unit_test(test_start_up_lends_nothing_to_a_later_rise),
        cmocka_unit_test(test_a_rise_in_start_up_confirms_no_leak),
        cmocka_unit_test(test_a_burst_of_collections_hides_no_leak),
        cmocka_unit_test(test_a_long_run_keeps_its_one_spike_and_its_rates),
        cmocka_unit_test(test_a_death_leads_with_the_last_minute),
        cmocka_unit_test(test_collections_close_together_are_not_called_too_few),
        cmocka_unit_test(test_what_is_missing_is_said),
        cmocka_unit_test(test_names_stay_text),
        cmocka_unit_test(test_wild_numbers_still_give_a_report),
    };
    return run_tests_in(planted) + run_tests_in(tests);
}
