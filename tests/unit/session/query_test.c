#include "support/story.h"

enum { FRAMES = 5000, COLUMNS = 80 };

static double story_rate(size_t index)
{
    return index == 0 ? NAN : story_allocated(index) - story_allocated(index - 1);
}

/* Every column against the frames up to `last` that fall in it. */
static void assert_series(struct samples samples, double (*truth)(size_t), size_t last)
{
    assert_false(samples.rough);
    size_t index = 0;
    for (size_t i = 0; i < samples.axis.count; i++) {
        const double start = axis_column_start(samples.axis, i);
        const double end = axis_column_start(samples.axis, i + 1);
        struct bucket expected = {.min = NAN, .max = NAN, .mean = 0};
        double count = 0;
        for (; index <= last && story_time(index) < end; index++) {
            if (story_time(index) >= start && !isnan(truth(index))) {
                expected.min = fmin(expected.min, truth(index));
                expected.max = fmax(expected.max, truth(index));
                expected.mean += truth(index);
                count++;
            }
        }
        const double held = index > 0 ? truth(index - 1) : NAN;
        if (count == 0 && isnan(held)) {
            assert_absent(samples.columns[i].mean);
            continue;
        }
        assert_same(samples.columns[i].min, count > 0 ? expected.min : held);
        assert_same(samples.columns[i].max, count > 0 ? expected.max : held);
        assert_near(samples.columns[i].mean, count > 0 ? expected.mean / count : held, 1e-3);
    }
}

static void assert_pauses(struct session *session, size_t last)
{
    const struct session_status status = session_status(session);
    const double from = status.position - status.span;
    const struct axis axis = session_axis(session, 0, COLUMNS);
    const struct lane_column *lane = session_lane(session, EVENT_PAUSE, 0, COLUMNS);
    const struct pause_stats stats = *session_pauses(session, 0);
    const struct event_list list = session_events(session, ALL_EVENTS, from, status.position);
    uint32_t counts[COLUMNS] = {0};
    size_t listed = 0;
    size_t count = 0;
    double total = 0;
    for (size_t i = STORY_PAUSE_EVERY; i <= last; i += STORY_PAUSE_EVERY) {
        if (story_pause_start(i) + story_pause(i) >= from) {
            require(listed < list.count);
            assert_same(session_event(session, listed++).cycle, i);
        }
        if (story_pause_start(i) >= from) {
            count++;
            total += story_pause(i);
        }
        if (story_pause_start(i) >= axis.start) {
            counts[(size_t)axis_column(axis, story_pause_start(i))]++;
        }
    }
    require(list.complete);
    assert_same(list.count, listed);
    assert_same(stats.durations.count, count);
    assert_near(stats.durations.total, total, 1e-9);
    for (size_t i = 0; i < COLUMNS; i++) {
        assert_same(lane[i].count, counts[i]);
    }
}

/* The change since the frame before, which only a window can give. */
#define STEP_OF_ALLOCATION "delta(alloc.total, 1ms)"

static void test_answers_do_not_depend_on_the_way_there(void **state)
{
    struct session *session = story_open(state, FRAMES);
    uint64_t seed = 7;
    size_t at = FRAMES - 1;
    for (int move = 0; move < 150; move++) {
        const size_t kind = random_below(&seed, 8);
        if (kind == 0) {
            session_set_span(session, (double[]){2, 7, 60, 300}[random_below(&seed, 4)]);
        } else if (kind == 1) {
            at = random_below(&seed, FRAMES);
            session_seek(session, story_time(at) + (at < FRAMES - 1 ? 0.07 : 0));
        } else {
            const int frames = kind < 4 ? -(int)random_below(&seed, 9) : (int)(kind * kind) - 15;
            at = (size_t)fmax(0, fmin(FRAMES - 1, (double)at + frames));
            session_step(session, frames);
        }
        assert_same(frame_number(session_frame(session), "alloc.total"), story_allocated(at));
        if (random_below(&seed, 4) > 0) {
            assert_series(session_series(session, expression_of("heap.used"), 0, COLUMNS),
                          story_heap, at);
        }
        if (random_below(&seed, 4) > 0) {
            assert_series(session_series(session, expression_of(STEP_OF_ALLOCATION), 0, COLUMNS),
                          story_rate, at);
            assert_pauses(session, at);
        }
    }
    session_close(session);
}

