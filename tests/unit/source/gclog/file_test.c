#include "base/buffer.h"
#include "source/file/file_source.h"
#include "support/child.h"
#include "support/frames.h"

#define LOGS SOURCE_ROOT "/tests/data/gclog/"

enum { MOST_EVENTS = 1024 };

/* What the latest log gave. */
static struct {
    struct event events[MOST_EVENTS];
    double uptimes[MOST_EVENTS];
    size_t count;
    struct frame *last;
} given;

static void read_path(const char *path)
{
    struct error err;
    struct file_source *source = source_from_file(path, &err);
    assert_ok(source != NULL, &err);
    given.count = 0;
    given.last = given.last != NULL ? given.last : frame_new();
    struct frame *frame = NULL;
    while (file_source_next(source, &frame, &err) == FILE_FRAME) {
        require(frame->event_count <= 1 && given.count < MOST_EVENTS);
        if (frame->event_count == 1) {
            given.uptimes[given.count] = frame->uptime;
            given.events[given.count++] = frame->events[0];
        }
        frame_copy(given.last, frame);
    }
    file_source_close(source);
}

static void read_text(const char *text)
{
    read_path(scratch_text("gc.log", text));
}

static double metric(const char *name)
{
    return frame_number(given.last, name);
}

static size_t count_kind(enum event_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < given.count; i++) {
        count += given.events[i].kind == kind;
    }
    return count;
}

/* Has awk work out a figure from the lines that match; `v` is each line's last number. */
static double by_awk(const char *path, const char *pattern, const char *action)
{
    const struct outcome outcome = run_shell(
        textf("gzip -dc '%s' | awk '/%s/ { v = $NF + 0; %s } END { printf \"%%.6f\", x }'", path,
              pattern, action));
    assert_int_equal(outcome.status, 0);
    return strtod(outcome.output, NULL);
}

static void real_logs_agree_with_awk(void **state)
{
    static const char *const logs[][2] = {
        {"jdk11-cms", "CMS"},
        {"jdk11-g1", "G1"},
        {"jdk11-zgc", "ZGC"},
        {"jdk17-serial", "Serial"},
        {"jdk17-shenandoah", "Shenandoah"},
        {"jdk25-g1", "G1"},
        {"jdk25-parallel", "Parallel"},
        {"jdk25-shenandoah-gen", "Shenandoah"},
        {"jdk25-zgc", "ZGC"},
    };
    static const char pause[] = "GC\\([0-9]+\\) ([YyO]: )?Pause .*ms$";
    /* The length of a full collection that was logged inside this young one. */
    static const char inner[] = "id = substr($0, index($0, \"GC(\") + 3) + 0; "
                                "inner = /Young/ && id < last ? full : 0; "
                                "last = id; full = /Full/ ? v : 0;";
    for (size_t i = 0; i < COUNT_OF(logs); i++) {
        const char *path = textf(LOGS "%s.log.gz", logs[i][0]);
        read_path(path);
        assert_string_equal(frame_text(given.last, "gc.collector"), logs[i][1]);
        require(count_kind(EVENT_PAUSE) > 0);
        assert_same(count_kind(EVENT_PAUSE), by_awk(path, pause, textf("%s x += !inner", inner)));
        assert_same(metric("gc.pause.count"), count_kind(EVENT_PAUSE));
        assert_near(metric("gc.pause.time"),
                    by_awk(path, pause, textf("%s x += v - inner", inner)) / 1e3, 1e-6);
        assert_near(metric("gc.pause.max"), by_awk(path, pause, "if (v > x) x = v") / 1e3, 1e-6);
        assert_same(count_kind(EVENT_PHASE),
                    by_awk(path, "GC\\([0-9]+\\) ([YyO]: )?(Concurrent|Coalescing) .*ms$",
                           "x += !/ Cycle /"));
        for (size_t event = 1; event < given.count; event++) {
            require(given.uptimes[event] >= given.uptimes[event - 1]);
        }
    }
}

