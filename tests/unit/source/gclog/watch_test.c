#include "source/jvm/gclog/log_watch.h"
#include "support/testing.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define UPTIME 1000.0
#define BANNER "[0.010s] Using G1\n"
#define YOUNG "Pause Young (Normal) (G1 Evacuation Pause) 9M->2M(64M) 2.000ms\n"

static struct process self;
static struct log_watch *watch;
static struct frame *part;
static struct frame *upstream;
static struct source_options options;
static struct source_context context;
static const char *path;

static int set_up(void **state)
{
    static int count;
    path = scratch_text(textf("%d.log", count++), "");
    watch = log_watch_new();
    part = frame_new();
    upstream = frame_new();
    options = (struct source_options){0};
    context = (struct source_context){.process = &self,
                                      .options = &options,
                                      .upstream = upstream,
                                      .uptime = UPTIME,
                                      .clock_origin = clock_monotonic() - UPTIME};
    return 0;
}

static int tear_down(void **state)
{
    log_watch_free(watch);
    frame_free(part);
    frame_free(upstream);
    return 0;
}

static void append(const char *text)
{
    FILE *file = fopen(path, "a");
    require(file != NULL);
    fputs(text, file);
    fclose(file);
}

/* One pause in each hundredth of a second. */
static void append_pauses(int first, int count)
{
    FILE *file = fopen(path, "a");
    require(file != NULL);
    for (int id = first; id < first + count; id++) {
        fprintf(file, "[%.3fs] GC(%d) " YOUNG, 1 + id / 100.0, id);
    }
    fclose(file);
}

/* With the option -Xlog:TAGS:FILE:REST. */
static void follow(const char *tags, const char *rest)
{
    static struct log_outputs outputs;
    log_outputs_parse(textf("-Xlog:%s:%s:%s", tags, path, rest), &outputs);
    require(log_watch_add(watch, &self, &outputs.items[0]));
}

static void sample(const char *text)
{
    append(text);
    part->event_count = 0;
    log_watch_sample(watch, &context, part);
}

static const char *covered(enum event_kind kind)
{
    const char *all = "";
    for (size_t i = 0; i < part->coverages.count; i++) {
        const struct coverage *item = &part->coverages.items[i];
        if (item->kinds & EVENT_BIT(kind)) {
            all = textf("%s(%.3f %.3f]", all, item->from, item->until);
        }
    }
    return all;
}

static struct total total_of(enum event_kind kind)
{
    struct total total = {0};
    for (size_t i = 0; i < part->event_count; i++) {
        if (part->events[i].kind == kind) {
            total.count += isnan(part->events[i].count) ? 1 : part->events[i].count;
            total.time += part->events[i].duration;
        }
    }
    return total;
}

static void coverage_follows_the_lines_and_the_tags(void **state)
{
    follow("gc", "");
    sample(BANNER);
    assert_string_equal(covered(EVENT_PAUSE), "(0.000 0.000]");
    sample("[2.000s] GC(0) " YOUNG "[3.000s] GC(1) Concurrent Mark Cycle 900.000ms\n");
    sample("");
    assert_string_equal(covered(EVENT_PAUSE), "(0.000 2.000]");
    assert_string_equal(covered(EVENT_CYCLE), "(0.000 3.000]");
    assert_string_equal(covered(EVENT_PHASE), "");
    assert_string_equal(covered(EVENT_STALL), "");
    assert_string_equal(covered(EVENT_SAFEPOINT), "");
    assert_absent(frame_number(part, "gc.pause.count"));
    assert_same(frame_number(part, "gc.cycle"), 1);
    assert_string_equal(frame_text(part, "gclog.path"), path);
}

static void lost_lines_end_an_interval(void **state)
{
    follow("gc", "");
    sample("[2.000s] GC(5) " YOUNG "[9.000s][warning][ ]    130 messages dropped due to async "
           "logging\n[4.000s] GC(70) " YOUNG);
    assert_int_equal(part->event_count, 2);
    require(truncate(path, 0) == 0);
    sample("[6.000s] GC(90) " YOUNG);
    assert_string_equal(covered(EVENT_PAUSE), "(1.998 2.000](3.998 4.000](5.998 6.000]");
}

static void a_cycle_is_covered_only_when_it_is_whole_and_given(void **state)
{
    follow("gc", "");
    sample("[1.000s] GC(3) Concurrent evacuation 100.000ms\n"
           "[2.000s] Trigger: Free (8306K) is below minimum threshold (26214K)\n"
           "[2.100s] GC(4) Concurrent reset 100.000ms\n"
           "[2.500s] GC(4) Concurrent marking 300.000ms\n");
    assert_same(total_of(EVENT_CYCLE).count, 0);
    assert_string_equal(covered(EVENT_CYCLE), "(1.000 2.000]");
    assert_string_equal(covered(EVENT_PHASE), "(0.999 2.500]");
}

