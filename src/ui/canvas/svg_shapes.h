/* Blocks, braille and box lines as SVG paths: fonts leave gaps between them, or lack them. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

enum { SVG_CELL_WIDTH = 10, SVG_CELL_HEIGHT = 20 };

enum svg_layer {
    SVG_SOLID,
    SVG_DARK_SHADE,
    SVG_MEDIUM_SHADE,
    SVG_LIGHT_SHADE,
    SVG_LINES,
    SVG_HEAVY_LINES,
    SVG_DOTS,
    SVG_LAYER_LIMIT,
};

/* Path data of one colour. Zero-initialised, it is empty. */
struct svg_shapes {
    struct buffer layers[SVG_LAYER_LIMIT];
};

/* `x` and `y` are the cell's corner in pixels. False when the glyph is one for the font. */
bool svg_shapes_add(struct svg_shapes *shapes, uint32_t glyph, int x, int y);
/* Writes them as elements, and empties them. */
void svg_shapes_flush(struct svg_shapes *shapes, uint32_t rgb, struct buffer *out);
void svg_shapes_free(struct svg_shapes *shapes);