static void stalls_and_pacing_have_figures_of_their_own(void **state)
{
    const char *path = LOGS "jdk25-zgc.log.gz";
    read_path(path);
    assert_same(metric("stall.count"), by_awk(path, "] Allocation Stall \\(", "x++"));
    assert_near(cell_number(given.last, "threads", "alloc-fast", "stall_time"),
                by_awk(path, "Allocation Stall \\(alloc-fast", "x += v") / 1e3, 1e-6);
    require(metric("stall.time") > 100 * metric("gc.pause.time"));
    assert_absent(metric("pacing.time"));

    path = LOGS "jdk17-shenandoah.log.gz";
    read_path(path);
    const char *sum = "sub(/.*]/, \"\"); x += $1";
    const double paced = by_awk(path, "%\\): alloc-churn$", sum) / 1e3;
    require(paced > 0);
    assert_near(cell_number(given.last, "threads", "alloc-churn", "paced_time"), paced, 1e-6);
    assert_near(metric("pacing.time"), by_awk(path, "%\\): <total>", sum) / 1e3, 0.01);
    assert_same(metric("gc.full.count"),
                by_awk(path, "\\) Pause Full.*ms$|Upgrade To Full", "x++"));
    assert_absent(metric("stall.count"));
}

static void any_decorators_give_the_same_pauses(void **state)
{
    static const struct {
        const char *first, *second, *clock;
        double start, uptime, time;
    } cases[] = {
        {"[1.000s][info][gc] ", "[3.500s][info][gc     ] ", "uptime", 3.498, 3.5, NAN},
        {"[2024-02-29T12:00:00.000+0000][1.000s][host-1][4711][info][gc] ",
         "[2024-02-29T12:00:02.500+0000][3.500s][host-1][4711][info ][gc] ", "uptime", 3.498, 3.5,
         1709208002.5},
        {"[1000ms] ", "[3500ms] ", "uptime", 3.498, 3.5, NAN},
        {"[1000000000ns] ", "[3500000000ns] ", "uptime", 3.498, 3.5, NAN},
        {"[901000000000ns][1000000000ns] ", "[903500000000ns][3500000000ns] ", "uptime", 3.498, 3.5,
         NAN},
        {"[901000000000ns] ", "[903500000000ns] ", "monotonic", 2.498, NAN, NAN},
        {"[1709208000000ms] ", "[1709208002500ms] ", "wall", 2.498, NAN, 1709208002.5},
        {"[2024-02-29T06:30:00.000-0530] ", "[2024-02-29T14:00:02.500+0200] ", "wall", 2.498, NAN,
         1709208002.5},
        {"2024-02-29T12:00:00Z stdout F [1.000s][info][gc] ",
         "2024-02-29T12:00:02Z stdout F [3.500s][info][gc] ", "uptime", 3.498, 3.5, NAN},
        {"[info][gc] ", "[info][gc] ", "none", NAN, NAN, NAN},
        {"", "", "none", NAN, NAN, NAN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        read_text(textf("%sGC(0) Pause Young (Normal) (G1 Evacuation Pause) 9M->2M(64M) 1.250ms\n"
                        "%sGC(1) Pause Full (System.gc()) 5M->1M(8M) 2.000ms\n",
                        cases[i].first, cases[i].second));
        assert_same(metric("gc.pause.count"), 2);
        assert_near(metric("gc.pause.time"), 0.00325, 1e-9);
        assert_string_equal(frame_text(given.last, "gclog.clock"), cases[i].clock);
        const double pairs[][2] = {{given.events[1].start, cases[i].start},
                                   {given.last->uptime, cases[i].uptime},
                                   {given.last->time, cases[i].time}};
        for (size_t pair = 0; pair < COUNT_OF(pairs); pair++) {
            require(fabs(pairs[pair][0] - pairs[pair][1]) < 1e-5 ||
                    (isnan(pairs[pair][0]) && isnan(pairs[pair][1])));
        }
    }
    assert_contains(cell_text(given.last, "sources", "gclog", "detail"), "no clock");
}

static void commas_marks_and_any_line_ends_are_read(void **state)
{
    static const char *const ends[] = {"\n", "\r\n", "\r", "  \n\n"};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        read_text(textf("\xEF\xBB\xBF[0.001s] GC(0) Pause Remark 1.000ms%s"
                        "[0,779s] GC(0) Pause Cleanup 9M->9M(28M) 0,339ms%s",
                        ends[i], ends[i]));
        assert_int_equal(given.count, 2);
        assert_near(given.events[1].duration, 0.000339, 1e-12);
        assert_near(event_end(&given.events[1]), 0.779, 1e-9);
    }
}