static void a_new_log_covers_from_when_it_was_switched_on(void **state)
{
    struct log_output output = {.topics = TOPIC_GC, .is_new = true};
    text_copy(output.path, sizeof output.path, path);
    require(log_watch_add(watch, &self, &output));
    const double latest = clock_monotonic() - context.clock_origin;
    sample("");
    const struct coverage empty = part->coverages.items[0];
    require(empty.kinds == EVENT_BIT(EVENT_PAUSE) && empty.from == empty.until);
    require(empty.from >= UPTIME && empty.from <= latest + 1e-6);
    sample("[999.000s] GC(5) " YOUNG "[2000.000s] GC(6) " YOUNG);
    assert_int_equal(part->event_count, 1);
    assert_string_equal(covered(EVENT_PAUSE), textf("(%.3f 2000.000]", empty.from));
}

static void a_log_with_no_clock_gives_only_stalls(void **state)
{
    append("Using The Z Garbage Collector\nGC(0) Pause Mark Start 0.010ms\n"
           "Allocation Stall (main) 3.000ms\nAllocation Stall (main) 4.000ms\n");
    follow("gc*", "none");
    sample("");
    assert_int_equal(part->event_count, 1);
    assert_same(total_of(EVENT_STALL).count, 2);
    assert_string_equal(covered(EVENT_PAUSE), "");
    assert_string_equal(covered(EVENT_STALL), "(0.000 1000.000]");
}

static void pacing_is_covered_by_the_windows_of_its_reports(void **state)
{
    follow("gc+stats", "");
    sample("[5.150s] Allocation pacing accrued:\n"
           "[5.150s]   40 of  5140 ms (  0.8%): worker\n"
           "[5.150s]   40 of  5140 ms (  0.8%): <total>\n"
           "[5.900s]    0 of   750 ms (  0.0%): <total>\n");
    assert_near(total_of(EVENT_PACING).time, 0.04, 1e-9);
    require(truncate(path, 0) == 0);
    sample("[9.000s] Allocation pacing accrued:\n[9.000s]    0 of   500 ms (  0.0%): <total>\n");
    assert_string_equal(covered(EVENT_PACING), "(0.000 5.900](8.500 9.000]");
}

static void the_older_backlog_comes_as_sums(void **state)
{
    append(BANNER "[0.500s] GC(0) Pause Full (System.gc()) 5M->1M(8M) 70.000ms\n"
                  "[0.900s] GC(0) Concurrent Mark Cycle 100.000ms\n");
    append_pauses(1, 30000);
    follow("gc", "");
    sample("");
    const struct total sums = total_of(EVENT_PAUSE_SUM);
    const struct total singles = total_of(EVENT_PAUSE);
    require(singles.count > 1000 && event_is_full(&part->events[0]));
    assert_same(sums.count + singles.count, 30001);
    assert_near(sums.time + singles.time, 60.07, 1e-6);
    assert_same(frame_number(part, "gc.pause.max"), 0.07);
    assert_string_equal(covered(EVENT_PAUSE), "(0.000 301.000]");
    assert_string_equal(covered(EVENT_CYCLE), "(0.900 300.999]");
}

/* Samples until nothing more comes, and checks that each pause of append_pauses comes once. */
static void assert_single_pauses(int first, int count)
{
    int id = first;
    do {
        sample("");
        for (size_t i = 0; i < part->event_count; i++) {
            if (part->events[i].kind != EVENT_PAUSE_SUM) {
                assert_same(part->events[i].cycle, id++);
            }
        }
        assert_contains(covered(EVENT_PAUSE), textf(" %.3f]", 1 + (id - 1) / 100.0));
    } while (part->event_count > 0);
    assert_int_equal(id, first + count);
}

static void what_a_frame_cannot_hold_waits_for_the_next(void **state)
{
    follow("gc", "");
    sample(BANNER);
    append_pauses(0, 40000);
    assert_single_pauses(0, 40000);
}

static void a_full_waits_for_the_young_around_it(void **state)
{
    follow("gc", "");
    sample("[0.010s] Using Serial\n[1.000s] GC(0) Pause Young (Allocation Failure) 1.000ms\n"
           "[2.000s] GC(1) Pause Full (Allocation Failure) 50.000ms\n"
           "[3.000s] GC(3) Pause Full (Allocation Failure) 50.000ms\n");
    assert_int_equal(part->event_count, 2);
    context.uptime += 0.1;
    sample("");
    assert_string_equal(covered(EVENT_PAUSE), "(0.000 2.000]");
    sample("[3.001s] GC(2) Pause Young (Allocation Failure) 60.000ms\n");
    assert_int_equal(part->event_count, 1);
    assert_int_equal(part->events[0].type.flags, EVENT_AFTER_YOUNG);
    assert_near(part->events[0].duration, 0.06, 1e-9);

    sample("[4.000s] GC(5) Pause Full (Allocation Failure) 50.000ms\n");
    context.uptime += 1;
    sample("");
    assert_int_equal(part->event_count, 1);
    sample("[4.001s] GC(4) Pause Young (Allocation Failure) 60.000ms\n");
    assert_int_equal(part->event_count, 0);
}

