#include "ui/canvas/canvas_output.h"

#include "base/memory.h"
#include "base/text.h"

void canvas_output_cell(const struct cell *cell, struct buffer *out)
{
    char bytes[UTF8_MAX_BYTES];
    if (cell->glyph != GLYPH_CONTINUED) {
        buffer_add(out, bytes, utf8_put(cell->glyph, bytes));
    }
    if (cell->mark != 0) {
        buffer_add(out, bytes, utf8_put(cell->mark, bytes));
    }
}

static bool shows_when_blank(struct look look)
{
    return look.background != COLOUR_DEFAULT ||
           (look.attributes & (ATTRIBUTE_REVERSE | ATTRIBUTE_UNDERLINE)) != 0;
}

/* Without its trailing blanks. With a `theme`, a blank that has a colour counts. */
static int line_length(const struct canvas *canvas, int y, const struct theme *theme)
{
    int length = canvas->width;
    for (; length > 0; length--) {
        const struct cell *cell = canvas_cell(canvas, length - 1, y);
        if (cell->glyph != ' ' || cell->mark != 0 ||
            (theme != NULL && shows_when_blank(pen_resolve(cell->pen, theme)))) {
            break;
        }
    }
    return length;
}

void canvas_output_text(const struct canvas *canvas, struct buffer *out)
{
    for (int y = 0; y < canvas->height; y++) {
        const int length = line_length(canvas, y, NULL);
        for (int x = 0; x < length; x++) {
            canvas_output_cell(canvas_cell(canvas, x, y), out);
        }
        buffer_add_byte(out, '\n');
    }
}

/* `base` is 30 for the foreground and 40 for the background. */
static void add_ansi_colour(struct buffer *out, int base, int32_t colour)
{
    if (colour >= COLOUR_RGB) {
        buffer_printf(out, ";%d;2;%d;%d;%d", base + 8, colour >> 16 & 0xFF, colour >> 8 & 0xFF,
                      colour & 0xFF);
    } else if (colour >= 8) {
        buffer_printf(out, ";%d;5;%d", base + 8, colour);
    } else if (colour != COLOUR_DEFAULT) {
        buffer_printf(out, ";%d", base + colour);
    }
}

static void add_ansi_look(struct buffer *out, struct look look)
{
    static const struct {
        enum attribute attribute;
        const char *code;
    } codes[] = {{ATTRIBUTE_BOLD, ";1"},
                 {ATTRIBUTE_DIM, ";2"},
                 {ATTRIBUTE_UNDERLINE, ";4"},
                 {ATTRIBUTE_REVERSE, ";7"}};
    buffer_add_text(out, "\033[0");
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        if (look.attributes & codes[i].attribute) {
            buffer_add_text(out, codes[i].code);
        }
    }
    add_ansi_colour(out, 30, look.foreground);
    add_ansi_colour(out, 40, look.background);
    buffer_add_byte(out, 'm');
}

void canvas_output_ansi(const struct canvas *canvas, const struct theme *theme, struct buffer *out)
{
    for (int y = 0; y < canvas->height; y++) {
        const int length = line_length(canvas, y, theme);
        for (int x = 0; x < length; x++) {
            const struct cell *cell = canvas_cell(canvas, x, y);
            if (x == 0 || !pen_equal(cell->pen, cell[-1].pen)) {
                add_ansi_look(out, pen_resolve(cell->pen, theme));
            }
            canvas_output_cell(cell, out);
        }
        buffer_add_text(out, length > 0 ? "\033[0m\n" : "\n");
    }
}
