#include "export/format.h"
#include "unit/ui/support/panels.h"

static void add_site(struct table *sites, const char *stack, const char *class, double bytes,
                     double live)
{
    const size_t row = table_add_row(sites);
    table_set_text(sites, table_column(sites, "stack"), row, stack);
    table_set_text(sites, table_column(sites, "class"), row, class);
    table_column(sites, "bytes")->cells[row] = bytes * MIB;
    table_column(sites, "live_bytes")->cells[row] = live * MIB;
}

static int set_up(void **state)
{
    struct stage *stage = stage_open_panel("type: flame, table: sites, stack: stack, leaf: class, "
                                           "series: [bytes, live_bytes]");
    struct table *sites = frame_begin_table(stage->frame, "sites");
    add_site(sites, "Main.main;shop.Web.render", "char[]", 50, 0);
    add_site(sites, "Main.main;shop.Cart.add", "shop.Item", 25, 8);
    add_site(sites, "Main.main;shop.Web.render", "char[]", 24.875, 0);
    add_site(sites, "Main.main;shop.Tiny.rare", "int[]", 0.125, 0);
    stage_feed(stage, 1);
    stage_draw(stage, 84, 20);
    *state = stage;
    return 0;
}

static int tear_down(void **state)
{
    stage_close(*state);
    return 0;
}

static char *after(struct stage *stage, enum action action)
{
    stage_act(stage, action);
    return stage_text(stage, 84, 20);
}

static void test_a_box_is_as_wide_as_its_share(void **state)
{
    struct stage *stage = *state;
    const struct rect cart = find_on_canvas(&stage->canvas, "shop.Cart.add");
    const struct rect web = find_on_canvas(&stage->canvas, "shop.Web.render");
    assert_int_equal(web.y, cart.y);
    assert_int_equal(web.x - cart.x, 80 / 4);
    assert_int_equal(find_on_canvas(&stage->canvas, "shop.Item").y, cart.y + 1);
}

static void test_keys_walk_to_a_box_too_small_to_see_and_zoom_in(void **state)
{
    struct stage *stage = *state;
    assert_lacks(after(stage, ACTION_DOWN), "rare");
    assert_contains(after(stage, ACTION_DOWN), "75% shop.Web.render");
    assert_contains(after(stage, ACTION_LEFT), "bytes 128 KiB");
    const char *zoomed = after(stage, ACTION_SELECT);
    assert_contains(zoomed, "int[]");
    assert_lacks(zoomed, "char[]");
    assert_contains(after(stage, ACTION_CANCEL), "char[]");
    assert_contains(after(stage, ACTION_UP), "100% Main.main");
}

static void test_a_site_with_no_stack_hangs_from_the_root(void **state)
{
    struct stage *stage = *state;
    struct table *sites = frame_begin_table(stage->frame, "sites");
    add_site(sites, "Main.main", "char[]", 50, 0);
    add_site(sites, NULL, "long[]", 50, 0);
    stage_feed(stage, 2);
    stage_draw(stage, 84, 20);
    assert_int_equal(find_on_canvas(&stage->canvas, "long[]").y,
                     find_on_canvas(&stage->canvas, "Main.main").y);
}

static void test_the_sort_key_changes_the_measure(void **state)
{
    const char *screen = after(*state, ACTION_SORT);
    assert_contains(screen, "by live_bytes");
    assert_contains(screen, "shop.Item");
    assert_lacks(screen, "char[]");
}

static void test_a_selection_stays_with_its_frame_as_the_table_changes(void **state)
{
    struct stage *stage = *state;
    stage_click(stage, "shop.Cart.add");
    struct table *sites = frame_begin_table(stage->frame, "sites");
    add_site(sites, "Boot.start", "byte[]", 90, 0);
    add_site(sites, "Main.main;shop.Cart.add", "shop.Item", 10, 8);
    stage_feed(stage, 2);
    assert_contains(stage_text(stage, 84, 20), "10% shop.Cart.add");
}

static void test_a_deep_stack_scrolls_to_its_end(void **state)
{
    struct stage *stage = *state;
    const char *stack = "first";
    for (int i = 0; i < 60; i++) {
        stack = textf("%s;%sframe%d", stack, i % 2 == 0 ? "java." : "", i);
    }
    add_site(frame_begin_table(stage->frame, "sites"), stack, "long[]", 1, 0);
    stage_feed(stage, 2);
    assert_contains(stage_text(stage, 84, 20), "long[]");
    assert_lacks(after(stage, ACTION_FIRST), "long[]");
    assert_contains(after(stage, ACTION_LAST), "frame59");
}