/* As the JVM does it. `written` is on the wall clock. */
static void rotate(int number, double written)
{
    const struct timespec time = {(time_t)written, (long)(fmod(written, 1) * 1e9)};
    require(utimensat(AT_FDCWD, path, (struct timespec[]){time, time}, 0) == 0);
    require(rename(path, textf("%s.%d", path, number)) == 0);
    append("");
}

static void files_written_in_one_tick_give_each_event_once(void **state)
{
    const double now = clock_wall();
    follow("gc", ":filecount=3");
    sample(BANNER);
    for (int round = 0; round < 3; round++) {
        for (int i = 2 * round; i < 2 * round + 2; i++) {
            append_pauses(200 * i, 200);
            rotate(i % 3, now);
        }
        assert_single_pauses(400 * round, 400);
    }
    assert_string_equal(covered(EVENT_PAUSE), "(0.000 12.990]");
}

static void write_rotated_run(int pauses_a_file)
{
    append(BANNER);
    for (int i = 0; i < 3; i++) {
        append_pauses(i * pauses_a_file, pauses_a_file);
        rotate((i + 3) % 5, clock_wall() + DEADLINE + i);
    }
    append_pauses(3 * pauses_a_file, 1);
    const struct timespec later = {.tv_sec = (time_t)(clock_wall() + 2 * DEADLINE)};
    require(utimensat(AT_FDCWD, path, (struct timespec[]){later, later}, 0) == 0);
    follow("gc", "");
}

static void the_totals_go_back_through_the_archives(void **state)
{
    write_rotated_run(10000);
    sample("");
    require(total_of(EVENT_PAUSE_SUM).count > 20000);
    assert_same(total_of(EVENT_PAUSE_SUM).count + total_of(EVENT_PAUSE).count, 30001);
    assert_string_equal(covered(EVENT_PAUSE), "(0.000 301.000]");
}

static void looking_back_gives_single_events_from_the_archives(void **state)
{
    write_rotated_run(10000);
    options.look_back = UPTIME - 50.995;
    assert_single_pauses(5000, 25001);
}

static void looking_back_goes_past_the_usual_backlog(void **state)
{
    append(BANNER);
    append_pauses(0, 100);
    const char *filler = textf("[2.000s] %4000s\n", "x");
    for (int i = 0; i < 9000; i++) {
        append(filler);
    }
    append_pauses(100, 100);
    follow("gc", "");
    options.look_back = INFINITY;
    assert_single_pauses(0, 200);
}

static void an_earlier_runs_archive_is_left_alone(void **state)
{
    options.look_back = INFINITY;
    append(BANNER "[0.500s] GC(77) " YOUNG);
    rotate(0, clock_wall());
    /* This run begins now, and the earlier one still writes, if that can be told. */
    const double ended = clock_monotonic();
    wait_until(clock_monotonic() > ended + 0.1);
    context.clock_origin = clock_monotonic();
    struct statx status;
    require(statx(AT_FDCWD, path, 0, STATX_BTIME, &status) == 0);
    require(!(status.stx_mask & STATX_BTIME) ||
            utimensat(AT_FDCWD, textf("%s.0", path), NULL, 0) == 0);
    require(unlink(path) == 0);
    append_pauses(0, 5);
    follow("gc", "");
    assert_single_pauses(0, 5);
    assert_string_equal(covered(EVENT_PAUSE), "(0.998 1.040]");
}

static void nothing_is_read_before_the_banner(void **state)
{
    append("[0.500s] GC(77) " YOUNG);
    rotate(0, clock_wall() - 1);
    append(BANNER);
    append_pauses(0, 5);
    follow("gc", "");
    assert_single_pauses(0, 5);
}

#define WATCH_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    struct error err;
    assert_ok(process_open(&self, getpid(), &err), &err);
    const struct CMUnitTest tests[] = {
        WATCH_TEST(coverage_follows_the_lines_and_the_tags),
        WATCH_TEST(lost_lines_end_an_interval),
        WATCH_TEST(a_cycle_is_covered_only_when_it_is_whole_and_given),
        WATCH_TEST(a_new_log_covers_from_when_it_was_switched_on),
        WATCH_TEST(a_log_with_no_clock_gives_only_stalls),
        WATCH_TEST(pacing_is_covered_by_the_windows_of_its_reports),
        WATCH_TEST(the_older_backlog_comes_as_sums),
        WATCH_TEST(what_a_frame_cannot_hold_waits_for_the_next),
        WATCH_TEST(a_full_waits_for_the_young_around_it),
        WATCH_TEST(files_written_in_one_tick_give_each_event_once),
        WATCH_TEST(the_totals_go_back_through_the_archives),
        WATCH_TEST(looking_back_gives_single_events_from_the_archives),
        WATCH_TEST(looking_back_goes_past_the_usual_backlog),
        WATCH_TEST(an_earlier_runs_archive_is_left_alone),
        WATCH_TEST(nothing_is_read_before_the_banner),
    };
    return run_tests_in(tests);
}
