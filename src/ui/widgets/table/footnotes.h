/* What a table panel says below its lines. */
#pragma once

#include "ui/widgets/table/grid.h"

/* Why columns are absent or not exact, one reason a row. Returns how many; NULL only counts. */
int footnotes_draw(const struct grid *grid, struct canvas *canvas, struct rect area);
/* In full, the texts of `line` that its cells cut. Returns their rows; NULL only counts. */
int footnote_draw_cut(const struct grid *grid, const struct outline_line *line,
                      struct canvas *canvas, struct rect area);
/* A raw counter in full: every digit, or all of its text that fits. */
void footnote_draw_counter(const struct frame *frame, const char *name, struct canvas *canvas,
                           struct rect area);
