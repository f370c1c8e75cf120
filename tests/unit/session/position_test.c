#include "support/story.h"

#include <time.h>

enum { FRAMES = 4000 };

static void assert_at(struct session *session, size_t index)
{
    assert_same(session_frame(session)->uptime, story_time(index));
}

static void test_play_keeps_to_the_clock_at_any_speed(void **state)
{
    struct session *session = story_open(state, FRAMES);
    session_seek(session, story_time(100));
    assert_false(session_update(session, 1));
    session_set_paused(session, false);
    session_update(session, 50);
    assert_near(session_timeout(session, 50), 0.1, 1e-6);
    require(session_update(session, 51.05));
    assert_at(session, 110);
    session_change_speed(session, 99);
    assert_same(session_status(session).speed, 100);
    session_update(session, 52.05);
    assert_at(session, 1110);
    session_change_speed(session, -99);
    session_update(session, 53.05);
    assert_at(session, 1111);

    session_set_speed(session, 1000);
    session_update(session, 60);
    assert_at(session, FRAMES - 1);
    const struct session_status status = session_status(session);
    assert_same(status.following, status.growing);
    assert_same(status.paused, !status.growing);
    session_close(session);
}

static void test_a_finished_file_plays_again_from_its_start(void **state)
{
    struct session *session = story_open(&(void *){&story_recorded}, FRAMES);
    session_set_paused(session, false);
    assert_at(session, 0);
    session_step(session, -1);
    assert_at(session, 0);
    session_close(session);
}

static void test_frames_go_on_coming_while_paused(void **state)
{
    struct session *session =
        session_open_fed(&(struct session_options){.history_bytes = 16 << 10});
    story_feed(session, 0, 50);
    session_step(session, -10);
    story_feed(session, 50, 10000);
    require(session_status(session).start > story_time(39));
    assert_at(session, 39);
    assert_same(session_value(session, expression_of("max(heap.used, 1s)")).number, story_heap(39));
    assert_same(session_events(session, ALL_EVENTS, -INFINITY, INFINITY).count, 5);
    session_go_to_now(session);
    story_feed(session, 10000, 10001);
    assert_at(session, 10000);
    session_close(session);
}

static void test_going_from_event_to_event(void **state)
{
    struct session *session = story_open(state, FRAMES);
    struct event event;
    session_seek(session, 0);
    assert_false(session_go_to_event(session, -1, ALL_EVENTS, NULL, &event));
    assert_false(session_go_to_event(session, 1, EVENT_BIT(EVENT_STALL), NULL, &event));
    assert_at(session, 0);
    size_t at = 0;
    for (int i = 0; i < 140; i++) {
        const int direction = i < 80 ? 1 : -1;
        at += (size_t)(direction * STORY_PAUSE_EVERY);
        require(session_go_to_event(session, direction, ALL_EVENTS, NULL, &event));
        assert_at(session, at);
        assert_same(event.cycle, at);
    }
    require(session_go_to_worst(session, &event));
    assert_at(session, STORY_LONG_PAUSE_AT);
    assert_same(event.duration, STORY_LONG_PAUSE);
    session_close(session);
}

static void assert_overview(struct session *session)
{
    struct overview_column columns[100];
    session_overview(session, columns, COUNT_OF(columns));
    const double width = columns[1].start - columns[0].start;
    const size_t spike = (size_t)((story_time(STORY_SPIKE_AT) - STORY_START) / width);
    const size_t pause = (size_t)((story_pause_start(STORY_LONG_PAUSE_AT) - STORY_START) / width);
    assert_same(columns[spike].heap_used, STORY_SPIKE);
    require(columns[99].heap_used < STORY_SPIKE);
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        require(columns[i].has_frames);
        assert_same(columns[i].longest_wait == STORY_LONG_PAUSE, i == pause);
    }
    session_close(session);
}

static void test_the_overview_shows_the_worst_moments(void **state)
{
    assert_overview(story_open(state, FRAMES));
    assert_overview(story_open(state, 2500));
}

static void test_times_as_users_type_them(void **state)
{
    /* The story begins at 12:00:10 UTC. */
    static const struct {
        const char *text;
        double time;
    } cases[] = {
        {"0", 10},      {"1m30s", 100},  {"-30s", 170},  {"+1m", 260},          {"start", 10},
        {"end", 409.9}, {"100%", 409.9}, {"13:02", 120}, {"13:02:31.5", 151.5}, {"13:00", 0},
    };
    static const char *const refused[] = {"", "-", "soon", "15:00", "13:61", "13:", "120%", "5"};
    setenv("TZ", "CET-1", 1);
    tzset();
    struct session *session = story_open(state, FRAMES);
    session_seek(session, 200);
    struct error err = {0};
    double time = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(session_parse_time(session, cases[i].text, &time, &err), &err);
        assert_near(time, cases[i].time, 1e-3);
    }
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        assert_false(session_parse_time(session, refused[i], &time, &err));
        assert_contains(err.cause, refused[i]);
    }
    session_close(session);
}

static void test_zoom_runs_from_seconds_to_days(void **state)
{
    struct session *session = story_open(state, 10);
    session_set_span(session, 45);
    session_zoom(session, 1);
    assert_same(session_status(session).span, 60);
    session_zoom(session, 99);
    assert_same(session_status(session).span, 7 * 86400);
    session_zoom(session, -99);
    assert_same(session_status(session).span, 2);
    session_close(session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        live_and_recorded(test_play_keeps_to_the_clock_at_any_speed),
        cmocka_unit_test(test_a_finished_file_plays_again_from_its_start),
        cmocka_unit_test(test_frames_go_on_coming_while_paused),
        live_and_recorded(test_going_from_event_to_event),
        live_and_recorded(test_the_overview_shows_the_worst_moments),
        live_and_recorded(test_times_as_users_type_them),
        live_and_recorded(test_zoom_runs_from_seconds_to_days),
    };
    return run_tests_in(tests);
}
