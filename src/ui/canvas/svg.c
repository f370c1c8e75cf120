#include "ui/canvas/canvas_output.h"

#include "ui/canvas/svg_shapes.h"

enum { MARGIN = 10, BASELINE = 16 };

struct picture {
    const struct canvas *canvas;
    const struct theme *theme;
    uint32_t ink; /* what stands for the terminal's own colours */
    uint32_t paper;
    struct svg_shapes shapes;
    struct buffer *out;
};

/* Cells from `from` up to `to` that share a pen. */
struct stretch {
    int y;
    int from;
    int to;
    uint32_t ink;
    uint32_t paper;
    uint32_t attributes;
};

static uint32_t rgb_of(int32_t colour, uint32_t otherwise)
{
    return colour == COLOUR_DEFAULT ? otherwise : colour_to_rgb(colour);
}

static uint32_t halfway(uint32_t a, uint32_t b)
{
    return (a >> 1 & 0x7F7F7FU) + (b >> 1 & 0x7F7F7FU);
}

static struct stretch stretch_at(const struct picture *picture, int x, int y)
{
    const struct pen pen = canvas_cell(picture->canvas, x, y)->pen;
    const struct look look = pen_resolve(pen, picture->theme);
    const uint32_t ink = rgb_of(look.foreground, picture->ink);
    const uint32_t paper = rgb_of(look.background, picture->paper);
    const bool reversed = (look.attributes & ATTRIBUTE_REVERSE) != 0;
    struct stretch stretch = {
        y, x, x, reversed ? paper : ink, reversed ? ink : paper, look.attributes};
    if (look.attributes & ATTRIBUTE_DIM) {
        stretch.ink = halfway(stretch.ink, stretch.paper);
    }
    while (stretch.to < picture->canvas->width &&
           pen_equal(canvas_cell(picture->canvas, stretch.to, y)->pen, pen)) {
        stretch.to++;
    }
    return stretch;
}

static void add_escaped(const struct cell *cell, struct buffer *out)
{
    const char *entity = cell->glyph == '<'   ? "&lt;"
                         : cell->glyph == '>' ? "&gt;"
                         : cell->glyph == '&' ? "&amp;"
                                              : NULL;
    if (entity != NULL) {
        buffer_add_text(out, entity);
    } else {
        canvas_output_cell(cell, out);
    }
}

static bool is_plain(const struct cell *cell)
{
    return cell->glyph > ' ' && cell->glyph < 0x7F && cell->mark == 0;
}

/* Any other character may come from a font of another width, so it is placed by itself. */
static int add_words(struct picture *picture, const struct stretch *stretch, int x)
{
    const struct cell *row = canvas_cell(picture->canvas, 0, stretch->y);
    buffer_printf(picture->out, "<text x=\"%d\" y=\"%d\" fill=\"#%06x\"%s%s>", x * SVG_CELL_WIDTH,
                  stretch->y * SVG_CELL_HEIGHT + BASELINE, stretch->ink,
                  stretch->attributes & ATTRIBUTE_BOLD ? " font-weight=\"bold\"" : "",
                  stretch->attributes & ATTRIBUTE_UNDERLINE ? " text-decoration=\"underline\""
                                                            : "");
    const bool plain = is_plain(&row[x]);
    add_escaped(&row[x++], picture->out);
    while (plain && x < stretch->to &&
           (is_plain(&row[x]) ||
            (row[x].glyph == ' ' && x + 1 < stretch->to && is_plain(&row[x + 1])))) {
        add_escaped(&row[x++], picture->out);
    }
    buffer_add_text(picture->out, "</text>\n");
    return x;
}

static void add_paper(struct picture *picture, const struct stretch *stretch)
{
    if (stretch->paper != picture->paper) {
        buffer_printf(
            picture->out, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#%06x\"/>\n",
            stretch->from * SVG_CELL_WIDTH, stretch->y * SVG_CELL_HEIGHT,
            (stretch->to - stretch->from) * SVG_CELL_WIDTH, SVG_CELL_HEIGHT, stretch->paper);
    }
}

static void add_ink(struct picture *picture, const struct stretch *stretch)
{
    for (int x = stretch->from; x < stretch->to;) {
        const uint32_t glyph = canvas_cell(picture->canvas, x, stretch->y)->glyph;
        const bool done =
            glyph <= ' ' || svg_shapes_add(&picture->shapes, glyph, x * SVG_CELL_WIDTH,
                                           stretch->y * SVG_CELL_HEIGHT);
        x = done ? x + 1 : add_words(picture, stretch, x);
    }
    svg_shapes_flush(&picture->shapes, stretch->ink, picture->out);
}

static void add_stretches(struct picture *picture,
                          void (*add)(struct picture *, const struct stretch *))
{
    for (int y = 0; y < picture->canvas->height; y++) {
        for (int x = 0; x < picture->canvas->width;) {
            const struct stretch stretch = stretch_at(picture, x, y);
            add(picture, &stretch);
            x = stretch.to;
        }
    }
}

void canvas_output_svg(const struct canvas *canvas, const struct theme *theme, struct buffer *out)
{
    struct picture picture = {
        .canvas = canvas,
        .theme = theme,
        .ink = theme->light ? 0x24292F : 0xD4D7DD,
        .paper = theme->light ? 0xFFFFFF : 0x14161B,
        .out = out,
    };
    const int width = canvas->width * SVG_CELL_WIDTH + 2 * MARGIN;
    const int height = canvas->height * SVG_CELL_HEIGHT + 2 * MARGIN;
    /* At this size a character of DejaVu Sans Mono is one cell wide. */
    buffer_printf(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                  "viewBox=\"0 0 %d %d\" font-family=\"DejaVu Sans Mono, Menlo, monospace\" "
                  "font-size=\"16.61\">\n"
                  "<rect width=\"%d\" height=\"%d\" rx=\"6\" fill=\"#%06x\"/>\n"
                  "<g transform=\"translate(%d %d)\">\n",
                  width, height, width, height, width, height, picture.paper, MARGIN, MARGIN);
    add_stretches(&picture, add_paper);
    add_stretches(&picture, add_ink);
    buffer_add_text(out, "</g>\n</svg>\n");
    svg_shapes_free(&picture.shapes);
}
