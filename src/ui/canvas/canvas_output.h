/* A canvas as text, as text with ANSI colours, or as a picture. */
#pragma once

#include "base/buffer.h"
#include "ui/canvas/canvas.h"

/* What a pen looks like under a theme. Its attributes are those of enum attribute. */
struct look pen_resolve(struct pen pen, const struct theme *theme);

/* For `canvas.colorless`. */
bool canvas_is_colorless_in(const struct theme *theme);

/* For any colour but COLOUR_DEFAULT: as 0xRRGGBB, and as the nearest of xterm's 256. */
uint32_t colour_to_rgb(int32_t colour);
int colour_to_palette(int32_t colour);

/* Each appends to `out`. Lines of text lose their trailing blanks. */
void canvas_output_text(const struct canvas *canvas, struct buffer *out);
void canvas_output_ansi(const struct canvas *canvas, const struct theme *theme, struct buffer *out);
void canvas_output_svg(const struct canvas *canvas, const struct theme *theme, struct buffer *out);
/* One cell's characters in UTF-8. */
void canvas_output_cell(const struct cell *cell, struct buffer *out);
