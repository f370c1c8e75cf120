/* The event list, the list of collections and the pause statistics. */
#include "ui/widgets/waits/event_style.h"
#include "ui/widgets/waits/recent_collections.h"
#include "unit/ui/support/panels.h"

static struct stage *open_with_events(const char *keys)
{
    struct stage *stage = stage_open_panel(keys);
    for (int second = 0; second <= 20; second++) {
        if (second == 6) {
            add_event(stage->frame, EVENT_PAUSE, "Full", 4.5, 0.132);
        } else if (second == 10) {
            add_event(stage->frame, EVENT_SAFEPOINT, "ThreadDump", 9.5, 0.0002);
            add_event(stage->frame, EVENT_PHASE, "Concurrent marking", 9, 0.4);
            add_event(stage->frame, EVENT_SAFEPOINT, "ThreadDump", 9.6, 0);
            add_event(stage->frame, EVENT_MARK, "deploy", 9.75, 0);
        }
        stage_feed(stage, second);
    }
    stage_draw(stage, 100, 24);
    return stage;
}

static void test_events_are_listed_newest_or_longest_first(void **state)
{
    struct stage *stage = open_with_events("type: events");
    const char *text = stage_text(stage, 100, 24);
    assert_in_order(text, "deploy ThreadDump Full");
    assert_string_equal(line_from(text, "12:00:04.5"), "12:00:04.5 132 ms pause Full");
    assert_lacks(text, "marking");
    stage_act(stage, ACTION_SORT);
    assert_in_order(stage_text(stage, 100, 24), "Full ThreadDump deploy");
    text_copy(screen_filter(stage->screen), WIDGET_FILTER_SIZE, "safepoint");
    assert_lacks(stage_text(stage, 100, 24), "Full");
    stage_close(stage);
}

static void test_a_mark_is_never_too_short(void **state)
{
    struct stage *stage = open_with_events("type: events, min_duration: 1ms");
    assert_in_order(stage_text(stage, 100, 24), "deploy Full");
    assert_lacks(stage_text(stage, 100, 24), "ThreadDump");
    stage_close(stage);
}

static void test_enter_goes_to_where_the_event_is_known(void **state)
{
    struct stage *stage = open_with_events("type: events");
    stage_click(stage, "Full");
    add_event(stage->frame, EVENT_PAUSE, "Young", 20.5, 0.001);
    stage_feed(stage, 21);
    stage_draw(stage, 100, 24);
    assert_contains(selected_text(stage), "Full");

    const struct widget_outcome outcome = stage_act(stage, ACTION_SELECT);
    assert_int_equal(outcome.kind, OUTCOME_SEEK);
    assert_same(outcome.time, 6);
    assert_lacks(stage_text(stage, 100, 24), "ThreadDump");
    assert_contains(selected_text(stage), "Full");
    stage_close(stage);
}

static void add_cycle(struct frame *frame, double id, double start)
{
    struct event *cycle = add_event(frame, EVENT_CYCLE, "Concurrent Cycle", start, 0.5);
    cycle->cycle = id;
    cycle->heap_before = 160 * MIB;
    cycle->heap_after = 40 * MIB;
    text_copy(cycle->cause, sizeof cycle->cause, "Low free");
    add_event(frame, EVENT_PAUSE, "Init Mark", start, 0.001)->cycle = id;
    add_event(frame, EVENT_PHASE, "Concurrent marking", start + 0.01, 0.3)->cycle = id;
    add_event(frame, EVENT_PAUSE, "Final Mark", start + 0.4, 0.002)->cycle = id;
}

static void add_wait(struct frame *frame, const char *thread, double start, double duration)
{
    struct event *wait = add_event(frame, EVENT_PACING, "Pacing", start, duration);
    text_copy(wait->thread, sizeof wait->thread, thread);
}

static void test_a_cycle_shows_its_phases_its_heap_and_who_waited(void **state)
{
    struct stage *stage = stage_open_panel("type: cycles");
    stage_feed(stage, 0);
    add_cycle(stage->frame, 41, 1);
    add_wait(stage->frame, "burst", 0.99, 0.05);
    add_wait(stage->frame, "burst", 1.2, 0.1);
    add_wait(stage->frame, "logger", 1.2, 0.018);
    add_cycle(stage->frame, 42, 2);
    stage_feed(stage, 3);
    const char *text = stage_text(stage, 110, 30);
    assert_string_equal(line_from(text, "41 "),
                        "41 12:00:01.0 concurrent 500 ms 3.00 ms 168 ms 160M -> 40.0M Low free");
    assert_lacks(text, "burst");

    stage_click(stage, "41 ");
    add_cycle(stage->frame, 43, 3);
    stage_feed(stage, 4);
    text = strstr(stage_text(stage, 110, 30), "#41");
    require(text != NULL);
    assert_in_order(text, "Init marking Final burst logger");
    assert_contains(line_from(text, "burst"), "burst 150 ms");
    stage_close(stage);
}

