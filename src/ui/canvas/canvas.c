#include "ui/canvas/canvas.h"

#include "base/memory.h"
#include "ui/canvas/glyph.h"

#include <stdlib.h>
#include <string.h>

void canvas_reset(struct canvas *canvas, int width, int height)
{
    canvas->width = int_clamp(width, 0, CANVAS_MAX_WIDTH);
    canvas->height = int_clamp(height, 0, CANVAS_MAX_HEIGHT);
    canvas->clip = canvas_bounds(canvas);
    const size_t row = (size_t)canvas->width;
    ARRAY_GROW(canvas->cells, canvas->capacity, row * (size_t)int_max(canvas->height, 1) + 1);
    for (size_t x = 0; x < row; x++) {
        canvas->cells[x] = (struct cell){.glyph = ' ', .pen = pen_of(ROLE_TEXT)};
    }
    for (size_t y = 1; y < (size_t)canvas->height; y++) {
        memcpy(canvas->cells + y * row, canvas->cells, row * sizeof(struct cell));
    }
}

void canvas_free(struct canvas *canvas)
{
    free(canvas->cells);
    *canvas = (struct canvas){0};
}

struct rect canvas_bounds(const struct canvas *canvas)
{
    return (struct rect){0, 0, canvas->width, canvas->height};
}

struct rect canvas_clip(struct canvas *canvas, struct rect area)
{
    const struct rect before = canvas->clip;
    canvas->clip = rect_intersect(before, area);
    return before;
}

static bool is_writable(const struct canvas *canvas, int x, int y)
{
    return (unsigned)(x - canvas->clip.x) < (unsigned)canvas->clip.width &&
           (unsigned)(y - canvas->clip.y) < (unsigned)canvas->clip.height;
}

/* Half of a wide character cannot be shown: writing over one half blanks the other. */
static void store(struct canvas *canvas, int x, int y, uint32_t glyph, struct pen pen)
{
    struct cell *cell = &canvas->cells[y * canvas->width + x];
    if (cell->glyph == GLYPH_CONTINUED) {
        cell[-1] = (struct cell){.glyph = ' ', .pen = cell[-1].pen};
    } else if (x + 1 < canvas->width && cell[1].glyph == GLYPH_CONTINUED) {
        cell[1].glyph = ' ';
    }
    *cell = (struct cell){.glyph = glyph, .pen = pen};
}

static uint32_t stand_in(const struct canvas *canvas, uint32_t glyph)
{
    return canvas->ascii ? (uint32_t)glyph_ascii(glyph) : glyph < ' ' ? '?' : glyph;
}

void canvas_put(struct canvas *canvas, int x, int y, uint32_t glyph, struct pen pen)
{
    if (is_writable(canvas, x, y)) {
        store(canvas, x, y, stand_in(canvas, glyph), pen);
    }
}

void canvas_fill(struct canvas *canvas, struct rect area, uint32_t glyph, struct pen pen)
{
    area = rect_intersect(area, canvas->clip);
    glyph = stand_in(canvas, glyph);
    const struct cell filling = {.glyph = glyph, .pen = pen};
    for (int y = area.y; y < area.y + area.height && area.width > 0; y++) {
        /* Only at the ends can a wide character be cut in half. */
        store(canvas, area.x, y, glyph, pen);
        store(canvas, area.x + area.width - 1, y, glyph, pen);
        struct cell *row = &canvas->cells[y * canvas->width + area.x];
        for (int x = 1; x + 1 < area.width; x++) {
            row[x] = filling;
        }
    }
}

static void put_wide(struct canvas *canvas, int x, int y, uint32_t character, struct pen pen)
{
    const bool whole = !canvas->ascii && is_writable(canvas, x, y) && is_writable(canvas, x + 1, y);
    canvas_put(canvas, x + 1, y, canvas->ascii ? '?' : ' ', pen);
    canvas_put(canvas, x, y, whole || canvas->ascii ? character : ' ', pen);
    if (whole) {
        canvas->cells[y * canvas->width + x + 1].glyph = GLYPH_CONTINUED;
    }
}

static void combine(struct canvas *canvas, int x, int y, uint32_t mark)
{
    if (canvas->ascii || !is_writable(canvas, x, y)) {
        return;
    }
    struct cell *cell = &canvas->cells[y * canvas->width + x];
    cell -= cell->glyph == GLYPH_CONTINUED;
    cell->mark = cell->mark == 0 ? mark : cell->mark;
}

int canvas_character(struct canvas *canvas, int x, int y, uint32_t character, struct pen pen)
{
    const int width = character >= ' ' && character <= '~' ? 1 : glyph_width(character);
    if (width == 0) {
        combine(canvas, x - 1, y, character);
    } else if (width == 2) {
        put_wide(canvas, x, y, character, pen);
    } else {
        canvas_put(canvas, x, y, width < 0 ? '?' : character, pen);
    }
    return x + abs(width);
}

void canvas_highlight(struct canvas *canvas, struct rect area, enum role paper)
{
    area = rect_intersect(area, canvas->clip);
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x < area.x + area.width; x++) {
            canvas->cells[y * canvas->width + x].pen.paper = (uint8_t)paper;
        }
    }
}

void canvas_border(struct canvas *canvas, struct rect area, struct pen pen)
{
    if (area.width < 2 || area.height < 2) {
        return;
    }
    const int right = area.x + area.width - 1;
    const int bottom = area.y + area.height - 1;
    canvas_fill(canvas, rect_row(area, 0), GLYPH_HORIZONTAL, pen);
    canvas_fill(canvas, rect_row(area, area.height - 1), GLYPH_HORIZONTAL, pen);
    canvas_fill(canvas, (struct rect){area.x, area.y, 1, area.height}, GLYPH_VERTICAL, pen);
    canvas_fill(canvas, (struct rect){right, area.y, 1, area.height}, GLYPH_VERTICAL, pen);
    canvas_put(canvas, area.x, area.y, U'╭', pen);
    canvas_put(canvas, right, area.y, U'╮', pen);
    canvas_put(canvas, area.x, bottom, U'╰', pen);
    canvas_put(canvas, right, bottom, U'╯', pen);
}