static void test_plumbing_collapses_and_the_application_stands_out(void **state)
{
    struct stage *stage = *state;
    const char *server = "java.lang.Thread.run";
    for (int i = 0; i < 30; i++) {
        server = textf("%s;org.apache.catalina.Valve%d.invoke", server, i);
    }
    struct table *sites = frame_begin_table(stage->frame, "sites");
    add_site(sites, textf("%s;shop.Web.render", server), "char[]", 60, 0);
    add_site(sites, textf("%s;shop.Cart.add", server), "shop.Item", 30, 0);
    add_site(sites, "java.lang.Thread.run;shop.Timer.tick", "long[]", 10, 0);
    stage_feed(stage, 2);
    stage->canvas.colorless = false;
    const char *text = stage_text(stage, 84, 12);
    assert_contains(text, "Valve29.invoke +29 callers");
    const struct rect own = find_on_canvas(&stage->canvas, "shop.Web.render");
    const struct rect plumbing = find_on_canvas(&stage->canvas, "Valve29");
    assert_int_equal(own.y, plumbing.y + 1);
    assert_int_equal(canvas_cell(&stage->canvas, own.x, own.y)->pen.ink, ROLE_SERIES1);
    assert_int_equal(canvas_cell(&stage->canvas, plumbing.x, plumbing.y)->pen.paper, ROLE_TRACK);

    stage_click(stage, "Valve29");
    assert_contains(after(stage, ACTION_SELECT), "Valve28");
}

static void test_it_follows_the_row_that_a_table_has_selected(void **state)
{
    struct stage *stage =
        stage_open("rows:\n- {type: table, table: sites, columns: [class, bytes], sort: bytes}\n"
                   "- {type: flame, table: sites, stack: stack, series: [bytes]}\n");
    struct table *sites = frame_begin_table(stage->frame, "sites");
    add_site(sites, "Main.main;shop.Web.render", "char[]", 75, 0);
    add_site(sites, "Main.main;shop.Cart.add", "shop.Item", 25, 0);
    stage_feed(stage, 1);
    assert_contains(stage_text(stage, 84, 20), "100% all");
    assert_contains(after(stage, ACTION_DOWN), "75% shop.Web.render");
    assert_contains(after(stage, ACTION_DOWN), "25% shop.Cart.add");
    assert_contains(after(stage, ACTION_CANCEL), "100% all");
    stage_close(stage);
}

static void test_with_no_table_it_says_how_to_get_one(void **state)
{
    struct stage *stage = *state;
    table_qualify(frame_begin_table(stage->frame, "sites"), QUALITY_ABSENT, "off; use --agent");
    stage_feed(stage, 2);
    assert_contains(after(stage, ACTION_DOWN), "--agent");
}

static void test_collapsed_output_has_one_line_for_each_stack(void **state)
{
    const struct stage *stage = *state;
    const struct export_format *const formats[] = {&collapsed_format, &collapsed_live_format};
    struct buffer out = {0};
    struct error err;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        void *exporter = formats[i]->open(NULL);
        require(!formats[i]->has_result(exporter, &err));
        require(formats[i]->add(exporter, stage->frame, &out, &err));
        require(formats[i]->add(exporter, stage->frame, &out, &err));
        formats[i]->finish(exporter, &out);
    }
    assert_string_equal(buffer_text(&out), "Main.main;shop.Web.render;char[] 78512128\n"
                                           "Main.main;shop.Cart.add;shop.Item 26214400\n"
                                           "Main.main;shop.Tiny.rare;int[] 131072\n"
                                           "Main.main;shop.Cart.add;shop.Item 8388608\n");
    buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_a_box_is_as_wide_as_its_share, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_keys_walk_to_a_box_too_small_to_see_and_zoom_in,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_site_with_no_stack_hangs_from_the_root, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(test_the_sort_key_changes_the_measure, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_selection_stays_with_its_frame_as_the_table_changes,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_deep_stack_scrolls_to_its_end, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_plumbing_collapses_and_the_application_stands_out,
                                        set_up, tear_down),
        cmocka_unit_test(test_it_follows_the_row_that_a_table_has_selected),
        cmocka_unit_test_setup_teardown(test_with_no_table_it_says_how_to_get_one, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(test_collapsed_output_has_one_line_for_each_stack, set_up,
                                        tear_down),
    };
    return run_tests_in(tests);
}
