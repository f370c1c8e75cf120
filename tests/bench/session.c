/*
 * A screenful of queries after opening and seeking, in 24 hours of recording against 10 minutes;
 * and a live session's memory and CPU time over a week.
 */
#include "recording/writer.h"
#include "unit/session/support/story.h"

#include <malloc.h>

enum { ROUNDS = 40, COLUMNS = 200, MOVING_COUNTERS = 24, DAY_FRAMES = 864000, BUDGET = 3 };

static struct session *open_with_history(const char *path)
{
    return open_file_session(path,
                             (struct session_options){.history_bytes = SESSION_DEFAULT_HISTORY});
}

/* A real JVM's names, with the story's values and some counters that change in every frame. */
static struct frame *real_frame(void)
{
    struct session *capture =
        open_with_history(SOURCE_ROOT "/tests/data/captures/jdk17-g1.hsperf.gz");
    struct frame *frame = frame_new();
    frame_copy(frame, session_frame(capture));
    session_close(capture);
    return frame;
}

static const struct frame *moved_to(struct frame *frame, size_t index)
{
    story_frame(index, frame);
    uint64_t seed = index + 1;
    for (size_t i = 0, moved = 0; i < frame->counters.count && moved < MOVING_COUNTERS; i++) {
        struct scalar *counter = &frame->counters.items[i];
        if (counter->is_integer) {
            scalar_set_integer(counter, counter->integer + (int64_t)random_below(&seed, 1000));
            moved++;
        }
    }
    return frame;
}

static const char *record(struct frame *frame, size_t count)
{
    struct error err = {0};
    const struct writer_options options = {.path = scratch_path(textf("%zu.rec", count))};
    struct writer *writer = writer_open(&options, &err);
    assert_ok(writer != NULL, &err);
    for (size_t i = 0; i < count; i++) {
        assert_ok(writer_add(writer, moved_to(frame, i), &err), &err);
    }
    assert_ok(writer_close(writer, NULL, &err), &err);
    return options.path;
}

static void ask_screenful(struct session *session)
{
    static const char *const sources[] = {"heap.used", "heap.used / heap.max", "rate(alloc.total)",
                                          "avg(heap.used, 30s)"};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        session_value(session, expression_of(sources[i]));
        session_series(session, expression_of(sources[i]), 0, COLUMNS);
    }
    struct overview_column overview[COLUMNS];
    session_overview(session, overview, COLUMNS);
    session_lane(session, EVENT_PAUSE, 0, COLUMNS);
    session_mutator_utilisation(session, 0, 1);
    session_events(session, ALL_EVENTS, session_status(session).position - 60, INFINITY);
}

static double heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

struct seek_cost {
    double opening; /* CPU seconds to open, seek and answer */
    double seeking; /* and to do the last two again */
    double bytes;
};

static void seek_and_ask(struct session *session, size_t index)
{
    session_seek(session, story_time(index));
    ask_screenful(session);
    assert_same(frame_number(session_frame(session), "heap.used"), story_heap(index));
}

static void open_and_seek(const char *path, size_t count, uint64_t *seed, struct seek_cost *cost)
{
    const double bytes = heap_bytes();
    const double began = clock_process_cpu();
    struct session *session = open_with_history(path);
    seek_and_ask(session, random_below(seed, count));
    const double opened = clock_process_cpu();
    seek_and_ask(session, random_below(seed, count));
    cost->opening += (opened - began) / ROUNDS;
    cost->seeking += (clock_process_cpu() - opened) / ROUNDS;
    cost->bytes = fmax(cost->bytes, heap_bytes() - bytes);
    session_close(session);
}

static void compare(const char *what, double summary, double day, enum unit unit)
{
    printf("%-24s 10 minutes %9s, 24 hours %9s: %.2f times\n", what,
           unit_format(summary, unit).text, unit_format(day, unit).text, day / summary);
    require(day <= BUDGET * summary);
}

static void zoom_out(const char *path)
{
    struct session *session = open_with_history(path);
    struct error err = {0};
    assert_ok(session_start(session, &err), &err);
    session_go_to_now(session);
    session_set_span(session, story_time(DAY_FRAMES) * 1.01);
    double longest = 0;
    const double began = clock_process_cpu();
    do {
        const double before = clock_process_cpu();
        session_update(session, 0);
        ask_screenful(session);
        longest = fmax(longest, clock_process_cpu() - before);
        assert_same(session_series(session, expression_of("heap.used"), 0, COLUMNS).max,
                    STORY_SPIKE);
    } while (session_timeout(session, 0) == 0);
    printf("zoomed out to 24 hours: longest draw %.0f ms, all exact after %.1f s\n", longest * 1e3,
           clock_process_cpu() - began);
    session_close(session);
}

static void measure_seeking(void **state)
{
    struct frame *frame = real_frame();
    const size_t counts[] = {DAY_FRAMES / 144, DAY_FRAMES};
    const char *paths[] = {record(frame, counts[0]), record(frame, counts[1])};
    struct seek_cost costs[2] = {{0}};
    uint64_t seed = 1;
    for (size_t i = 0; i < 2 * ROUNDS; i++) {
        open_and_seek(paths[i % 2], counts[i % 2], &seed, &costs[i % 2]);
    }
    compare("open, seek and answer", costs[0].opening, costs[1].opening, UNIT_SECONDS);
    compare("seek and answer", costs[0].seeking, costs[1].seeking, UNIT_SECONDS);
    compare("memory", costs[0].bytes, costs[1].bytes, UNIT_BYTES);
    zoom_out(paths[1]);
    frame_free(frame);
}

/* The first hour is at 10 Hz with a draw for each frame; the rest goes by at a frame in 2 s. */
static void measure_week(void **state)
{
    enum { HOUR_FRAMES = DAY_FRAMES / 24, STRIDE = 20, FRAMES_PER_DRAW = 50 };
    struct frame *frame = real_frame();
    const double bytes = heap_bytes();
    struct session *session = session_open_fed(&(struct session_options){0});
    const double began = clock_process_cpu();
    for (size_t i = 0; i < HOUR_FRAMES; i++) {
        session_feed(session, moved_to(frame, i));
        ask_screenful(session);
    }
    printf("live: %.0f us a frame, %s after an hour\n",
           (clock_process_cpu() - began) / HOUR_FRAMES * 1e6,
           unit_format(heap_bytes() - bytes, UNIT_BYTES).text);
    double first_day = 0;
    for (size_t i = HOUR_FRAMES; i <= 7 * DAY_FRAMES; i += STRIDE) {
        session_feed(session, moved_to(frame, i));
        if (i % (STRIDE * FRAMES_PER_DRAW) == 0) {
            ask_screenful(session);
        }
        first_day = i == DAY_FRAMES ? heap_bytes() - bytes : first_day;
    }
    const double week = heap_bytes() - bytes;
    printf("live: %s after a day, %s after a week\n", unit_format(first_day, UNIT_BYTES).text,
           unit_format(week, UNIT_BYTES).text);
    require(week < 1.05 * first_day);
    session_close(session);
    frame_free(frame);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(measure_seeking),
                                       cmocka_unit_test(measure_week)};
    return run_tests_in(tests);
}
