/* Any keys and clicks, at any size and over any data, leave the panels that take them whole. */
#include "ui/canvas/glyph.h"
#include "unit/ui/support/panels.h"

static void use_at_random(struct stage *stage, uint64_t *seed)
{
    static const enum action actions[] = {
        ACTION_UP,    ACTION_DOWN, ACTION_DOWN, ACTION_LEFT,    ACTION_RIGHT,  ACTION_PAGE_DOWN,
        ACTION_FIRST, ACTION_LAST, ACTION_SORT, ACTION_REVERSE, ACTION_SELECT, ACTION_CANCEL,
    };
    const size_t choice = random_below(seed, 10);
    if (choice < 6) {
        stage_act(stage, actions[random_below(seed, COUNT_OF(actions))]);
    } else if (choice < 8) {
        screen_click(stage->screen, stage->session, (int)random_below(seed, 60),
                     (int)random_below(seed, 20));
    } else if (choice < 9) {
        session_seek(stage->session, (double)random_below(seed, 22));
    } else if (screen_filter(stage->screen) != NULL) {
        text_copy(screen_filter(stage->screen), WIDGET_FILTER_SIZE,
                  random_below(seed, 2) ? "" : "e !x");
    }
}

static void test_random_use_stays_inside_the_border(void **state)
{
    static const char *const panels[] = {
        "type: table, table: threads, group: pool, total: true",
        "type: table, table: counters, columns: [name, {value: rate(value), style: sparkline}]",
        "type: table, table: regions, group: age, columns: [{value: used, style: bar, max: size}]",
        "type: regions",
        "type: region_totals",
        "type: timeline, value: heap.used",
        "type: events",
        "type: cycles",
        "type: pauses",
    };
    uint64_t seed = 11;
    for (size_t i = 0; i < COUNT_OF(panels); i++) {
        struct stage *stage = stage_open_panel(panels[i]);
        stage_draw(stage, 80, 24);
        use_at_random(stage, &seed);
        stage_feed_everything(stage, 20, seed);
        for (int round = 0; round < 60; round++) {
            const int width = SCREEN_MIN_WIDTH + (int)random_below(&seed, 120);
            stage->canvas.colorless = round % 2 == 0;
            stage_draw(stage, width, SCREEN_MIN_HEIGHT + (int)random_below(&seed, 30));
            const struct rect top = find_on_canvas(&stage->canvas, "╮");
            const struct rect bottom = find_on_canvas(&stage->canvas, "╯");
            for (int y = top.y + 1; y < bottom.y; y++) {
                assert_int_equal(canvas_cell(&stage->canvas, width - 1, y)->glyph, GLYPH_VERTICAL);
            }
            use_at_random(stage, &seed);
            use_at_random(stage, &seed);
        }
        stage_close(stage);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_use_stays_inside_the_border),
    };
    return run_tests_in(tests);
}
