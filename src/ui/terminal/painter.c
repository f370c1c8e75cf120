#include "ui/terminal/painter.h"

#include "base/memory.h"
#include "base/string_pool.h"
#include "ui/canvas/canvas_output.h"
#include "ui/terminal/terminfo.h"

#include <stdlib.h>
#include <string.h>

enum { BASIC_COLOURS = 8, PALETTE_COLOURS = 256, DIRECT_COLOURS = 1 << 24 };
/* Moving the cursor takes about as many bytes as writing this many cells again. */
enum { WIDEST_BRIDGE = 3 };
enum { NOWHERE = -1, KNOWN_MOVES = 4096, MOVE_CODE_SIZE = 12 };

static const struct {
    enum attribute attribute;
    const char *name;
    int clash_bit; /* in `ncv`: the terminal cannot show it together with a colour */
} attributes[] = {
    {ATTRIBUTE_BOLD, "bold", 1 << 5},
    {ATTRIBUTE_DIM, "dim", 1 << 4},
    {ATTRIBUTE_UNDERLINE, "smul", 1 << 1},
    {ATTRIBUTE_REVERSE, "rev", 1 << 2},
};

struct colour {
    int number;    /* the terminal's, or COLOUR_DEFAULT */
    uint32_t code; /* an id in `colour_codes` */
};

struct brush {
    struct colour ink;
    struct colour paper;
    uint32_t attributes;
};

static const struct brush plain = {.ink.number = COLOUR_DEFAULT, .paper.number = COLOUR_DEFAULT};

/* The same few places change in frame after frame, and terminfo is slow to fill in a code. */
struct known_move {
    int16_t x, y;
    char code[MOVE_CODE_SIZE];
};

struct painter {
    const char *move, *reset, *set_ink, *set_paper;
    const char *set_attribute[COUNT_OF(attributes)];
    int colour_count;
    uint32_t clashing_attributes;
    bool last_cell_scrolls;
    bool moves_when_styled;

    struct theme theme;
    bool has_brush[ROLE_LIMIT][ROLE_LIMIT]; /* each is worked out on first use */
    struct brush brushes[ROLE_LIMIT][ROLE_LIMIT];
    struct string_pool colour_codes;
    struct known_move moves[KNOWN_MOVES];

    /* The terminal, as the bytes so far leave it. */
    struct canvas shown; /* it has no cells when they are unknown */
    struct brush brush;
    int x, y;
};

struct painter *painter_new(void)
{
    struct painter *painter = memory_alloc(1, sizeof *painter);
    painter->move = terminfo_code("cup");
    painter->reset = terminfo_code("sgr0");
    painter->set_ink = terminfo_code("setaf");
    painter->set_paper = terminfo_code("setab");
    const bool coloured = painter->set_ink[0] != '\0' && painter->reset[0] != '\0';
    painter->colour_count = coloured ? terminfo_number("colors") : 0;
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        painter->set_attribute[i] = terminfo_code(attributes[i].name);
        if ((terminfo_number("ncv") & attributes[i].clash_bit) != 0) {
            painter->clashing_attributes |= attributes[i].attribute;
        }
    }
    painter->last_cell_scrolls = terminfo_flag("am") && !terminfo_flag("xenl");
    painter->moves_when_styled = terminfo_flag("msgr");
    return painter;
}

void painter_free(struct painter *painter)
{
    string_pool_free(&painter->colour_codes);
    canvas_free(&painter->shown);
    free(painter);
}

bool painter_has_colours(const struct painter *painter)
{
    return painter->colour_count >= BASIC_COLOURS;
}

void painter_set_theme(struct painter *painter, const struct theme *theme)
{
    painter->theme = *theme;
    memset(painter->has_brush, 0, sizeof painter->has_brush);
    string_pool_clear(&painter->colour_codes);
    painter_forget(painter);
}

void painter_forget(struct painter *painter)
{
    painter->shown.width = 0;
}