static void test_windows_are_right_straight_after_a_seek(void **state)
{
    static const char *const sources[] = {
        "rate(alloc.total)",
        "avg(heap.used, 30s)",
        "max(rate(alloc.total), 20s)",
        "percentile(heap.used, 90, 10s)",
    };
    struct session *played = story_open(state, FRAMES);
    struct session *sought = story_open(state, FRAMES);
    session_seek(played, 0);
    for (size_t at = 0; at < FRAMES; at++, session_step(played, 1)) {
        const bool compared = at % 611 == 5;
        if (compared) {
            session_seek(sought, INFINITY);
            session_seek(sought, story_time(at));
        }
        for (size_t i = 0; i < COUNT_OF(sources); i++) {
            const double live = session_value(played, expression_of(sources[i])).number;
            if (compared && !isnan(live)) {
                assert_near(session_value(sought, expression_of(sources[i])).number, live,
                            1e-9 * live);
            }
        }
    }
    /* The derivative of the story's allocation, half a second before. */
    session_seek(sought, story_time(3000));
    assert_near(session_value(sought, expression_of("rate(alloc.total, 1s)")).number,
                20000.0 * 2995, 20000.0 * 2);
    session_close(played);
    session_close(sought);
}

static void test_columns_keep_their_values_as_the_chart_scrolls(void **state)
{
    struct session *session = story_open(state, FRAMES);
    session_seek(session, story_time(1300));
    struct samples samples = session_series(session, expression_of("heap.used"), 0, 77);
    const double column = axis_column(samples.axis, story_time(STORY_SPIKE_AT));
    const double start = axis_column_start(samples.axis, (size_t)column);
    const struct bucket first = samples.columns[(size_t)column];
    assert_same(samples.max, STORY_SPIKE);
    for (int i = 0; i < 300; i++) {
        session_step(session, 1);
        samples = session_series(session, expression_of("heap.used"), 0, 77);
        const size_t now = (size_t)axis_column(samples.axis, story_time(STORY_SPIKE_AT));
        assert_same(axis_column_start(samples.axis, now), start);
        assert_same(samples.columns[now].mean, first.mean);
    }
    session_close(session);
}

static void test_a_gap_is_absent(void **state)
{
    struct session *session = session_open_fed(&(struct session_options){.interval = 0.1});
    assert_absent(session_series(session, expression_of("heap.used"), 0, 60).max);
    assert_absent(session_value(session, expression_of("rate(alloc.total)")).number);
    assert_absent(session_pauses(session, 0)->share);
    assert_same(session_lane(session, EVENT_PAUSE, 0, 60)[59].count, 0);
    story_feed(session, 0, 100);
    session_series(session, expression_of("heap.used"), 0, 60);
    story_feed(session, 300, 400);
    for (size_t columns = 60; columns <= 120; columns += 60) {
        const struct samples samples =
            session_series(session, expression_of("heap.used"), 0, columns);
        for (size_t i = 0; i < columns; i++) {
            const double start = axis_column_start(samples.axis, i);
            assert_same(isnan(samples.columns[i].max) != 0,
                        start < story_time(0) || (start >= story_time(100) && start < 40));
        }
    }
    session_close(session);
}

