/* The format of JDK 8 and before. live/jdk8_log_test.c has logs that a JVM writes. */
#include "support/frames.h"
#include "unit/report/support/reports.h"

#define CASES SOURCE_ROOT "/tests/data/cases/"

static struct event events[256];
static size_t count;

static void read_path(const char *path)
{
    struct error err;
    struct file_source *source = source_from_file(path, &err);
    struct frame *frame = NULL;
    for (count = 0; source != NULL && file_source_next(source, &frame, &err) == FILE_FRAME;) {
        if (frame->event_count > 0 && count < COUNT_OF(events)) {
            events[count++] = frame->events[0];
        }
    }
    file_source_close(source);
}

static void read_text(const char *text)
{
    read_path(scratch_text("gc.log", text));
}

static void test_each_collectors_pauses_add_up(void **state)
{
    static const struct {
        const char *name, *collector;
        double count, total;
    } cases[] = {
        {"parallel", "Parallel", 9, 0.116008},
        {"cms", "CMS", 11, 0.092783},
        {"g1", "G1", 18, 0.124351},
        {"tenuring-stdout", "Parallel", 2, 0.002795},
        {"shenandoah", "Shenandoah", 1, 3},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *report = report_json(textf(CASES "jdk8-%s.log", cases[i].name));
        assert_string_equal(text_at(report, "target.collector"), cases[i].collector);
        assert_same(number_at(report, "pauses.count"), cases[i].count);
        assert_near(number_at(report, "pauses.total"), cases[i].total, 1e-9);
    }
    read_path(CASES "jdk8-shenandoah.log");
    require(event_is_full(&events[0]));
    assert_same(events[0].start, 12);
}