/* On a direct-colour terminal a number is red, green and blue, but for the first eight. */
static int colour_number(const struct painter *painter, int32_t colour, int32_t basic)
{
    if (painter->colour_count < PALETTE_COLOURS) {
        return painter_has_colours(painter) ? basic : COLOUR_DEFAULT;
    }
    if (colour == COLOUR_DEFAULT) {
        return COLOUR_DEFAULT;
    }
    if (painter->colour_count < DIRECT_COLOURS || colour < BASIC_COLOURS) {
        return colour_to_palette(colour);
    }
    const int rgb = (int)colour_to_rgb(colour);
    return rgb < PALETTE_COLOURS ? rgb + PALETTE_COLOURS : rgb;
}

static struct colour make_colour(struct painter *painter, const char *setter, int number)
{
    const char *code = number != COLOUR_DEFAULT ? terminfo_fill(setter, number, 0) : "";
    return (struct colour){number, string_pool_intern(&painter->colour_codes, code)};
}

static struct brush brush_for(struct painter *painter, struct pen pen)
{
    struct brush *known = &painter->brushes[pen.ink][pen.paper];
    if (!painter->has_brush[pen.ink][pen.paper]) {
        const struct look look = pen_resolve(pen_on(pen.ink, pen.paper), &painter->theme);
        known->ink = make_colour(painter, painter->set_ink,
                                 colour_number(painter, look.foreground, look.basic_foreground));
        known->paper = make_colour(painter, painter->set_paper,
                                   colour_number(painter, look.background, look.basic_background));
        known->attributes = look.attributes;
        painter->has_brush[pen.ink][pen.paper] = true;
    }
    struct brush brush = *known;
    brush.attributes |= pen.emphasis;
    if (brush.ink.number != COLOUR_DEFAULT || brush.paper.number != COLOUR_DEFAULT) {
        brush.attributes &= ~painter->clashing_attributes;
    }
    return brush;
}

static bool same_brush(struct brush a, struct brush b)
{
    return a.ink.number == b.ink.number && a.paper.number == b.paper.number &&
           a.attributes == b.attributes;
}

static bool shows_on_blank(struct brush brush)
{
    return brush.paper.number != COLOUR_DEFAULT ||
           (brush.attributes & (ATTRIBUTE_REVERSE | ATTRIBUTE_UNDERLINE)) != 0;
}

/* A blank looks the same in any ink, so it keeps the last: in a region map, that saves most bytes.
 */
static bool suits(struct painter *painter, const struct cell *cell)
{
    const struct brush wanted = brush_for(painter, cell->pen);
    return same_brush(wanted, painter->brush) ||
           (cell->glyph == ' ' && cell->mark == 0 && !shows_on_blank(wanted) &&
            !shows_on_blank(painter->brush));
}

static bool goes_back(struct colour from, struct colour to)
{
    return from.number != COLOUR_DEFAULT && to.number == COLOUR_DEFAULT;
}

/* terminfo can take an attribute or a colour away only together with all others. */
static void take_brush(struct painter *painter, struct brush brush, struct buffer *out)
{
    struct brush held = painter->brush;
    if ((held.attributes & ~brush.attributes) != 0 || goes_back(held.ink, brush.ink) ||
        goes_back(held.paper, brush.paper)) {
        terminfo_put(out, painter->reset);
        held = plain;
    }
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        if ((brush.attributes & ~held.attributes & attributes[i].attribute) != 0) {
            terminfo_put(out, painter->set_attribute[i]);
        }
    }
    if (brush.ink.number != held.ink.number) {
        terminfo_put(out, string_pool_get(&painter->colour_codes, brush.ink.code));
    }
    if (brush.paper.number != held.paper.number) {
        terminfo_put(out, string_pool_get(&painter->colour_codes, brush.paper.code));
    }
    painter->brush = brush;
}

static bool is_narrow(const struct cell *cell)
{
    return cell[0].glyph != GLYPH_CONTINUED && cell[1].glyph != GLYPH_CONTINUED && cell->mark == 0;
}

