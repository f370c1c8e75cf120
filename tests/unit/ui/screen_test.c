#include "unit/ui/support/panels.h"

static const char two_panels[] = "name: pair\n"
                                 "title: Pair\n"
                                 "rows:\n"
                                 "  - {type: chart, title: Upper, value: heap.used}\n"
                                 "  - {type: value, title: Lower, value: heap.used}\n";

static struct stage *a_minute_in(void)
{
    struct stage *stage = stage_open(two_panels);
    frame_set_text(stage->frame, "process.name", "com.example.orders.OrderServiceApplication");
    frame_set_text(stage->frame, "jvm.version", "25.0.1");
    frame_set_text(stage->frame, "gc.collector", "Shenandoah");
    for (int second = 0; second <= 60; second++) {
        const struct event pause =
            event_make(EVENT_PAUSE, "Full", second - 0.5, second == 45 ? 0.232 : 0.002);
        frame_add_event(stage->frame, &pause);
        frame_set(stage->frame, "heap.used", second * MIB);
        stage_feed(stage, second);
    }
    return stage;
}

static void test_the_title_bar_names_the_target_and_its_state(void **state)
{
    struct stage *stage = a_minute_in();
    const char *text = stage_text(stage, 120, 24);
    assert_contains(text, "heaptop  4121  com.example.orders.OrderServiceApplication  JDK 25.0.1  "
                          "Shenandoah  up 60s");
    assert_contains(text, "LIVE  12:01:00");
    assert_contains(stage_text(stage, 30, 24), "4121  com.example.o…  ● LIVE");

    frame_set_text(stage->frame, "process.state", "exited");
    stage_feed(stage, 61);
    assert_contains(stage_text(stage, 120, 24), "EXITED");
    assert_lacks(stage_text(stage, 120, 24), "LIVE");
    stage_close(stage);
}

static void test_a_refresh_renews_the_numbers_and_leaves_the_plot(void **state)
{
    struct stage *stage = a_minute_in();
    const char *before = stage_text(stage, 100, 24);
    screen_refresh(stage->screen, stage->session, &stage->canvas);
    assert_string_equal(text_of_canvas(&stage->canvas), before);

    frame_set(stage->frame, "heap.used", 900 * MIB);
    stage_feed(stage, 61);
    screen_refresh(stage->screen, stage->session, &stage->canvas);
    const char *after = text_of_canvas(&stage->canvas);
    assert_contains(after, "LIVE  12:01:01");
    assert_contains(after, "heap.used 900 MiB");
    assert_contains(strstr(after, "Lower"), "900 MiB");
    assert_lacks(after, "60.0 MiB");
    assert_contains(after, "64M┤");
    assert_lacks(stage_text(stage, 100, 24), "64M┤");
    stage_close(stage);
}

static void test_the_scrub_bar_shows_the_worst_moment_and_leads_to_it(void **state)
{
    struct stage *stage = a_minute_in();
    assert_lacks(stage_text(stage, 100, 24), "worst");
    session_seek(stage->session, 10);
    const char *text = stage_text(stage, 100, 24);
    assert_contains(text, "PAUSED  12:00:10.0  NOT LIVE (-50.0 s)");
    assert_contains(text, "12:01:00  ▲ worst ~23");
    const struct rect mark = find_on_canvas(&stage->canvas, "▲");
    const struct hit hit = screen_hit(stage->screen, mark.x, mark.y);
    assert_int_equal(hit.kind, HIT_TIME);
    assert_near(hit.time, 45, 1.5);
    stage_close(stage);
}

static void test_focus_moves_and_zoom_outlasts_a_reload(void **state)
{
    struct stage *stage = a_minute_in();
    assert_contains(stage_text(stage, 80, 24), "▸ Upper");
    screen_act(stage->screen, stage->session, ACTION_NEXT_PANEL);
    assert_contains(stage_text(stage, 80, 24), "▸ Lower");
    screen_act(stage->screen, stage->session, ACTION_ZOOM_PANEL);
    screen_forget_views(stage->screen);
    assert_lacks(stage_text(stage, 80, 24), "Upper");
    assert_int_equal(screen_act(stage->screen, stage->session, ACTION_CANCEL).kind,
                     OUTCOME_HANDLED);
    assert_contains(stage_text(stage, 80, 24), "Upper");
    assert_int_equal(screen_act(stage->screen, stage->session, ACTION_CANCEL).kind,
                     OUTCOME_IGNORED);

    assert_int_equal(screen_click(stage->screen, stage->session, 40, 6).kind, OUTCOME_HANDLED);
    assert_contains(stage_text(stage, 80, 24), "▸ Upper");
    stage_close(stage);
}

static void test_zoom_reaches_a_panel_that_gave_way(void **state)
{
    struct stage *stage = a_minute_in();
    assert_lacks(stage_text(stage, 80, 8), "Lower");
    screen_act(stage->screen, stage->session, ACTION_ZOOM_PANEL);
    stage_draw(stage, 80, 8);
    screen_act(stage->screen, stage->session, ACTION_NEXT_PANEL);
    assert_contains(stage_text(stage, 80, 8), "▸ Lower");
    stage_close(stage);
}

