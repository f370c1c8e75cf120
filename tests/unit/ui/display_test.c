/* libvterm is the witness: whatever ncurses sends must leave the canvas on its screen. */
#include "support/testing.h"
#include "ui/canvas/canvas_output.h"
#include "ui/terminal/display.h"
#include "unit/ui/support/piped_screen.h"
#include "view/config.h"

#include <vterm.h>

enum { WIDTH = 24, HEIGHT = 6, PAINTINGS = 400 };

struct easel {
    struct piped_screen *screen;
    struct display *display;
    struct theme theme;
    struct canvas canvas;
    struct buffer bytes;
    VTerm *vterm;
};

static struct easel easel_open(const char *type)
{
    struct easel easel = {.vterm = vterm_new(HEIGHT, WIDTH)};
    struct error err;
    easel.screen = piped_screen_open(type, WIDTH, HEIGHT);
    assert_ok(theme_load("dark", NULL, &easel.theme, &err), &err);
    easel.display = display_new();
    display_set_theme(easel.display, &easel.theme);
    canvas_reset(&easel.canvas, WIDTH, HEIGHT);
    vterm_set_utf8(easel.vterm, 1);
    vterm_screen_reset(vterm_obtain_screen(easel.vterm), 1);
    return easel;
}

static void easel_close(struct easel *easel)
{
    vterm_free(easel->vterm);
    display_free(easel->display);
    piped_screen_close(easel->screen);
    canvas_free(&easel->canvas);
    buffer_free(&easel->bytes);
}

static const char *paint(struct easel *easel)
{
    display_draw(easel->display, &easel->canvas);
    piped_screen_refresh(easel->screen, &easel->bytes);
    vterm_input_write(easel->vterm, buffer_text(&easel->bytes), easel->bytes.length);
    return buffer_text(&easel->bytes);
}

static void scribble(struct canvas *canvas, uint64_t *seed)
{
    static const char *const texts[] = {"a", " ", "   ", "a b", "⣿▇░", "日本", "e\u0301x", "x  日"};
    const struct pen pen = {
        .ink = (uint8_t)random_below(seed, ROLE_LIMIT),
        .paper = (uint8_t)(random_below(seed, 4) == 0 ? random_below(seed, ROLE_LIMIT) : ROLE_TEXT),
        .emphasis = (uint8_t)(random_below(seed, 4) == 0 ? random_below(seed, 16) : 0),
    };
    const int x = (int)random_below(seed, WIDTH);
    const int y = (int)random_below(seed, HEIGHT);
    canvas_text(canvas, x, y, texts[random_below(seed, COUNT_OF(texts))], pen);
}

static int palette_number(VTermColor colour)
{
    const bool is_default =
        VTERM_COLOR_IS_DEFAULT_FG(&colour) || VTERM_COLOR_IS_DEFAULT_BG(&colour);
    return is_default ? COLOUR_DEFAULT : colour.indexed.idx;
}

static int wanted_number(int32_t colour)
{
    return colour == COLOUR_DEFAULT ? COLOUR_DEFAULT : colour_to_palette(colour);
}

static void check_look(const struct cell *cell, const VTermScreenCell *seen, struct look look)
{
    assert_int_equal(palette_number(seen->bg), wanted_number(look.background));
    assert_int_equal(seen->attrs.reverse, (look.attributes & ATTRIBUTE_REVERSE) != 0);
    assert_int_equal(seen->attrs.underline, (look.attributes & ATTRIBUTE_UNDERLINE) != 0);
    if (cell->glyph != ' ' || seen->attrs.reverse || seen->attrs.underline) {
        assert_int_equal(palette_number(seen->fg), wanted_number(look.foreground));
        assert_int_equal(seen->attrs.bold, (look.attributes & ATTRIBUTE_BOLD) != 0);
    }
}

static void check_screen(const struct easel *easel, bool with_looks)
{
    for (int at = 0; at < WIDTH * HEIGHT; at++) {
        const struct cell *cell = &easel->canvas.cells[at];
        VTermScreenCell seen;
        vterm_screen_get_cell(vterm_obtain_screen(easel->vterm),
                              (VTermPos){.row = at / WIDTH, .col = at % WIDTH}, &seen);
        if (cell->glyph == GLYPH_CONTINUED) {
            continue;
        }
        /* A wide character in the last corner is left out. */
        if (at >= WIDTH * HEIGHT - 3 && at + 1 < WIDTH * HEIGHT &&
            cell[1].glyph == GLYPH_CONTINUED) {
            require(seen.chars[0] == 0 || seen.chars[0] == ' ');
            continue;
        }
        assert_int_equal(seen.chars[0] != 0 ? seen.chars[0] : ' ', cell->glyph);
        assert_int_equal(seen.chars[0] != 0 ? seen.chars[1] : 0,
                         at % WIDTH < WIDTH - 1 ? cell->mark : 0);
        if (with_looks) {
            check_look(cell, &seen, pen_resolve(cell->pen, &easel->theme));
        }
    }
}

static void any_run_of_canvases_reaches_the_screen(void **state)
{
    static const char *const types[] = {"xterm-256color", "tmux-256color", "xterm", "vt100"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        struct easel easel = easel_open(types[i]);
        uint64_t seed = i + 1;
        for (size_t painting = 0; painting < PAINTINGS; painting++) {
            for (size_t left = random_below(&seed, 12); left > 0; left--) {
                scribble(&easel.canvas, &seed);
            }
            if (random_below(&seed, 50) == 0) {
                display_forget(easel.display);
            }
            assert_lacks(paint(&easel), "$<");
            check_screen(&easel, strstr(types[i], "256") != NULL);
        }
        easel_close(&easel);
    }
}

static void only_what_changed_is_sent(void **state)
{
    struct easel easel = easel_open("xterm-256color");
    canvas_text(&easel.canvas, 2, 1, "heap 10 of 64 MiB", pen_of(ROLE_TEXT));
    paint(&easel);
    assert_string_equal(paint(&easel), "");
    canvas_text(&easel.canvas, 2, 1, "heap 12 of 64 GiB", pen_of(ROLE_TEXT));
    const char *sent = paint(&easel);
    assert_lacks(sent, "heap");
    assert_lacks(sent, "64");
    check_screen(&easel, true);
    easel_close(&easel);
}

/* On this terminal, a character written there would scroll the screen. */
static void the_last_cell_is_filled_by_insertion(void **state)
{
    struct easel easel = easel_open("ansi");
    canvas_text(&easel.canvas, WIDTH - 2, HEIGHT - 1, "yz", pen_of(ROLE_TEXT));
    assert_lacks(paint(&easel), "yz");
    check_screen(&easel, false);
    easel_close(&easel);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_run_of_canvases_reaches_the_screen),
        cmocka_unit_test(only_what_changed_is_sent),
        cmocka_unit_test(the_last_cell_is_filled_by_insertion),
    };
    return run_tests_in(tests);
}
