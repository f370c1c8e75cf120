/* A canvas as text, as text with ANSI colours, or as a picture. */
#pragma once

#include "base/buffer.h"
#include "ui/canvas.h"

/* What a pen looks like under a theme. Its attributes are those of enum attribute. */
struct look pen_resolve(struct pen pen, const struct theme *theme);

/* Each appends to `out`. Lines of text lose their trailing blanks. */
void output_text(const struct canvas *canvas, struct buffer *out);
void output_ansi(const struct canvas *canvas, const struct theme *theme, struct buffer *out);
void output_svg(const struct canvas *canvas, const struct theme *theme, struct buffer *out);