static void test_an_alert_is_a_banner_while_it_holds(void **state)
{
    struct error err;
    struct config *config = config_new();
    const char *yaml = "alerts: [{name: big, when: heap.used > 9MiB, severity: critical, "
                       "message: 'heap at {heap.used}'}]";
    assert_ok(config_add_text(config, "config.yaml", yaml, strlen(yaml), &err), &err);
    struct stage *stage = stage_open(two_panels);
    session_close(stage->session);
    stage->session = stage->scene.session = session_open_fed(
        &(struct session_options){.alerts = config->alerts, .alert_count = config->alert_count});
    for (int second = 0; second <= 20; second++) {
        frame_set(stage->frame, "heap.used", second * MIB);
        stage_feed(stage, second);
    }
    assert_contains(stage_text(stage, 80, 24), " !! big: heap at 20.0 MiB");
    assert_near(screen_hit(stage->screen, 5, 2).time, 10, 0);
    session_seek(stage->session, 5);
    assert_lacks(stage_text(stage, 80, 24), "big");
    stage_close(stage);
    config_free(config);
}

static void test_the_current_tab_is_always_in_sight(void **state)
{
    struct stage *stage = a_minute_in();
    const struct view *views[20];
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        views[i] = stage->view;
    }
    stage->scene.views = views;
    stage->scene.view_count = COUNT_OF(views);
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        stage->scene.current = i;
        stage_draw(stage, 40, 12);
        const struct hit hit =
            screen_hit(stage->screen, find_on_canvas(&stage->canvas, "Pair]").x, 1);
        assert_int_equal(hit.kind, HIT_TAB);
        assert_int_equal(hit.index, i);
    }
    stage_close(stage);
}

static void test_tabs_close_up_before_their_titles_are_cut(void **state)
{
    struct stage *stage = a_minute_in();
    const struct view *views[] = {stage->view, stage->view, stage->view, stage->view};
    stage->scene.views = views;
    stage->scene.view_count = COUNT_OF(views);
    assert_contains(stage_text(stage, 30, 12), "[1 Pair] 2 Pair 3 Pair 4 Pair");
    stage_close(stage);
}

static void test_the_overview_answers_four_questions_in_order_at_80x24(void **state)
{
    static const struct screen_hint hint = {"q", "quit"};
    struct stage *stage = stage_open(read_file(SOURCE_ROOT "/views/overview.yaml", NULL));
    stage->scene.hints = &hint;
    stage->scene.hint_count = 1;
    stage_feed_everything(stage, 20, 1);
    /* It has a banner, and the scrub bar would take another row. */
    for (int height = 23; height <= 24; height++) {
        const char *text = stage_text(stage, 80, height);
        assert_in_order(text, "!! Heap used allocates waits");
        assert_contains(text, "GC pause");
    }
    stage_close(stage);
}

static void test_the_footer_keeps_its_last_hint_and_the_end_of_a_prompt(void **state)
{
    static const struct screen_hint hints[] = {
        {"?", "help"}, {"Space", "pause the whole screen"}, {"q", "quit"}};
    struct stage *stage = a_minute_in();
    stage->scene.hints = hints;
    stage->scene.hint_count = COUNT_OF(hints);
    assert_contains(stage_text(stage, 30, 10), "\n ? help  q quit\n");
    assert_int_equal(screen_hit(stage->screen, 10, 9).index, 2);

    stage->scene.prompt = "Filter:";
    stage->scene.typed = "0123456789abcdefghijklmnopqrstuvwxyz";
    assert_contains(stage_text(stage, 30, 10), "\n Filter: hijklmnopqrstuvwxyz█\n");
    stage_close(stage);
}

static void test_a_long_error_wraps_in_the_banner(void **state)
{
    struct stage *stage = a_minute_in();
    stage->scene.banner = "mine.yaml:7:14: there is no metric heap.usd; did you mean heap.used?";
    assert_contains(stage_text(stage, 50, 24), " !! mine.yaml:7:14:");
    assert_contains(stage_text(stage, 50, 24), "did you mean heap.used?");
    stage_close(stage);
}

static void test_a_tiny_screen_says_so(void **state)
{
    struct stage *stage = a_minute_in();
    assert_contains(stage_text(stage, 20, 5), "too small");
    assert_int_equal(screen_hit(stage->screen, 3, 3).kind, HIT_NOTHING);
    assert_int_equal(screen_act(stage->screen, stage->session, ACTION_DOWN).kind, OUTCOME_IGNORED);
    stage_close(stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_title_bar_names_the_target_and_its_state),
        cmocka_unit_test(test_a_refresh_renews_the_numbers_and_leaves_the_plot),
        cmocka_unit_test(test_the_scrub_bar_shows_the_worst_moment_and_leads_to_it),
        cmocka_unit_test(test_focus_moves_and_zoom_outlasts_a_reload),
        cmocka_unit_test(test_zoom_reaches_a_panel_that_gave_way),
        cmocka_unit_test(test_an_alert_is_a_banner_while_it_holds),
        cmocka_unit_test(test_the_current_tab_is_always_in_sight),
        cmocka_unit_test(test_tabs_close_up_before_their_titles_are_cut),
        cmocka_unit_test(test_the_overview_answers_four_questions_in_order_at_80x24),
        cmocka_unit_test(test_the_footer_keeps_its_last_hint_and_the_end_of_a_prompt),
        cmocka_unit_test(test_a_long_error_wraps_in_the_banner),
        cmocka_unit_test(test_a_tiny_screen_says_so),
    };
    return run_tests_in(tests);
}
