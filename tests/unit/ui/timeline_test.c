#include "frame/harm.h"
#include "unit/ui/support/panels.h"

static struct stage *open_timeline(void)
{
    struct stage *stage = stage_open_panel("type: timeline, height: fit");
    frame_set(stage->frame, "gc.pause.time", 0);
    stage_feed(stage, 0);
    return stage;
}

static void test_a_pause_of_20_microseconds_is_visible(void **state)
{
    struct stage *stage = open_timeline();
    add_event(stage->frame, EVENT_PAUSE, "Mark Start", 10, 20e-6);
    add_event(stage->frame, EVENT_PAUSE, "Full", 40, 0.9);
    stage_feed(stage, 60);
    const char *lane = line_from(stage_text(stage, 120, 24), "GC pause");
    assert_in_order(lane, "·▁· ·! max !!900");
    stage_close(stage);
}

static struct cell lane_cell(struct stage *stage, double time)
{
    const struct rect label = find_on_canvas(&stage->canvas, "GC pause");
    return *canvas_cell(&stage->canvas, label.x + 10 + (int)(time * 1.5) - 1, label.y);
}

static void test_colour_and_height_follow_harm(void **state)
{
    struct stage *stage = open_timeline();
    for (int tenth = 1; tenth < 200; tenth++) {
        add_event(stage->frame, EVENT_PAUSE, "Young", tenth / 10.0, 0.001);
        add_event(stage->frame, EVENT_PAUSE, "Young", 40 + tenth / 10.0, 0.04);
    }
    add_event(stage->frame, EVENT_PAUSE, "Full", 29.5, 1.5);
    stage_feed(stage, 60);
    stage->canvas.colorless = false;
    const char *text = stage_text(stage, 120, 24);
    assert_int_equal(lane_cell(stage, 10).glyph, U'▁');
    assert_int_equal(lane_cell(stage, 10).pen.ink, ROLE_PAUSE);
    assert_int_equal(lane_cell(stage, 30.5).glyph, U'▇');
    assert_int_equal(lane_cell(stage, 30.5).pen.ink, ROLE_CRITICAL);
    assert_int_equal(lane_cell(stage, 50).pen.ink, ROLE_CRITICAL);
    assert_contains(line_from(text, "young"), "▒▒▒▒▒▒");
    assert_contains(line_from(text, "young"), "/s");
    assert_contains(text, "■ young");
    stage_close(stage);
}

static void test_one_thread_at_a_lock_is_no_harm_but_a_queue_is(void **state)
{
    struct event waits = event_make(EVENT_LOCK, "Lock", 0, 1.1);
    waits.span = 1.1;
    assert_int_equal(harm_of_event(&waits), HARM_NONE);
    waits.duration = 2 * waits.span;
    assert_int_equal(harm_of_event(&waits), HARM_NOTABLE);
    waits.duration = 3 * waits.span;
    assert_int_equal(harm_of_event(&waits), HARM_SEVERE);
}

static void test_the_worst_lane_is_the_last_to_give_way(void **state)
{
    struct stage *stage = stage_open_panel("type: timeline, height: 4");
    stage_feed(stage, 0);
    add_event(stage->frame, EVENT_PAUSE, "Young", 10, 0.032);
    add_event(stage->frame, EVENT_STALL, "Allocation Stall", 12, 0.001);
    add_event(stage->frame, EVENT_SAFEPOINT, "HeapDumper", 20, 1.06);
    stage_feed(stage, 30);
    assert_contains(line_from(stage_text(stage, 80, 24), "safepoint"), "!!1.06 s");
    stage_close(stage);
}

static void test_lanes_appear_with_their_first_event(void **state)
{
    struct stage *stage = open_timeline();
    assert_lacks(stage_text(stage, 120, 24), "pacing");
    add_event(stage->frame, EVENT_PACING, "Pacing", 10, 0.1)->span = 4;
    add_event(stage->frame, EVENT_PACING, "Pacing", 20, 0.068)->span = 1;
    add_event(stage->frame, EVENT_STALL, "Allocation Stall", 22, 0.2)->exact = false;
    add_event(stage->frame, EVENT_SAFEPOINT, "ThreadDump", 30, 0.021)->to_safepoint = 0.003;
    add_event(stage->frame, EVENT_THROTTLE, "Throttled", 31, 0.5)->span = 1;
    add_event(stage->frame, EVENT_MARK, "deploy", 35, 0);
    add_event(stage->frame, EVENT_GAP, "Gap", 40, 5);
    stage_feed(stage, 50);
    const char *text = stage_text(stage, 120, 24);
    assert_contains(line_from(text, "pacing"), "sum 168 ms");
    assert_contains(line_from(text, "stalls"), "sum ~200 ms");
    assert_contains(line_from(text, "safepoint"), "max 21.0 ms");
    assert_contains(line_from(text, "to stop"), "max 3.00 ms");
    assert_contains(line_from(text, "throttled"), "sum !500 ms");
    assert_contains(line_from(text, "marks"), "◆deploy");
    assert_contains(line_from(text, "GC pause"), "/////");
    assert_contains(text, "polled");
    stage_close(stage);
}

