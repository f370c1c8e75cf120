/* A --fail-if condition never passes on data that was lost on the way to it. */
#include "support/child.h"
#include "support/isolation.h"
#include "support/testing.h"

#include "recording/writer.h"
#include "source/events/timeline.h"
#include "source/jvm/gc/collectors.h"

#include <sys/mount.h>
#include <sys/stat.h>

#define GATE " --fail-if 'pauses.max > 100ms'"
enum { FRAMES = 3000, EVENTFUL_FRAME = 2000 };

typedef void event_adder(struct frame *frame);

/* A frame a second, noisy so that the file is long. Only the eventful one has events. */
static const char *record(const char *name, event_adder *add_events)
{
    const char *path = scratch_path(name);
    struct error err;
    struct writer *writer = writer_open(&(struct writer_options){.path = path}, &err);
    assert_ok(writer != NULL, &err);
    struct frame *frame = frame_new();
    uint64_t seed = 1;
    for (int second = 0; second < FRAMES; second++) {
        frame_clear(frame);
        frame->uptime = second;
        frame_set(frame, "heap.used", (double)random_below(&seed, 1 << 30));
        frame_set(frame, "alloc.total", 1e6 * second);
        frame_set(frame, "gc.pause.count", 0);
        frame_set(frame, "gc.pause.time", 0);
        frame_set_text(frame, "gc.cause", textf("%zx%zx", random_next(&seed), random_next(&seed)));
        if (second == EVENTFUL_FRAME && add_events != NULL) {
            add_events(frame);
        }
        assert_ok(writer_add(writer, frame, &err), &err);
    }
    frame_free(frame);
    assert_ok(writer_close(writer, NULL, &err), &err);
    return path;
}

static void add_long_pause(struct frame *frame)
{
    const struct event pause = event_make(EVENT_PAUSE, "Full", frame->uptime - 0.5, 0.4);
    frame_add_event(frame, &pause);
}

static struct outcome report(const char *arguments)
{
    return run_heaptop(textf("report %s >/dev/null", arguments));
}

static void assert_unjudged(struct outcome outcome, const char *cause)
{
    assert_int_equal(outcome.status, 2);
    const char *verdict = strstr(outcome.errors, "cannot be judged");
    require(verdict != NULL);
    assert_contains(verdict, cause);
}

static void a_pipe_that_cannot_be_held_fails_and_is_not_blamed(void **state)
{
    isolation_require();
    const char *path = record("piped.heaptop", add_long_pause);
    require(mkdir("/tmp/small", 0700) == 0 &&
            mount("tmpfs", "/tmp/small", "tmpfs", 0, "size=72k") == 0);
    const char *piped = textf("cat %s | " HEAPTOP_PROGRAM, path);
    assert_int_equal(run_shell(textf("%s report -" GATE, piped)).status, 3);

    const char *const commands[] = {"report -" GATE, "export -", "snapshot -", "record - -o -"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        assert_refusal(
            run_shell(textf("export TMPDIR=/tmp/small; %s %s >/dev/null", piped, commands[i])), 1,
            "cannot hold standard input in /tmp/small: no space left on device; set TMPDIR");
    }
    assert_refusal(run_shell(textf("ulimit -f 20; %s report -" GATE, piped)), 1, "ulimit -f");
    run_shell("cat /dev/zero >/tmp/small/filler");
    assert_refusal(run_shell(textf("export TMPDIR=/tmp/small; %s report -" GATE, piped)), 1,
                   "in /tmp/small: no space left");
}

static void frames_that_are_lost_from_the_span_are_not_judged(void **state)
{
    size_t length = 0;
    const char *whole = record("whole.heaptop", NULL);
    char *bytes = read_file(whole, &length);
    assert_int_equal(report(textf("%s" GATE, whole)).status, 0);

    const char *cut = scratch_file("cut.heaptop", bytes, length / 2);
    assert_unjudged(report(textf("%s" GATE, cut)), "cut off");
    assert_unjudged(report(textf("%s --fail-if 'heap.used > 2GiB'", cut)), "cut off");
    assert_int_equal(report(textf("%s --fail-if 'heap.used > 1MiB'", cut)).status, 3);
    assert_int_equal(report(textf("%s --to -1s" GATE, cut)).status, 0);
    assert_int_equal(report(textf("%s --duration 1m" GATE, cut)).status, 0);
    assert_unjudged(report(textf("%s %s --fail-if 'change.alloc_rate > 10%%'", cut, whole)),
                    "cut off");
    assert_int_equal(report(textf("%s %s" GATE, cut, whole)).status, 0);

    memset(bytes + length / 2, 0, 500);
    const char *holed = scratch_file("holed.heaptop", bytes, length);
    assert_unjudged(report(textf("%s" GATE, holed)), "damaged");
    assert_int_equal(report(textf("%s --from 40m" GATE, holed)).status, 0);
}

static void add_gap(struct frame *frame)
{
    const struct event gap = event_make(EVENT_GAP, "Events lost", frame->uptime - 10, 10);
    frame_add_event(frame, &gap);
}

static void lost_events_stop_only_the_conditions_that_need_them(void **state)
{
    const char *path = record("gap.heaptop", add_gap);
    assert_unjudged(report(textf("%s" GATE, path)), "were lost for 10");
    assert_unjudged(report(textf("%s --from @1995s" GATE, path)), "were lost");
    assert_int_equal(report(textf("%s --from @2001s" GATE, path)).status, 0);
    assert_int_equal(report(textf("%s --fail-if 'heap.used > 2GiB'", path)).status, 0);
    assert_int_equal(report(textf("%s --fail-if 'summary.heap_peak > 2GiB'", path)).status, 0);
}

/* They fill a frame, and the long pause comes after them. */
static void add_too_many(struct frame *frame)
{
    for (int i = 0; i < FRAME_MAX_EVENTS; i++) {
        const struct event pause = event_make(EVENT_PAUSE, "Young", 100 + i * 0.1, 0.001);
        frame_add_event(frame, &pause);
    }
    add_long_pause(frame);
}

static void events_that_overflow_a_frame_count_as_lost(void **state)
{
    assert_unjudged(report(textf("%s" GATE, record("full.heaptop", add_too_many))), "--interval");
}

static void events_that_overflow_the_timeline_count_as_lost(void **state)
{
    struct timeline *timeline = timeline_new(collectors_totals);
    struct frame *frame = frame_new();
    struct frame *part = frame_new();
    for (int i = 0; i < 2 * FRAME_MAX_EVENTS; i++) {
        const struct event mark = event_make(EVENT_MARK, "step", i, 0);
        part->event_count = 0;
        frame_add_event(part, &mark);
        timeline_take(timeline, 0, part);
    }
    timeline_deliver(timeline, frame, true);
    const struct event *gap = &frame->events[0];
    assert_int_equal(gap->kind, EVENT_GAP);
    assert_same(gap->start, 0);
    assert_same(event_end(gap) + 1, frame->events[1].start);
    assert_same(frame->events[frame->event_count - 1].start, 2 * FRAME_MAX_EVENTS - 1);
    frame_free(part);
    frame_free(frame);
    timeline_free(timeline);
}

int main(void)
{
    isolation_enter();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pipe_that_cannot_be_held_fails_and_is_not_blamed),
        cmocka_unit_test(frames_that_are_lost_from_the_span_are_not_judged),
        cmocka_unit_test(lost_events_stop_only_the_conditions_that_need_them),
        cmocka_unit_test(events_that_overflow_a_frame_count_as_lost),
        cmocka_unit_test(events_that_overflow_the_timeline_count_as_lost),
    };
    return run_tests_in(tests);
}
