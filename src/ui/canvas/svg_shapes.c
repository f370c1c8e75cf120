#include "ui/canvas/svg_shapes.h"

#include "base/memory.h"
#include "ui/canvas/glyph.h"

/* Path data from the top left corner of a cell of 10 by 20. */
static const struct {
    uint32_t glyph;
    enum svg_layer layer;
    const char *path;
} drawings[] = {
    {U'─', SVG_LINES, "m0 10.5h10"},
    {U'│', SVG_LINES, "m4.5 0v20"},
    {U'╭', SVG_LINES, "m10 10.5h-.5q-5 0-5 5v4.5"},
    {U'╮', SVG_LINES, "m0 10.5q4.5 0 4.5 5v4.5"},
    {U'╰', SVG_LINES, "m10 10.5h-.5q-5 0-5-5v-5.5"},
    {U'╯', SVG_LINES, "m0 10.5q4.5 0 4.5-5v-5.5"},
    {U'┌', SVG_LINES, "m10 10.5h-5.5v9.5"},
    {U'┐', SVG_LINES, "m0 10.5h4.5v9.5"},
    {U'└', SVG_LINES, "m10 10.5h-5.5v-10.5"},
    {U'┘', SVG_LINES, "m0 10.5h4.5v-10.5"},
    {U'├', SVG_LINES, "m4.5 0v20m0-9.5h5.5"},
    {U'┤', SVG_LINES, "m4.5 0v20m0-9.5h-4.5"},
    {U'┬', SVG_LINES, "m0 10.5h10m-5.5 0v9.5"},
    {U'┴', SVG_LINES, "m0 10.5h10m-5.5 0v-10.5"},
    {U'┼', SVG_LINES, "m0 10.5h10m-5.5-10.5v20"},
    {U'╌', SVG_LINES, "m1 10.5h3m2 0h3"},
    {U'╎', SVG_LINES, "m4.5 2v6m0 4v6"},
    {U'━', SVG_HEAVY_LINES, "m0 10.5h10"},
    {U'╸', SVG_HEAVY_LINES, "m0 10.5h5"},
    {U'┃', SVG_HEAVY_LINES, "m4.5 0v20"},
    {U'▀', SVG_SOLID, "h10v10h-10z"},
    {U'▐', SVG_SOLID, "m5 0h5v20h-5z"},
    {U'▔', SVG_SOLID, "h10v3h-10z"},
    {U'▕', SVG_SOLID, "m9 0h1v20h-1z"},
    {U'■', SVG_SOLID, "m1 6h8v9h-8z"},
    {U'▓', SVG_DARK_SHADE, "h10v20h-10z"},
    {U'▒', SVG_MEDIUM_SHADE, "h10v20h-10z"},
    {U'░', SVG_LIGHT_SHADE, "h10v20h-10z"},
};

static void add_braille(struct buffer *path, uint32_t dots, int x, int y)
{
    for (int dot = 0; dot < 8; dot++) {
        if (dots & glyph_braille_bit(dot / 4, dot % 4)) {
            buffer_printf(path, "M%d.5 %d.5h0", x + 2 + dot / 4 * 5, y + 2 + dot % 4 * 5);
        }
    }
}

static void add_block(struct buffer *path, uint32_t glyph, int x, int y)
{
    const int steps = (int)glyph - GLYPH_FULL;
    const int width = (SVG_CELL_WIDTH * (steps > 0 ? 8 - steps : 8) + 4) / 8;
    const int height = (SVG_CELL_HEIGHT * (steps < 0 ? 8 + steps : 8) + 4) / 8;
    buffer_printf(path, "M%d %dh%dv%dh-%dz", x, y + SVG_CELL_HEIGHT - height, width, height, width);
}

bool svg_shapes_add(struct svg_shapes *shapes, uint32_t glyph, int x, int y)
{
    if (glyph >= GLYPH_BRAILLE && glyph <= GLYPH_BRAILLE + 0xFF) {
        add_braille(&shapes->layers[SVG_DOTS], glyph - GLYPH_BRAILLE, x, y);
        return true;
    }
    if (glyph >= glyph_lower_block(1) && glyph <= glyph_left_block(1)) {
        add_block(&shapes->layers[SVG_SOLID], glyph, x, y);
        return true;
    }
    for (size_t i = 0; glyph >= GLYPH_HORIZONTAL && i < COUNT_OF(drawings); i++) {
        if (drawings[i].glyph == glyph) {
            buffer_printf(&shapes->layers[drawings[i].layer], "M%d %d%s", x, y, drawings[i].path);
            return true;
        }
    }
    return false;
}

void svg_shapes_flush(struct svg_shapes *shapes, uint32_t rgb, struct buffer *out)
{
    /* Each ends with the attribute that takes the colour. */
    static const char *const attributes[SVG_LAYER_LIMIT] = {
        [SVG_SOLID] = "fill",
        [SVG_DARK_SHADE] = "opacity=\".75\" fill",
        [SVG_MEDIUM_SHADE] = "opacity=\".5\" fill",
        [SVG_LIGHT_SHADE] = "opacity=\".25\" fill",
        [SVG_LINES] = "fill=\"none\" stroke",
        [SVG_HEAVY_LINES] = "stroke-width=\"3\" stroke",
        [SVG_DOTS] = "stroke-width=\"3.4\" stroke-linecap=\"round\" stroke",
    };
    for (size_t i = 0; i < SVG_LAYER_LIMIT; i++) {
        if (shapes->layers[i].length > 0) {
            buffer_printf(out, "<path %s=\"#%06x\" d=\"%s\"/>\n", attributes[i], rgb,
                          buffer_text(&shapes->layers[i]));
            buffer_clear(&shapes->layers[i]);
        }
    }
}

void svg_shapes_free(struct svg_shapes *shapes)
{
    for (size_t i = 0; i < SVG_LAYER_LIMIT; i++) {
        buffer_free(&shapes->layers[i]);
    }
}