static void a_pause_is_taken_apart(void **state)
{
    read_text("[1.000s] GC(4) Pause Young (Mixed) (G1 Evacuation Pause) (Evacuation Failure: "
              "Allocation) 240M->170M(256M) 10.000ms\n"
              "[1.000s] Safepoint \"G1CollectForAllocation\", Time since last: 5 ns, Reaching "
              "safepoint: 2000000 ns, At safepoint: 10100000 ns, Total: 12100000 ns\n"
              "[2.000s] Safepoint \"ThreadDump\", Time since last: 5 ns, Reaching safepoint: "
              "300000000 ns, At safepoint: 1000000 ns, Total: 301000000 ns\n"
              "[9.000s] GC(5) Pause Full (System.gc()) 180M->1M(8M) 1.000ms\n");
    assert_int_equal(given.count, 3);
    const struct event *young = &given.events[0];
    assert_string_equal(young->name, "Young");
    assert_string_equal(young->cause, "G1 Evacuation Pause");
    assert_string_equal(young->detail, "Mixed, Evacuation Failure: Allocation");
    assert_same(young->heap_before, 240 * MIB);
    assert_same(young->heap_after, 170 * MIB);
    assert_same(young->to_safepoint, 0.002);
    assert_same(given.uptimes[0], 1);
    assert_int_equal(given.events[1].kind, EVENT_SAFEPOINT);
    assert_same(given.events[1].duration, 0.001);
    assert_same(given.events[1].to_safepoint, 0.3);
    assert_string_equal(given.events[2].cause, "System.gc()");
    assert_same(metric("heap.committed"), 8 * MIB);
}

static void a_full_inside_a_young_is_one_pause(void **state)
{
    const char *path = LOGS "jdk11-serial-nested.log.gz";
    read_path(path);
    assert_same(metric("gc.pause.count"), 15);
    assert_near(metric("gc.pause.time"), 0.1618, 0.00005);
    assert_same(metric("gc.full.count"), by_awk(path, "Pause Full.*ms$", "x++"));
    read_text("[5.100s] GC(1) Pause Full (Allocation Failure) 61M->30M(64M) 100.000ms\n"
              "[5.100s] GC(0) Pause Young (Allocation Failure) 60M->30M(64M) 100.200ms\n"
              "[6.000s] GC(2) Pause Young (Allocation Failure) 60M->30M(64M) 200.000ms\n");
    assert_int_equal(given.count, 2);
    require(event_is_full(&given.events[0]));
    assert_int_equal(given.events[0].type.flags, EVENT_AFTER_YOUNG);
    assert_near(given.events[0].duration, 0.1002, 1e-9);
    assert_same(given.events[0].heap_before, 60 * MIB);
}

