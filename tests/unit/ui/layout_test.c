#include "ui/screen/layout.h"
#include "unit/ui/support/render.h"

static bool is_shown(void *owner, const struct panel *panel)
{
    return panel->when == NULL;
}

static struct size least(void *owner, const struct panel *leaf)
{
    return (struct size){10, 3};
}

static struct size fit(void *owner, const struct panel *leaf, int width)
{
    return (struct size){15, 200 / width};
}

/* One named "list" has six rows to show. */
static int useful(void *owner, const struct panel *leaf, struct size room)
{
    return strcmp(leaf->title, "list") == 0 ? 6 : room.height;
}

static char *panel(const char *title, const char *keys)
{
    return textf("{type: text, text: x, title: %s, %s}", title, keys);
}

/* Each panel as "title:WxH". */
static char *sizes(const char *rows, int width, int height)
{
    static const struct layout_rules rules = {NULL, is_shown, least, fit, useful};
    struct stage *stage = stage_open(textf("rows: [%s]", rows));
    struct layout layout;
    layout_place(&layout, &stage->view->root, (struct rect){0, 0, width, height}, &rules);
    char *text = textf("%s", "");
    for (size_t i = 0; i < layout.count; i++) {
        const struct placement *placed = &layout.placements[i];
        text = textf("%s%s%s:%dx%d", text, i > 0 ? " " : "", placed->panel->title,
                     placed->area.width, placed->area.height);
    }
    stage_close(stage);
    return text;
}

static void test_fixed_sizes_come_first_and_shares_divide_the_rest(void **state)
{
    const char *rows = textf("%s, %s, %s, %s", panel("a", "height: 8"), panel("b", "height: 25%"),
                             panel("c", "height: 1fr"), panel("d", "height: 3fr"));
    assert_string_equal(sizes(rows, 80, 64), "a:80x8 b:80x16 c:80x10 d:80x30");
}

static void test_rows_that_a_list_has_no_use_for_go_to_the_others(void **state)
{
    const char *list = panel("list", "priority: 0");
    const char *chart = panel("chart", "priority: 0");
    assert_string_equal(sizes(textf("%s, %s", list, chart), 80, 40), "list:80x6 chart:80x34");
    assert_string_equal(sizes(textf("%s, %s", list, chart), 80, 8), "list:80x4 chart:80x4");
    assert_string_equal(sizes(textf("%s, %s", list, list), 80, 40), "list:80x20 list:80x20");
    assert_string_equal(sizes(textf("{panels: [%s, %s]}, %s", list, list, chart), 80, 40),
                        "list:40x6 list:40x6 chart:80x34");
    assert_string_equal(sizes(textf("{panels: [%s, %s]}, %s", list, chart, chart), 80, 40),
                        "list:40x20 chart:40x20 chart:80x20");
}

static void test_a_minimum_beats_a_share(void **state)
{
    const char *rows = textf("%s, %s", panel("a", "min_height: 9"), panel("b", "height: 9fr"));
    assert_string_equal(sizes(rows, 80, 20), "a:80x9 b:80x11");
}

static void test_the_lowest_priority_gives_way_and_then_the_last(void **state)
{
    const char *rows = textf("%s, %s, %s", panel("a", "priority: -1"), panel("b", "priority: 0"),
                             panel("c", "priority: 0"));
    assert_string_equal(sizes(rows, 80, 9), "a:80x3 b:80x3 c:80x3");
    assert_string_equal(sizes(rows, 80, 8), "b:80x4 c:80x4");
    assert_string_equal(sizes(rows, 80, 5), "b:80x5");
    assert_string_equal(sizes(rows, 1, 1), "b:1x1");
}

static void test_room_that_a_large_panel_leaves_goes_to_a_small_one(void **state)
{
    const char *rows = textf("%s, %s, %s", panel("a", "priority: 2"),
                             panel("b", "priority: 1, min_height: 20"), panel("c", "priority: 0"));
    assert_string_equal(sizes(rows, 80, 10), "a:80x5 c:80x5");
}

static void test_a_row_fits_its_tallest_panel_at_the_width_it_gets(void **state)
{
    const char *rows = textf("{height: fit, panels: [%s, %s]}, %s", panel("a", "width: 20"),
                             panel("b", "width: 1fr"), panel("c", "height: 1fr"));
    assert_string_equal(sizes(rows, 70, 30), "a:20x10 b:50x10 c:70x20");
}

static void test_hidden_panels_leave_no_hole(void **state)
{
    const char *hidden = panel("x", "when: exists(heap.used)");
    const char *rows =
        textf("{panels: [%s]}, {panels: [%s, %s]}", hidden, hidden, panel("a", "width: 20"));
    assert_string_equal(sizes(rows, 80, 20), "a:80x20");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_fixed_sizes_come_first_and_shares_divide_the_rest),
        cmocka_unit_test(test_rows_that_a_list_has_no_use_for_go_to_the_others),
        cmocka_unit_test(test_a_minimum_beats_a_share),
        cmocka_unit_test(test_the_lowest_priority_gives_way_and_then_the_last),
        cmocka_unit_test(test_room_that_a_large_panel_leaves_goes_to_a_small_one),
        cmocka_unit_test(test_a_row_fits_its_tallest_panel_at_the_width_it_gets),
        cmocka_unit_test(test_hidden_panels_leave_no_hole),
    };
    return run_tests_in(tests);
}