static void test_young_pauses_inside_a_concurrent_cycle_stand_alone(void **state)
{
    for (int with_ids = 0; with_ids <= 1; with_ids++) {
        struct stage *stage = stage_open(NULL);
        stage_feed(stage, 0);
        add_cycle(stage->frame, with_ids ? 5 : NAN, 1);
        add_event(stage->frame, EVENT_PAUSE, "Young", 1.2, 0.02)->cycle = with_ids ? 6 : NAN;
        stage_feed(stage, 2);
        struct recent_collections recent = {0};
        recent_collections_update(&recent, stage->session, 10, INFINITY);
        assert_int_equal(recent.all.count, 2);
        assert_near(recent.all.items[0].paused, 0.003, 1e-9);
        assert_near(recent.all.items[1].paused, 0.02, 1e-9);
        collections_free(&recent.all);
        stage_close(stage);
    }
}

static void test_a_polled_cycle_is_not_listed_beside_its_own_parts(void **state)
{
    struct stage *stage = stage_open(NULL);
    stage_feed(stage, 0);
    add_event(stage->frame, EVENT_PHASE, "Concurrent marking", 1, 0.4)->cycle = 5;
    add_event(stage->frame, EVENT_CYCLE, "Cycle", 1.1, 0.5)->exact = false;
    add_event(stage->frame, EVENT_PAUSE, "Final Mark", 1.4, 0.002)->cycle = 5;
    stage_feed(stage, 2);
    struct recent_collections recent = {0};
    recent_collections_update(&recent, stage->session, 10, INFINITY);
    assert_int_equal(recent.all.count, 1);
    assert_true(recent.all.items[0].finished);
    collections_free(&recent.all);
    stage_close(stage);
}

static void test_a_minor_collection_gets_no_part_of_the_old_one_around_it(void **state)
{
    struct stage *stage = stage_open(NULL);
    stage_feed(stage, 0);
    add_event(stage->frame, EVENT_CYCLE, "Major Collection", 1, 3)->generation = GENERATION_OLD;
    struct event *minor = add_event(stage->frame, EVENT_CYCLE, "Minor Collection", 2, 1);
    minor->generation = GENERATION_YOUNG;
    minor->cycle = 6;
    add_event(stage->frame, EVENT_PAUSE, "Mark End", 2.5, 0.002)->generation = GENERATION_OLD;
    stage_feed(stage, 5);
    struct recent_collections recent = {0};
    recent_collections_update(&recent, stage->session, 10, INFINITY);
    assert_int_equal(recent.all.count, 2);
    assert_near(recent.all.items[0].paused, 0.002, 1e-9);
    assert_int_equal(recent.all.items[1].generation, GENERATION_YOUNG);
    collections_free(&recent.all);
    stage_close(stage);
}

static void test_no_collection_is_listed_with_only_some_of_its_parts(void **state)
{
    struct stage *stage = stage_open(NULL);
    stage_feed(stage, 0);
    for (int id = 1; id <= 200; id++) {
        add_cycle(stage->frame, id, id);
        add_wait(stage->frame, "burst", id + 0.2, 0.01);
        stage_feed(stage, id + 0.9);
    }
    for (size_t wanted = 1; wanted < 40; wanted++) {
        struct recent_collections recent = {0};
        recent_collections_update(&recent, stage->session, wanted, INFINITY);
        require(recent.all.count - recent.first >= wanted && recent.all.count < 200);
        assert_near(recent.all.items[recent.first].paused, 0.003, 1e-9);
        assert_near(recent.all.items[recent.first].waited, 0.01, 1e-9);
        collections_free(&recent.all);
    }
    stage_close(stage);
}