static void test_young_and_old_cycles_are_apart(void **state)
{
    struct stage *stage = open_timeline();
    struct event *event = add_event(stage->frame, EVENT_CYCLE, "Major", 10, 30);
    event->generation = GENERATION_OLD;
    event->cycle = 7;
    text_copy(event->cause, sizeof event->cause, "Proactive");
    add_event(stage->frame, EVENT_PHASE, "Concurrent Mark", 10, 20)->generation = GENERATION_OLD;
    event = add_event(stage->frame, EVENT_PAUSE, "Young", 20, 0.002);
    event->generation = GENERATION_YOUNG;
    event->cycle = 8;
    stage_feed(stage, 50);
    const char *text = stage_text(stage, 120, 24);
    assert_in_order(text, "young ·│· old MMMMCCCC");
    assert_lacks(line_from(text, "young"), "M");
    stage_close(stage);
}

static void test_the_phase_under_way_shows_before_its_event(void **state)
{
    struct stage *stage = open_timeline();
    for (int second = 1; second <= 9; second++) {
        frame_set_text(stage->frame, "gc.phase", second < 5 ? "idle" : "evacuate");
        stage_feed(stage, second);
    }
    assert_contains(line_from(stage_text(stage, 120, 24), "phase"), "EEEE now evacuate");
    stage_close(stage);
}

static void test_without_events_the_lanes_come_from_polling(void **state)
{
    struct stage *stage = open_timeline();
    for (int step = 1; step <= 200; step++) {
        frame_set(stage->frame, "pacing.time", fmin(fmax(step - 50, 0), 100) * 0.02);
        frame_set_text(stage->frame, "gc.phase", step > 50 && step < 100 ? "mark" : "idle");
        stage_feed(stage, step / 10.0);
    }
    const char *text = stage_text(stage, 120, 24);
    assert_contains(line_from(text, "phase~"), "MMMMMM");
    const char *sum = strstr(line_from(text, "pacing~"), "sum !~");
    require(sum != NULL);
    assert_near(strtod(sum + strlen("sum !~"), NULL), 2, 0.1);
    assert_contains(line_from(text, "GC pause"), "none");
    stage_close(stage);
}

static void test_a_lane_whose_events_have_stopped_falls_back_on_its_counter(void **state)
{
    struct stage *stage = open_timeline();
    add_event(stage->frame, EVENT_PACING, "Pacing", 0.5, 0.1);
    stage_feed(stage, 1);
    assert_contains(line_from(stage_text(stage, 120, 24), "pacing"), "sum 100 ms");
    for (int second = 2; second <= 100; second++) {
        frame_set(stage->frame, "pacing.time", second * 0.1);
        stage_feed(stage, second);
    }
    assert_contains(line_from(stage_text(stage, 120, 24), "pacing"), "sum !~");
    stage_close(stage);
}

static void test_drawing_frame_by_frame_equals_drawing_afresh(void **state)
{
    static const char *const names[] = {"Concurrent marking", "Concurrent evacuation", "Other"};
    struct stage *stage = open_timeline();
    uint64_t seed = 3;
    for (int step = 1; step <= 400; step++) {
        const double now = step / 4.0;
        const double length = (double)random_below(&seed, step % 20 == 0 ? 9000 : 300) / 1000;
        add_event(stage->frame, step % 3 == 0 ? EVENT_CYCLE : EVENT_PHASE,
                  names[random_below(&seed, 3)], now - length - 0.3, length)
            ->cycle = step;
        stage_feed(stage, now);
        stage_draw(stage, 100, 12);
        if (step % 37 == 0) {
            const char *kept_up = text_of_canvas(&stage->canvas);
            screen_forget_views(stage->screen);
            assert_string_equal(kept_up, stage_text(stage, 100, 12));
        }
    }
    stage_close(stage);
}

static void test_a_click_goes_to_that_time(void **state)
{
    struct stage *stage = open_timeline();
    add_event(stage->frame, EVENT_MARK, "deploy", 35, 0);
    stage_feed(stage, 50);
    stage_draw(stage, 120, 24);
    const struct widget_outcome outcome = stage_click(stage, "◆");
    assert_int_equal(outcome.kind, OUTCOME_SEEK);
    assert_near(outcome.time, 35, 1);
    stage_close(stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_pause_of_20_microseconds_is_visible),
        cmocka_unit_test(test_colour_and_height_follow_harm),
        cmocka_unit_test(test_one_thread_at_a_lock_is_no_harm_but_a_queue_is),
        cmocka_unit_test(test_the_worst_lane_is_the_last_to_give_way),
        cmocka_unit_test(test_lanes_appear_with_their_first_event),
        cmocka_unit_test(test_young_and_old_cycles_are_apart),
        cmocka_unit_test(test_the_phase_under_way_shows_before_its_event),
        cmocka_unit_test(test_without_events_the_lanes_come_from_polling),
        cmocka_unit_test(test_a_lane_whose_events_have_stopped_falls_back_on_its_counter),
        cmocka_unit_test(test_drawing_frame_by_frame_equals_drawing_afresh),
        cmocka_unit_test(test_a_click_goes_to_that_time),
    };
    return run_tests_in(tests);
}