static void every_wording_gives_its_type(void **state)
{
    static const struct {
        const char *lines;
        enum phase_class phase;
        unsigned flags;
    } cases[] = {
        {"Pause Initial Mark (G1 Humongous Allocation)", PHASE_YOUNG, EVENT_CONCURRENT_START},
        {"Pause Initial Mark", PHASE_MARK_START, 0},
        {"To-space exhausted\nGC(1) Pause Mixed (G1 Evacuation Pause)", PHASE_MIXED,
         EVENT_EVACUATION_FAILED},
        {"To-space exhausted\nGC(2) Pause Young (G1 Evacuation Pause)", PHASE_YOUNG, 0},
        {"To-space exhausted\nGC(1) Pause Young (Mixed) (G1 Evacuation Pause)", PHASE_MIXED,
         EVENT_EVACUATION_FAILED},
        {"Pause Young (Concurrent Start) (G1 Evacuation Pause) (Evacuation Failure)", PHASE_YOUNG,
         EVENT_CONCURRENT_START | EVENT_EVACUATION_FAILED},
        {"Pause Young (Prepare Mixed) (G1 Evacuation Pause) (Evacuation Failure: Allocation / "
         "Pinned)",
         PHASE_YOUNG, EVENT_EVACUATION_FAILED},
        {"Pause Degenerated GC (Mark)\nCancelling GC: Upgrade To Full GC\nGC(1) Pause Degenerated "
         "GC (Mark)",
         PHASE_DEGENERATED, EVENT_UPGRADED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        read_text(textf("[1.0s][info][gc] GC(1) %s 9M->2M(64M) 1.000ms\n", cases[i].lines));
        assert_int_equal(given.count, 1);
        assert_int_equal(given.events[0].type.phase, cases[i].phase);
        assert_int_equal(given.events[0].type.flags, cases[i].flags);
    }
    read_text("[1.0s][info][gc] Relocation Stall (main) 1.000ms\n");
    assert_int_equal(given.events[0].type.flags, EVENT_RELOCATION);
}

static void a_padded_level_is_still_debug(void **state)
{
    read_text("[1.3s][info   ][gc] GC(3) Concurrent marking 1.000ms\n"
              "[1.4s][debug  ][gc] GC(3) Concurrent detail 1.000ms\n"
              "[1.5s][trace  ][gc] GC(3) Concurrent trifle 1.000ms\n");
    assert_int_equal(count_kind(EVENT_PHASE), 1);
}

static void new_wording_is_kept_or_skipped_quietly(void **state)
{
    const char *path = scratch_text(
        "new.log", "[0.1s][info][gc] Using Shenandoah\n"
                   "[0.1s][info][gc] Consider -XX:+Something if large pause times are seen 5ms\n"
                   "[1.0s][info][gc] Trigger: Free (8306K) is below minimum threshold (26214K)\n"
                   "[1.1s][info][gc] GC(3) Concurrent tidying 100.000ms\n"
                   "[1.2s][info][gc] GC(3) Polishing the heap 50.000ms\n"
                   "[1.3s][info][gc] GC(3) Pause Final Flourish 0.500ms\n"
                   "[1.3s][info][gc,stats] Pause Final Flourish (G)      720 us\n"
                   "[1.3s][debug][gc] GC(3) Concurrent detail 1.000ms\n");
    read_path(path);
    assert_int_equal(given.count, 4);
    assert_string_equal(given.events[0].name, "Concurrent tidying");
    assert_string_equal(given.events[1].name, "Polishing the heap");
    assert_absent(given.events[2].heap_after);
    assert_same(metric("gc.pause.time"), 0.0005);
    const struct event *cycle = &given.events[3];
    assert_int_equal(cycle->kind, EVENT_CYCLE);
    assert_near(cycle->duration, 0.3, 1e-9);
    assert_string_equal(cycle->cause, "Free is below minimum threshold");
    assert_string_equal(run_heaptop(textf("export %s", path)).errors, "");
}

static void zgc_without_pause_lines_has_no_pause_total(void **state)
{
    read_text("[1.2s][info][gc] GC(0) Garbage Collection (Warmup) 106M(5%)->88M(4%)\n");
    assert_int_equal(count_kind(EVENT_CYCLE), 1);
    assert_absent(given.events[0].duration);
    assert_absent(metric("gc.pause.time"));
    assert_contains(metric_note(given.last, "gc.pause.time"), "-Xlog:gc*");
}

static void cut_lines_give_nothing_and_spoil_nothing(void **state)
{
    read_text(
        "ng (Normal) (G1 Evacuation Pause) 9M->2M(64M) 77.000ms\n"
        "[1.000s][info][gc] GC(1) Pause Young (Nor[2.000s][info][gc] GC(2) Pause Remark 1.000ms\n"
        "[2.500s][info][gc] Allocation Stall (pool[1] (a)) 3.000ms\n"
        "[3.000s][info][gc] GC(3) Pause Cleanup 12.3");
    assert_int_equal(given.count, 2);
    assert_same(given.events[0].cycle, 2);
    assert_near(given.events[0].start, 1.999, 1e-9);
    assert_string_equal(given.events[1].thread, "pool[1] (a)");
    read_text("[1.0s] GC(1) Pause Init Mark 1.000ms\n[1.0s]   5 of  10 ms ( 50.0%): alloc-f");
    assert_int_equal(count_kind(EVENT_PACING), 0);
}

static void runs_that_share_a_file_follow_one_another(void **state)
{
    read_text("[0.010s] Using G1\n[50.000s] GC(9) Pause Remark 1.000ms\n"
              "[0.010s] Using G1\n[2.000s] GC(0) Pause Remark 1.000ms\n");
    assert_int_equal(given.count, 3);
    assert_int_equal(given.events[1].kind, EVENT_MARK);
    assert_near(given.last->uptime, 52, 1e-9);
    assert_same(metric("gc.cycle"), 0);
}

#define YOUNG_AT(time) "[" time "s] GC(1) Pause Young (Normal) 9M->1M(64M) 2.000ms\n"
#define STOP_AT(time, rest)                                                                        \
    "[" time "s] Safepoint \"G1CollectForAllocation\", Reaching safepoint: 1000 ns, " rest "\n"

static void a_stop_that_outlasts_its_pause_is_told(void **state)
{
    static const struct {
        const char *log;
        double start, duration;
    } cases[] = {
        {YOUNG_AT("1.002") STOP_AT("3.000", "Total: 2000001000 ns"), 1.002, 1.998},
        {YOUNG_AT("3.000") STOP_AT("3.000", "Total: 2000001000 ns"), 1, 1.998},
        {YOUNG_AT("1.002")
             STOP_AT("3.000", "Leaving safepoint: 500000000 ns, Total: 2000001000 ns"),
         1.002, 1.498},
        {"1.000: [GC (Allocation Failure)  900K->100K(6400K), 0.0020000 secs]\n3.000: Total time "
         "for which application threads were stopped: 2.0000000 seconds\n",
         1.002, 1.998},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        read_text(cases[i].log);
        assert_int_equal(given.count, 2);
        require(event_is_around_pause(&given.events[1]));
        assert_near(given.events[1].start, cases[i].start, 1e-6);
        assert_near(given.events[1].duration, cases[i].duration, 1e-6);
    }
    /* The threads ran, while the one that woke them waited for a CPU. */
    read_text(YOUNG_AT("1.002")
                  STOP_AT("3.000", "Leaving safepoint: 1997000000 ns, Total: 2000001000 ns"));
    assert_int_equal(given.count, 1);
}

static void a_log_of_safepoints_alone_has_those_of_the_collector(void **state)
{
    read_text(STOP_AT("3.000", "Total: 24001000 ns"));
    assert_int_equal(count_kind(EVENT_SAFEPOINT), 1);
    assert_string_equal(given.events[0].cause, "G1CollectForAllocation");
    assert_near(given.events[0].duration, 0.024, 1e-9);
}

static void huge_lines_and_endless_threads_are_bounded(void **state)
{
    struct buffer text = {0};
    buffer_add_text(&text, "[1.0s][info][gc] GC(0) Pause Remark 1.000ms\n[1.5s][info][gc] ");
    memset(buffer_reserve(&text, 3 << 20), 'x', 3 << 20);
    text.length += 3 << 20;
    buffer_add_text(&text, "\n[2.0s][info][gc] GC(1) Pause Remark 1.000ms\n");
    for (int i = 0; i < 4200; i++) {
        buffer_printf(&text, "[3.0s] Allocation Stall (thread-%d\033[2J) 1.000ms\n", i);
    }
    const char *path = scratch_text("huge.log", buffer_text(&text));
    buffer_free(&text);
    struct error err;
    struct file_source *source = source_from_file(path, &err);
    struct frame *frame = NULL;
    const struct frame *last = NULL;
    while (file_source_next(source, &frame, &err) == FILE_FRAME) {
        last = frame;
    }
    assert_same(frame_number(last, "gc.pause.count"), 2);
    assert_same(frame_number(last, "stall.count"), 4200);
    assert_int_equal(frame_table(last, "threads")->row_count, 4096);
    assert_same(cell_number(last, "threads", "thread-7?[2J", "stall_count"), 1);
    file_source_close(source);
}

static void damaged_logs_give_only_sane_events(void **state)
{
    static const char *const names[] = {"jdk17-shenandoah", "jdk25-zgc", "jdk11-g1"};
    uint64_t seed = 11;
    for (size_t round = 0; round < 60; round++) {
        size_t length = 0;
        char *bytes = read_file(textf(LOGS "%s.log.gz", names[round % COUNT_OF(names)]), &length);
        length = 2000 + random_below(&seed, 30000);
        for (int i = 0; i < 40; i++) {
            random_damage(&seed, (uint8_t *)bytes + 1000, length - 1000);
        }
        read_path(scratch_file("damaged.log", bytes, length));
        for (size_t i = 0; i < given.count; i++) {
            require(!(given.events[i].duration < 0) && !isinf(given.events[i].start));
            require(strpbrk(given.events[i].name, "\033\r\n") == NULL);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_logs_agree_with_awk),
        cmocka_unit_test(stalls_and_pacing_have_figures_of_their_own),
        cmocka_unit_test(any_decorators_give_the_same_pauses),
        cmocka_unit_test(commas_marks_and_any_line_ends_are_read),
        cmocka_unit_test(a_pause_is_taken_apart),
        cmocka_unit_test(a_full_inside_a_young_is_one_pause),
        cmocka_unit_test(every_wording_gives_its_type),
        cmocka_unit_test(a_padded_level_is_still_debug),
        cmocka_unit_test(new_wording_is_kept_or_skipped_quietly),
        cmocka_unit_test(zgc_without_pause_lines_has_no_pause_total),
        cmocka_unit_test(cut_lines_give_nothing_and_spoil_nothing),
        cmocka_unit_test(runs_that_share_a_file_follow_one_another),
        cmocka_unit_test(a_stop_that_outlasts_its_pause_is_told),
        cmocka_unit_test(a_log_of_safepoints_alone_has_those_of_the_collector),
        cmocka_unit_test(huge_lines_and_endless_threads_are_bounded),
        cmocka_unit_test(damaged_logs_give_only_sane_events),
    };
    return run_tests_in(tests);
}