static void test_a_filter_finds_an_old_collection(void **state)
{
    struct stage *stage = stage_open_panel("type: cycles");
    stage_feed(stage, 0);
    add_event(stage->frame, EVENT_PAUSE, "Full", 0.5, 0.25)->cycle = 0;
    for (int id = 1; id <= 200; id++) {
        add_cycle(stage->frame, id, id);
        stage_feed(stage, id + 0.9);
    }
    assert_lacks(stage_text(stage, 100, 12), "full");
    text_copy(screen_filter(stage->screen), WIDGET_FILTER_SIZE, "FULL");
    assert_string_equal(line_from(stage_text(stage, 100, 12), "full"), "full 250 ms !250 ms");
    stage_close(stage);
}

static void test_pause_statistics(void **state)
{
    struct stage *stage = stage_open_panel("type: pauses, window: 20s");
    frame_set(stage->frame, "gc.pause.count", 9);
    stage_feed(stage, 0);
    assert_contains(stage_text(stage, 100, 24), "9 since the start");
    for (int i = 1; i <= 200; i++) {
        add_event(stage->frame, EVENT_PAUSE, "Young", i / 10.0 - 0.06, i == 100 ? 0.05 : 0.001);
        stage_feed(stage, i / 10.0);
    }
    const char *text = stage_text(stage, 100, 24);
    assert_contains(line_from(text, "max"), "max 50.0 ms");
    assert_contains(line_from(text, "p50"), "p50 1.0");
    assert_contains(line_from(text, "count"), "count 200");
    assert_contains(line_from(text, "stopped"), "stopped 1.2");
    assert_contains(line_from(text, "Least"), "10ms 0% 100ms 50% 1s 94%");
    assert_contains(text, "·▁");
    stage_close(stage);
}

static struct stage *open_with_routine(const char *keys)
{
    struct stage *stage = stage_open_panel(keys);
    for (int second = 0; second <= 40; second++) {
        struct event *pause = add_event(stage->frame, EVENT_PAUSE, "Young", second - 0.5,
                                        second == 5    ? 0.6
                                        : second == 20 ? 0.009
                                                       : 0.002);
        event_set_cause(pause, "G1 Evacuation Pause");
        if (second == 10) {
            event_add_detail(pause, DETAIL_EVACUATION_FAILED);
        }
        stage_feed(stage, second);
    }
    stage_draw(stage, 80, 24);
    return stage;
}

static void test_routine_events_fold_and_what_is_unusual_comes_first(void **state)
{
    struct stage *stage = open_with_routine("type: events");
    const char *text = stage_text(stage, 80, 24);
    assert_string_equal(line_from(text, "9.00 ms"),
                        "9.00 ms ▶ pause Young (39) G1 Evacuation Pause");
    assert_in_order(text, "(39) Failure, !!600");
    assert_contains(stage_text(stage, 50, 24), "Young  Evacuation Fai");

    stage_act(stage, ACTION_DOWN);
    assert_int_equal(stage_act(stage, ACTION_SELECT).kind, OUTCOME_OPENED);
    assert_contains(stage_text(stage, 80, 24), "12:00:38.5");
    stage_act(stage, ACTION_DOWN);
    stage_act(stage, ACTION_CANCEL);
    assert_lacks(stage_text(stage, 80, 24), "12:00:38.5");
    assert_contains(selected_text(stage), "(39)");
    stage_close(stage);
}

static void test_routine_collections_fold(void **state)
{
    struct stage *stage = open_with_routine("type: cycles");
    assert_in_order(stage_text(stage, 100, 14), "(39) Failure, !!600");
    stage_close(stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_routine_events_fold_and_what_is_unusual_comes_first),
        cmocka_unit_test(test_routine_collections_fold),
        cmocka_unit_test(test_events_are_listed_newest_or_longest_first),
        cmocka_unit_test(test_a_mark_is_never_too_short),
        cmocka_unit_test(test_enter_goes_to_where_the_event_is_known),
        cmocka_unit_test(test_a_cycle_shows_its_phases_its_heap_and_who_waited),
        cmocka_unit_test(test_young_pauses_inside_a_concurrent_cycle_stand_alone),
        cmocka_unit_test(test_a_polled_cycle_is_not_listed_beside_its_own_parts),
        cmocka_unit_test(test_a_minor_collection_gets_no_part_of_the_old_one_around_it),
        cmocka_unit_test(test_no_collection_is_listed_with_only_some_of_its_parts),
        cmocka_unit_test(test_a_filter_finds_an_old_collection),
        cmocka_unit_test(test_pause_statistics),
    };
    return run_tests_in(tests);
}
