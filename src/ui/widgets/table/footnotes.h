/* What a table panel says below its lines. */
#pragma once

#include "ui/widgets/table/grid.h"

/* Why columns are absent or not exact, one reason a row. Returns how many; NULL only counts. */
int footnotes_draw(const struct grid *grid, struct canvas *canvas, struct rect area);
/* A raw counter in full: every digit, or all of its text that fits. */
void footnote_draw_counter(const struct frame *frame, const char *name, struct canvas *canvas,
                           struct rect area);