static void test_every_wording_gives_its_type(void **state)
{
    static const struct {
        const char *record;
        enum phase_class phase;
        enum cause_class cause;
        unsigned flags;
    } cases[] = {
        {"[GC 9K->2K(64K), 0.5 secs]", PHASE_YOUNG, CAUSE_UNKNOWN, 0},
        {"[ParNew 9K->2K(64K), 0,5 secs]", PHASE_YOUNG, CAUSE_UNKNOWN, 0},
        {"[GC-- [PSYoungGen: 5K->5K(8K)] 9K->2K(64K), 0.5 secs]", PHASE_YOUNG, CAUSE_UNKNOWN, 0},
        {"[Full GC (System) [PSYoungGen: 1K->0K(8K)] [PSOldGen: 8K->2K(56K)] 9K->2K(64K) "
         "[PSPermGen: 3K->3K(4K)], 0.5 secs]",
         PHASE_FULL, CAUSE_SYSTEM_GC, 0},
        {"[Full GC (Last ditch collection)  9K->2K(64K), 0.5 secs]", PHASE_FULL, CAUSE_METADATA,
         EVENT_LAST_DITCH},
        {"[GC (Allocation Failure) 1.000: [ParNew (promotion failed): 5K->5K(8K), 0.1 secs]1.100: "
         "[CMS: 4K->2K(56K), 0.4 secs] 9K->2K(64K), [Metaspace: 3K->3K(4K)], 0.5 secs]",
         PHASE_FULL, CAUSE_ALLOCATION, EVENT_AFTER_YOUNG},
        {"[GC pause (G1 Humongous Allocation) (young) (initial-mark) 9K->2K(64K), 0.5 secs]",
         PHASE_YOUNG, CAUSE_HUMONGOUS, EVENT_CONCURRENT_START},
        {"[GC pause (mixed)-- 9K->2K(64K), 0.5 secs]", PHASE_MIXED, CAUSE_UNKNOWN,
         EVENT_EVACUATION_FAILED},
        {"[GC pause (G1 Evacuation Pause) (young) (to-space exhausted), 0.5 secs]\n"
         "   [GC Worker Start (ms): Min: 1.0]\n   [Eden: 7.0K(7.0K)->0.0B(4.0K) Survivors: "
         "0.0B->1.0K Heap: 9.0K(64.0K)->2048.0B(64.0K)]",
         PHASE_YOUNG, CAUSE_ALLOCATION, EVENT_EVACUATION_FAILED},
        {"[GC cleanup 9K->2K(64K), 0.5 secs]", PHASE_CLEANUP, CAUSE_UNKNOWN, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        read_text(textf("1.000: %s\n", cases[i].record));
        const struct event_type type = events[0].type;
        if (count != 1 || type.phase != cases[i].phase || type.cause != cases[i].cause ||
            type.flags != cases[i].flags || events[0].start != 1 || events[0].duration != 0.5 ||
            events[0].heap_before != 9 * KIB || events[0].heap_after != 2 * KIB) {
            fail_with("case %zu: %zu events, %s (%s) %s", i, count, events[0].name, events[0].cause,
                      events[0].detail);
        }
    }
}

static void test_records_that_cut_into_a_pause_are_told_apart(void **state)
{
    read_text(
        "1.000: [GC (Allocation Failure) 1.000: [ParNew: 5K->5K(8K), 0.1 secs]1.100: [CMS1.200: "
        "[CMS-concurrent-mark: 0.050/0.300 secs] [Times: user=0.01 sys=0.00, real=0.30 secs]\n"
        "[main] the program says ] and [ as it likes\n"
        " (concurrent mode failure): 4K->2K(56K), 0.4 secs] 9K->2K(64K), 0.5 secs]\n");
    assert_string_equal(events[0].name, "Concurrent Mark");
    assert_near(events[0].start, 0.9, 1e-9);
    require(event_is_full(&events[2]) && events[2].duration == 0.5);
    assert_contains(events[2].detail, "concurrent mode failure");

    read_text("1.000: [GC (CMS Final Remark) [YG occupancy: 3 K (8 K)]{Heap before GC:\n"
              "  eden space 6K, 50% used [0x0f, 0x1f, 0x2f)\n"
              "1.000: [GC (CMS Final Remark) 1.000: [ParNew: 3K->1K(8K), 0.1 secs] 9K->7K(64K), "
              "0.1 secs]\n"
              "1.100: [Rescan (parallel) Finished in 0.1 sec\n"
              ", 0.1 secs][1 CMS-remark: 6K(56K)] 7K(64K), 0.3 secs]\n");
    assert_string_equal(events[0].name, "Remark");
    assert_same(events[0].duration, 0.3);
    assert_int_equal(events[1].kind, EVENT_CYCLE);
}

static void test_a_record_that_was_cut_off_spoils_no_other(void **state)
{
    read_text(": 5K->1K(8K), 0.7 secs] 9K->2K(64K), 0.7 secs]\n"
              "1.000: [GC (Allocation Failure) 1.000: [DefNew\n"
              "2.0002.000: : [GC (Allocation Failure)  9K->2K(64K), 0.25 secs]\n"
              "3.000: [GC (Allocation Failure)  9K->2K(64K), 0.5 secs]\n"
              "4.000: [GC (Allocation Failure)  9K->2K(64K), 0.12");
    assert_int_equal(count, 2);
    assert_same(events[0].duration, 0.25);
    require(events[0].start <= 2);
    assert_same(events[1].start, 3);
}

static void test_stopped_times_go_to_their_pause_or_stand_alone(void **state)
{
    read_text(
        "2024-02-29T12:00:00.000+0000: [GC 9K->2K(64K), 0.5 secs]\n"
        "2024-02-29T12:00:00.500+0000: Total time for which application threads were stopped: "
        "0.7 seconds, Stopping threads took: 0.2 seconds\n"
        "2024-02-29T12:00:03.000+0000: Total time for which application threads were stopped: "
        "0.25 seconds\n");
    assert_int_equal(count, 2);
    assert_same(events[0].to_safepoint, 0.2);
    assert_int_equal(events[1].kind, EVENT_SAFEPOINT);
    assert_same(events[1].start, 2.75);
    assert_absent(events[1].to_safepoint);
}

static void test_advice_has_the_flags_of_jdk_8(void **state)
{
    const char *path = scratch_text("old.log", "1.000: [GC 9K->2K(64K), 0.5 secs]\n");
    const char *text = run_heaptop(textf("report %s", path)).output;
    assert_contains(text, "-XX:+PrintGCDetails");
    assert_lacks(text, "-Xlog");
}

static void test_damaged_logs_give_only_sane_events(void **state)
{
    static const char *const names[] = {"cms", "g1", "parallel", "shenandoah"};
    uint64_t seed = 8;
    for (size_t round = 0; round < 200; round++) {
        size_t length = 0;
        char *bytes =
            read_file(textf(CASES "jdk8-%s.log", names[round % COUNT_OF(names)]), &length);
        for (int i = 0; i < 10; i++) {
            random_damage(&seed, (uint8_t *)bytes, length);
        }
        read_path(scratch_file("damaged.log", bytes, length));
        for (size_t i = 0; i < count; i++) {
            require(!(events[i].duration < 0) && !isinf(events[i].start));
            require(strpbrk(events[i].cause, "\033\r\n") == NULL);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_collectors_pauses_add_up),
        cmocka_unit_test(test_every_wording_gives_its_type),
        cmocka_unit_test(test_records_that_cut_into_a_pause_are_told_apart),
        cmocka_unit_test(test_a_record_that_was_cut_off_spoils_no_other),
        cmocka_unit_test(test_stopped_times_go_to_their_pause_or_stand_alone),
        cmocka_unit_test(test_advice_has_the_flags_of_jdk_8),
        cmocka_unit_test(test_damaged_logs_give_only_sane_events),
    };
    return run_tests_in(tests);
}