static bool can_bridge(struct painter *painter, const struct cell *row, int x, int y)
{
    bool can = y == painter->y && x > painter->x && x - painter->x <= WIDEST_BRIDGE;
    for (int at = painter->x; can && at < x; at++) {
        can = is_narrow(&row[at]) && suits(painter, &row[at]);
    }
    return can;
}

static const char *move_code(struct painter *painter, int x, int y)
{
    struct known_move *known = &painter->moves[(y * painter->shown.width + x) % KNOWN_MOVES];
    if (known->code[0] == '\0' || known->x != x || known->y != y) {
        const char *code = terminfo_fill(painter->move, y, x);
        const size_t size = strlen(code) + 1;
        if (size > sizeof known->code) {
            return code;
        }
        known->x = (int16_t)x;
        known->y = (int16_t)y;
        memcpy(known->code, code, size);
    }
    return known->code;
}

static void move_to(struct painter *painter, const struct cell *row, int x, int y,
                    struct buffer *out)
{
    if (can_bridge(painter, row, x, y)) {
        for (int at = painter->x; at < x; at++) {
            output_cell(&row[at], out);
        }
    } else if (x != painter->x || y != painter->y) {
        if (!painter->moves_when_styled) {
            take_brush(painter, plain, out);
        }
        terminfo_put(out, move_code(painter, x, y));
    }
}

static void paint_cell(struct painter *painter, const struct cell *row, int x, int y,
                       struct buffer *out)
{
    move_to(painter, row, x, y, out);
    if (!suits(painter, &row[x])) {
        take_brush(painter, brush_for(painter, row[x].pen), out);
    }
    /* At the margin, some terminals carry a combining character over to the next line. */
    const bool at_margin = x + 1 == painter->shown.width;
    output_cell(at_margin ? &(struct cell){.glyph = row[x].glyph} : &row[x], out);
    /* They also differ on where the margin, or a wide or combined character, leaves the cursor. */
    const bool is_sure = !at_margin && is_narrow(&row[x]);
    painter->x = x + 1;
    painter->y = is_sure ? y : NOWHERE;
}

static void paint_row(struct painter *painter, const struct canvas *canvas, int y,
                      struct buffer *out)
{
    const struct cell *row = canvas_cell(canvas, 0, y);
    struct cell *old = &painter->shown.cells[y * canvas->width];
    if (memcmp(row, old, (size_t)canvas->width * sizeof *old) == 0) {
        return;
    }
    int width = canvas->width;
    if (painter->last_cell_scrolls && y == canvas->height - 1) {
        width -= row[width - 1].glyph == GLYPH_CONTINUED ? 2 : 1;
    }
    for (int x = 0; x < width; x++) {
        if (row[x].glyph != GLYPH_CONTINUED &&
            (row[x].glyph != old[x].glyph || row[x].mark != old[x].mark ||
             !pen_equal(row[x].pen, old[x].pen))) {
            paint_cell(painter, row, x, y, out);
        }
    }
    memcpy(old, row, (size_t)canvas->width * sizeof *old);
}

static void clear_screen(struct painter *painter, const struct canvas *canvas, struct buffer *out)
{
    const char *clear = terminfo_code("clear");
    terminfo_put(out, painter->reset);
    terminfo_put(out, clear);
    painter->brush = plain;
    painter->y = NOWHERE;
    canvas_reset(&painter->shown, canvas->width, canvas->height);
    /* Cells that match none of the canvas, so that every one is sent. */
    if (clear[0] == '\0' || shows_on_blank(brush_for(painter, pen_of(ROLE_TEXT)))) {
        memset(painter->shown.cells, 0,
               (size_t)canvas->width * (size_t)canvas->height * sizeof(struct cell));
    }
}

void painter_paint(struct painter *painter, const struct canvas *canvas, struct buffer *out)
{
    if (painter->shown.width != canvas->width || painter->shown.height != canvas->height) {
        clear_screen(painter, canvas, out);
    }
    /* Each painting starts from a known place, in case another program has written meanwhile. */
    painter->y = NOWHERE;
    for (int y = 0; y < canvas->height; y++) {
        paint_row(painter, canvas, y, out);
    }
    take_brush(painter, plain, out);
}