static void test_zooming_out_keeps_the_peaks_of_frames_that_are_gone(void **state)
{
    struct session *session =
        session_open_fed(&(struct session_options){.interval = 0.1, .history_bytes = 32 << 10});
    const struct expression *share = expression_of("heap.used / heap.max");
    session_series(session, share, 0, COLUMNS);
    story_feed(session, 0, 20000);
    require(session_status(session).start > story_time(STORY_LONG_PAUSE_AT));
    session_set_span(session, 3600);
    const struct samples heap = session_series(session, expression_of("heap.used"), 0, COLUMNS);
    require(heap.rough);
    assert_same(heap.max, STORY_SPIKE);
    assert_near(session_series(session, share, 0, COLUMNS).max, STORY_SPIKE / 1e9, 1e-6);

    const struct samples rate =
        session_series(session, expression_of("rate(alloc.total)"), 0, COLUMNS);
    assert_near(rate.columns[(size_t)axis_column(rate.axis, story_time(8000))].mean, 20000.0 * 8000,
                20000.0 * 1500);
    const struct lane_column *lane = session_lane(session, EVENT_PAUSE, 0, COLUMNS);
    double count = 0;
    double longest = 0;
    for (size_t i = 0; i < COLUMNS; i++) {
        count += lane[i].count;
        longest = fmax(longest, lane[i].longest);
    }
    assert_near(count, 20000.0 / STORY_PAUSE_EVERY, 30);
    assert_same(longest, STORY_LONG_PAUSE);
    require(session_pauses(session, 0)->from > story_time(STORY_LONG_PAUSE_AT));
    session_close(session);
}

static void test_a_wide_chart_shows_its_peak_but_not_the_future(void **state)
{
    enum { LONG = 60000 };
    struct session *session = story_open(state, LONG);
    session_set_span(session, 7200);
    assert_same(session_series(session, expression_of("heap.used"), 0, COLUMNS).max, STORY_SPIKE);
    session_seek(session, story_time(STORY_SPIKE_AT - 1));
    assert_same(session_series(session, expression_of("heap.used"), 0, COLUMNS).max, 120e6);
    session_close(session);
}

static void test_pause_statistics(void **state)
{
    struct session *session = story_open(state, FRAMES);
    session_seek(session, story_time(STORY_LONG_PAUSE_AT + 100));
    const struct pause_stats *stats = session_pauses(session, 0);
    assert_same(stats->durations.max, STORY_LONG_PAUSE);
    assert_near(stats->share, stats->durations.total / 60, 1e-3);
    assert_near(session_mutator_utilisation(session, 0, 0.1), 0, 1e-9);
    assert_near(session_mutator_utilisation(session, 0, 0.3), 0.5, 1e-9);
    assert_absent(session_mutator_utilisation(session, 0, 61));

    /* The share is of the time that was watched, not of the whole span. */
    session_seek(session, story_time(100));
    stats = session_pauses(session, 0);
    assert_near(stats->share, stats->durations.total / 10, 1e-9);
    session_close(session);
}

static void ask_everything(struct session *session, uint64_t *seed)
{
    struct overview_column overview[COLUMNS];
    struct event event;
    const size_t columns = 1 + random_below(seed, COLUMNS);
    assert_same(session_series(session, expression_of("rate(heap.used)"), 0, columns).axis.count,
                columns);
    assert_false(session_series(session, expression_of("heap.used"), 0, columns).max > STORY_SPIKE);
    session_lane(session, EVENT_PAUSE, 0, columns);
    session_overview(session, overview, columns);
    assert_false(session_pauses(session, 0)->share > 1.001);
    assert_false(session_mutator_utilisation(session, 0, 1) > 1);
    for (size_t i = session_events(session, ALL_EVENTS, -INFINITY, INFINITY).count; i-- > 0;) {
        assert_string_equal(session_event(session, i).name, "Young");
    }
    if (random_below(seed, 4) == 0) {
        session_go_to_event(session, (int)random_below(seed, 2) * 2 - 1, ALL_EVENTS, NULL, &event);
        session_zoom(session, (int)random_below(seed, 21) - 10);
    }
}

