#include "ui/terminal/display.h"

#include "base/memory.h"
#include "ui/canvas/canvas_output.h"

#include <curses.h>
#include <stdlib.h>
#include <string.h>

enum { BASIC_COLOURS = 8, PALETTE_COLOURS = 256, DIRECT_COLOURS = 1 << 24 };

struct brush {
    bool is_known;
    bool has_paper;
    int pair;
    attr_t attributes;
};

struct display {
    struct theme theme;
    struct brush brushes[ROLE_LIMIT][ROLE_LIMIT]; /* by ink and paper, each made on first use */
    struct canvas drawn; /* what ncurses holds, so that it is not handed a row twice */
};

struct display *display_new(void)
{
    if (has_colors()) {
        start_color();
        use_default_colors();
    }
    leaveok(stdscr, TRUE);
    return memory_alloc(1, sizeof(struct display));
}

void display_free(struct display *display)
{
    canvas_free(&display->drawn);
    free(display);
}

void display_set_theme(struct display *display, const struct theme *theme)
{
    display->theme = *theme;
    memset(display->brushes, 0, sizeof display->brushes);
    display_forget(display);
}

void display_forget(struct display *display)
{
    display->drawn.width = 0;
    clearok(stdscr, TRUE);
}

/* On a direct-colour terminal a number is red, green and blue, but for the first eight. */
static int colour_number(int32_t colour, int32_t basic)
{
    if (COLORS < PALETTE_COLOURS) {
        return basic;
    }
    if (colour == COLOUR_DEFAULT) {
        return COLOUR_DEFAULT;
    }
    if (COLORS < DIRECT_COLOURS || colour < BASIC_COLOURS) {
        return colour_to_palette(colour);
    }
    const int rgb = (int)colour_to_rgb(colour);
    return rgb < PALETTE_COLOURS ? rgb + PALETTE_COLOURS : rgb;
}

static attr_t attributes_of(uint32_t bits)
{
    return (bits & ATTRIBUTE_BOLD ? A_BOLD : 0) | (bits & ATTRIBUTE_DIM ? A_DIM : 0) |
           (bits & ATTRIBUTE_UNDERLINE ? A_UNDERLINE : 0) |
           (bits & ATTRIBUTE_REVERSE ? A_REVERSE : 0);
}

static struct brush make_brush(struct look look)
{
    struct brush brush = {.is_known = true, .attributes = attributes_of(look.attributes)};
    const int foreground = colour_number(look.foreground, look.basic_foreground);
    const int background = colour_number(look.background, look.basic_background);
    if (has_colors() && (foreground != COLOUR_DEFAULT || background != COLOUR_DEFAULT)) {
        const int pair = alloc_pair(foreground, background);
        brush.pair = pair > 0 ? pair : 0;
        brush.has_paper = background != COLOUR_DEFAULT;
    }
    return brush;
}

static struct brush brush_for(struct display *display, struct pen pen)
{
    struct brush *known = &display->brushes[pen.ink][pen.paper];
    if (!known->is_known) {
        *known = make_brush(pen_resolve(pen_on(pen.ink, pen.paper), &display->theme));
    }
    struct brush brush = *known;
    brush.attributes |= attributes_of(pen.emphasis);
    return brush;
}

static bool shows_on_blank(struct brush brush)
{
    return brush.has_paper || (brush.attributes & (A_REVERSE | A_UNDERLINE)) != 0;
}

struct stretch {
    int from;
    int to;
};

/* With the neighbours on whose look they bear. It begins at a whole glyph that is no blank. */
static struct stretch changed_cells(const struct cell *cells, const struct cell *drawn, int width)
{
    enum { NEIGHBOURS = 3 };
    struct stretch changed = {0, width};
    while (memcmp(&cells[changed.from], &drawn[changed.from], sizeof *cells) == 0) {
        changed.from++;
    }
    while (memcmp(&cells[changed.to - 1], &drawn[changed.to - 1], sizeof *cells) == 0) {
        changed.to--;
    }
    changed.from = int_max(changed.from - NEIGHBOURS, 0);
    while (changed.from > 0 &&
           (cells[changed.from].glyph == GLYPH_CONTINUED || cells[changed.from].glyph == ' ')) {
        changed.from--;
    }
    return (struct stretch){changed.from, int_min(changed.to + NEIGHBOURS, width)};
}

/*
 * A blank looks the same in any ink. One between two glyphs takes that of the first, which saves
 * two changes of colour: in a region map, those are most of the bytes.
 */
static void draw_row(struct display *display, const struct cell *cells, int width, int y,
                     struct stretch stretch)
{
    cchar_t row[CANVAS_MAX_WIDTH];
    int count = 0;
    struct brush before = {0};
    for (int x = stretch.from; x < stretch.to; x++) {
        const struct cell *cell = &cells[x];
        if (cell->glyph == GLYPH_CONTINUED) {
            continue;
        }
        struct brush brush = brush_for(display, cell->pen);
        const bool is_between = x > 0 && x + 1 < width && cell[-1].glyph != ' ' &&
                                cell->glyph == ' ' && cell->mark == 0 && cell[1].glyph != ' ';
        brush = is_between && !shows_on_blank(brush) && !shows_on_blank(before) ? before : brush;
        /* At the margin, some terminals carry a combining character over to the next line. */
        const wchar_t text[] = {(wchar_t)cell->glyph, x + 1 < width ? (wchar_t)cell->mark : 0, 0};
        /* ncurses fills the screen's last cell by insertion, which tears a wide character. */
        const bool is_torn =
            y == LINES - 1 && x + 1 < width && x + 3 >= width && cell[1].glyph == GLYPH_CONTINUED;
        for (int copies = is_torn ? 2 : 1; copies > 0; copies--) {
            setcchar(&row[count++], is_torn ? L" " : text, brush.attributes, 0, &brush.pair);
        }
        before = brush;
    }
    mvadd_wchnstr(y, stretch.from, row, count);
}

void display_draw(struct display *display, const struct canvas *canvas)
{
    struct canvas *drawn = &display->drawn;
    const bool is_new = drawn->width != canvas->width || drawn->height != canvas->height;
    if (is_new) {
        canvas_reset(drawn, canvas->width, canvas->height);
    }
    const size_t row_size = (size_t)canvas->width * sizeof(struct cell);
    for (int y = 0; y < canvas->height; y++) {
        const struct cell *cells = canvas_cell(canvas, 0, y);
        const struct cell *before = canvas_cell(drawn, 0, y);
        if (is_new || memcmp(cells, before, row_size) != 0) {
            draw_row(display, cells, canvas->width, y,
                     is_new ? (struct stretch){0, canvas->width}
                            : changed_cells(cells, before, canvas->width));
            memcpy(&drawn->cells[y * canvas->width], cells, row_size);
        }
    }
}
