#include "ui/canvas/canvas_output.h"
#include "ui/canvas/glyph.h"
#include "unit/ui/support/render.h"

#define PLAIN pen_of(ROLE_TEXT)

static char *finish(struct canvas *canvas)
{
    char *text = text_of_canvas(canvas);
    canvas_free(canvas);
    return text;
}

static char *label(const char *text, int width, enum align align, bool ascii)
{
    struct canvas canvas = {.ascii = ascii};
    canvas_reset(&canvas, width, 1);
    canvas_label(&canvas, canvas_bounds(&canvas), text, align, PLAIN);
    return finish(&canvas);
}

static void test_labels_are_aligned_and_cut_by_columns(void **state)
{
    assert_string_equal(label("heap", 6, ALIGN_RIGHT, false), "  heap\n");
    assert_string_equal(label("heap", 4, ALIGN_LEFT, false), "heap\n");
    assert_string_equal(label("heaptop", 4, ALIGN_LEFT, false), "hea…\n");
    assert_string_equal(label("日本語", 6, ALIGN_LEFT, false), "日本語\n");
    assert_string_equal(label("日本語", 4, ALIGN_RIGHT, false), " 日…\n");
    assert_string_equal(label("cafe\u0301", 5, ALIGN_RIGHT, false), " cafe\u0301\n");
}

static void test_controls_and_invalid_bytes_never_reach_a_cell(void **state)
{
    assert_string_equal(label("\033[2J\xff\xc2\x9b\xe2\x80\xae.\xe2", 12, ALIGN_LEFT, false),
                        "?[2J???.?\n");
}

static void test_ascii_keeps_every_column_in_its_place(void **state)
{
    assert_string_equal(label("╭─█░■▲●⣀é日e\u0301|", 20, ALIGN_LEFT, true), "+-#.#^*.e??e|\n");
    for (uint32_t character = 0; character < 0x3000; character++) {
        assert_in_range(glyph_ascii(character), ' ', '~');
    }
    for (uint32_t character = GLYPH_HORIZONTAL; character <= GLYPH_CIRCLE; character++) {
        assert_int_not_equal(glyph_ascii(character), '?');
    }
}

static void test_half_of_a_wide_character_is_never_left(void **state)
{
    struct canvas canvas = {0};
    canvas_reset(&canvas, 7, 1);
    canvas_text(&canvas, 0, 0, "日本語漢", PLAIN);
    canvas_put(&canvas, 1, 0, 'a', PLAIN);
    canvas_put(&canvas, 4, 0, 'b', PLAIN);
    assert_string_equal(finish(&canvas), " a本b\n");
}

static void test_nothing_is_drawn_outside_the_clip(void **state)
{
    struct canvas canvas = {0};
    canvas_reset(&canvas, 6, 3);
    canvas_clip(&canvas, (struct rect){2, 1, 2, 9});
    canvas_fill(&canvas, (struct rect){-5, -5, 50, 50}, '.', PLAIN);
    canvas_text(&canvas, -1, 1, "abcdefgh", PLAIN);
    canvas_text(&canvas, 1, 2, "日本", PLAIN);
    assert_string_equal(finish(&canvas), "\n  de\n\n");
}

static void test_paragraphs_wrap_at_spaces_and_break_long_words(void **state)
{
    struct canvas canvas = {0};
    canvas_reset(&canvas, 7, 5);
    assert_int_equal(canvas_paragraph(&canvas, canvas_bounds(&canvas),
                                      "one two three\n\nunbreakable end of it", ALIGN_LEFT, PLAIN),
                     7);
    assert_string_equal(finish(&canvas), "one two\nthree\n\nunbreak\nable\n");
    assert_int_equal(canvas_paragraph(NULL, (struct rect){.width = 1}, "日本", ALIGN_LEFT, PLAIN),
                     2);
}

static char *output_of(void (*output)(const struct canvas *, const struct theme *, struct buffer *),
                       const char *text, struct pen pen)
{
    struct theme theme = {.name = "test"};
    for (size_t role = 0; role < ROLE_LIMIT; role++) {
        theme.looks[role] = (struct look){-1, -1, -1, -1, 0};
    }
    theme.looks[ROLE_GOOD].foreground = COLOUR_RGB | 0x10A020;
    theme.looks[ROLE_OLD].foreground = 196;
    struct canvas canvas = {0};
    struct buffer out = {0};
    canvas_reset(&canvas, canvas_measure(text), 1);
    canvas_text(&canvas, 0, 0, text, pen);
    output(&canvas, &theme, &out);
    char *result = textf("%s", buffer_text(&out));
    buffer_free(&out);
    canvas_free(&canvas);
    return result;
}

static void test_ansi_sets_colours_and_resets_each_line(void **state)
{
    assert_string_equal(output_of(canvas_output_ansi, "ok ", pen_bold(ROLE_GOOD)),
                        "\033[0;1;38;2;16;160;32mok\033[0m\n");
    assert_string_equal(output_of(canvas_output_ansi, " ", pen_on(ROLE_TEXT, ROLE_OLD)),
                        "\033[0;48;5;196m \033[0m\n");
}

static void test_svg_keeps_text_as_text_and_draws_blocks_as_shapes(void **state)
{
    const char *svg = output_of(canvas_output_svg, "</text><a b='&'> █⣿─", pen_of(ROLE_OLD));
    assert_contains(svg, "fill=\"#ff0000\">&lt;/text&gt;&lt;a b='&amp;'&gt;</text>");
    assert_contains(svg, "d=\"M170 0h10v20h-10z\"");
    assert_lacks(svg, "⣿");
    assert_lacks(svg, "─");
}

static void test_colours_map_to_the_nearest_of_256(void **state)
{
    assert_int_equal(colour_to_palette(COLOUR_RGB | 0xFE0101), 196);
    assert_int_equal(colour_to_palette(COLOUR_RGB | 0x303030), 236);
    assert_int_equal(colour_to_palette(3), 3);
    assert_int_equal(colour_to_rgb(75), 0x5FAFFF);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_labels_are_aligned_and_cut_by_columns),
        cmocka_unit_test(test_controls_and_invalid_bytes_never_reach_a_cell),
        cmocka_unit_test(test_ascii_keeps_every_column_in_its_place),
        cmocka_unit_test(test_half_of_a_wide_character_is_never_left),
        cmocka_unit_test(test_nothing_is_drawn_outside_the_clip),
        cmocka_unit_test(test_paragraphs_wrap_at_spaces_and_break_long_words),
        cmocka_unit_test(test_ansi_sets_colours_and_resets_each_line),
        cmocka_unit_test(test_svg_keeps_text_as_text_and_draws_blocks_as_shapes),
        cmocka_unit_test(test_colours_map_to_the_nearest_of_256),
    };
    return run_tests_in(tests);
}