/* A file can claim any time at all. */
static void test_absurd_times_neither_hang_nor_crash(void **state)
{
    static const double times[] = {NAN,  0,    -5,   1e-300, 3,         3,
                                   86e3, 1e15, 1e30, 1e300,  -INFINITY, INFINITY};
    struct frame *frame = frame_new();
    for (uint64_t round = 1; round <= 60; round++) {
        uint64_t seed = round;
        struct session *session = session_open_fed(&(struct session_options){0});
        for (size_t i = 1; i <= 12; i++) {
            story_frame(i * STORY_PAUSE_EVERY, frame);
            frame->uptime = times[random_below(&seed, i)];
            frame->events[0].start = times[random_below(&seed, COUNT_OF(times))];
            frame->events[0].duration = times[random_below(&seed, COUNT_OF(times))];
            session_feed(session, frame);
            ask_everything(session, &seed);
            session_go_to_now(session);
        }
        session_close(session);
    }
    frame_free(frame);
}

struct tally {
    size_t added;
    double first;
    double last;
};

static void tally_add(void *state, const struct frame *frame, double time)
{
    struct tally *tally = state;
    assert_same(time, frame->uptime);
    if (tally->added++ == 0) {
        tally->first = time;
    } else {
        assert_near(time, tally->last + 0.1, 1e-9);
    }
    tally->last = time;
}

static void tally_reset(void *state)
{
    *(struct tally *)state = (struct tally){0};
}

static const struct fold_ops tally_ops = {
    .state_size = sizeof(struct tally), .add = tally_add, .reset = tally_reset};

static void test_a_fold_sees_each_frame_once(void **state)
{
    struct session *session = story_open(state, FRAMES);
    session_seek(session, story_time(1000));
    const struct tally *tally = session_fold(session, &tally_ops, "a", NULL, 10);
    assert_same(tally->first, story_time(899));
    assert_same(tally->added, 102);
    session_step(session, 3);
    tally = session_fold(session, &tally_ops, "a", NULL, 10);
    assert_same(tally->added, 105);
    tally = session_fold(session, &tally_ops, "b", NULL, 1.05);
    assert_same(tally->added, 12);
    session_step(session, -1);
    tally = session_fold(session, &tally_ops, "a", NULL, 10);
    assert_same(tally->last, story_time(1002));
    require(tally->added < 105);
    session_close(session);
}

static void test_a_screen_gets_long_answers_over_several_draws(void **state)
{
    enum { LONG = 60000 };
    struct session *session = story_open(&(void *){&story_recorded}, LONG);
    struct error err = {0};
    assert_ok(session_start(session, &err), &err);
    session_set_paused(session, true);
    session_set_span(session, 7200);
    const struct tally *tally = NULL;
    struct samples samples;
    do {
        session_update(session, 0);
        tally = session_fold(session, &tally_ops, "", NULL, 7200);
        samples = session_series(session, expression_of(STEP_OF_ALLOCATION), 0, COLUMNS);
        session_pauses(session, 0);
    } while (session_timeout(session, 0) == 0);
    assert_same(tally->added, LONG);
    assert_series(samples, story_rate, LONG - 1);
    assert_int_equal(session_pauses(session, 0)->durations.count, (LONG - 1) / STORY_PAUSE_EVERY);
    session_close(session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        live_and_recorded(test_answers_do_not_depend_on_the_way_there),
        live_and_recorded(test_windows_are_right_straight_after_a_seek),
        live_and_recorded(test_columns_keep_their_values_as_the_chart_scrolls),
        cmocka_unit_test(test_a_gap_is_absent),
        cmocka_unit_test(test_absurd_times_neither_hang_nor_crash),
        cmocka_unit_test(test_zooming_out_keeps_the_peaks_of_frames_that_are_gone),
        live_and_recorded(test_a_wide_chart_shows_its_peak_but_not_the_future),
        live_and_recorded(test_pause_statistics),
        live_and_recorded(test_a_fold_sees_each_frame_once),
        cmocka_unit_test(test_a_screen_gets_long_answers_over_several_draws),
    };
    return run_tests_in(tests);
}
