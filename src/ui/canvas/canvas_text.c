#include "ui/canvas/canvas.h"

#include "base/text.h"
#include "ui/canvas/glyph.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A stretch of text, and the columns that it takes. */
struct run {
    size_t length;
    int width;
};

static size_t next_character(const char *text, uint32_t *character)
{
    if ((unsigned char)text[0] < 0x80) {
        *character = (unsigned char)text[0];
        return 1;
    }
    const size_t length = utf8_decode(text, strnlen(text, UTF8_MAX_BYTES), character);
    *character = *character == UTF8_INVALID ? '?' : *character;
    return length;
}

/* The longest start of `text` that fits in `room` columns and `bytes` bytes. */
static struct run take(const char *text, int room, size_t bytes)
{
    struct run run = {0};
    while (run.length < bytes && text[run.length] != '\0') {
        uint32_t character = 0;
        const size_t length = next_character(text + run.length, &character);
        const int width = character < 0x80 ? 1 : abs(glyph_width(character));
        if (width > room - run.width) {
            break;
        }
        run.length += length;
        run.width += width;
    }
    return run;
}

static int draw_run(struct canvas *canvas, int x, int y, const char *text, size_t length,
                    struct pen pen)
{
    const int start = x;
    for (size_t at = 0; at < length;) {
        uint32_t character = 0;
        at += next_character(text + at, &character);
        /* A combining character at the very start would join a cell that is not this text's. */
        if (x > start || glyph_width(character) != 0) {
            x = canvas_character(canvas, x, y, character, pen);
        }
    }
    return x;
}

static int aligned(struct rect area, int width, enum align align)
{
    const int spare = area.width - width;
    return area.x + (align == ALIGN_RIGHT ? spare : align == ALIGN_CENTER ? spare / 2 : 0);
}

int canvas_measure(const char *text)
{
    return take(text, INT_MAX, SIZE_MAX).width;
}

int canvas_text(struct canvas *canvas, int x, int y, const char *text, struct pen pen)
{
    return draw_run(canvas, x, y, text, strlen(text), pen);
}

int canvas_label(struct canvas *canvas, struct rect area, const char *text, enum align align,
                 struct pen pen)
{
    if (rect_is_empty(area)) {
        return 0;
    }
    struct run run = take(text, area.width, SIZE_MAX);
    const bool cut = text[run.length] != '\0';
    if (cut) {
        run = take(text, area.width - 1, SIZE_MAX);
    }
    const int width = run.width + cut;
    const int end = draw_run(canvas, aligned(area, width, align), area.y, text, run.length, pen);
    if (cut) {
        canvas_put(canvas, end, area.y, GLYPH_ELLIPSIS, pen);
    }
    return width;
}

/* One line of a paragraph. It takes a character even where none fits, so that wrapping ends. */
static struct run take_line(const char *text, int room)
{
    const struct run run = take(text, room, strcspn(text, "\n"));
    const char next = text[run.length];
    if (next == '\0' || next == '\n' || (next == ' ' && run.length > 0)) {
        return run;
    }
    const char *space = memrchr(text, ' ', run.length);
    if (space == NULL || space == text) {
        return run.length > 0 ? run : take(text, 2, 1);
    }
    return take(text, room, (size_t)(space - text));
}

int canvas_paragraph(struct canvas *canvas, struct rect area, const char *text, enum align align,
                     struct pen pen)
{
    int rows = 0;
    for (; *text != '\0' && area.width > 0; rows++) {
        const struct run line = take_line(text, area.width);
        if (canvas != NULL && rows < area.height && line.width <= area.width) {
            draw_run(canvas, aligned(area, line.width, align), area.y + rows, text, line.length,
                     pen);
        }
        text += line.length;
        text += strspn(text, " ");
        text += *text == '\n';
    }
    return rows;
}

int canvas_caption(struct canvas *canvas, struct rect row, const char *text, enum align align,
                   struct pen pen)
{
    if (text == NULL || text[0] == '\0' || row.width < 5) {
        return 0;
    }
    const int width = int_min(canvas_measure(text) + 2, row.width);
    const struct rect place =
        align == ALIGN_RIGHT ? rect_cut_right(&row, width) : rect_cut_left(&row, width);
    canvas_fill(canvas, rect_row(place, 0), ' ', pen_of(ROLE_TEXT));
    canvas_label(canvas, rect_inset(place, 1, 0), text, ALIGN_LEFT, pen);
    return width;
}

void canvas_box(struct canvas *canvas, struct rect area, const char *title, struct pen border,
                struct pen title_pen)
{
    canvas_fill(canvas, area, ' ', pen_of(ROLE_TEXT));
    canvas_border(canvas, area, border);
    canvas_caption(canvas, rect_inset(area, 2, 0), title, ALIGN_LEFT, title_pen);
}

int canvas_printf(struct canvas *canvas, int x, int y, struct pen pen, const char *format, ...)
{
    char text[1024];
    TEXT_FORMAT(text, sizeof text, format);
    return canvas_text(canvas, x, y, text, pen);
}
