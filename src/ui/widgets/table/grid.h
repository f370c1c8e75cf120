/* Draws the header and the lines of a table panel, in columns. */
#pragma once

#include "ui/widgets/table/outline.h"
#include "ui/widgets/widths.h"

struct grid {
    const struct sheet *sheet;
    const struct outline *outline;
    const struct search *search;
    struct sorting sorting;
    struct slot *slots; /* one for each column */
    double *trails;     /* room for the sparklines of one column */
    size_t trail_capacity;
};

/* Fills the slots, and returns the width that would show every column in full. */
int grid_lay_out(const struct grid *grid, int width);
/* The whole text of a cell that is too narrow for it; else NULL. */
const char *grid_cut_text(const struct grid *grid, size_t column, const struct outline_line *line);
void grid_draw_header(const struct grid *grid, struct canvas *canvas, struct rect row);
/* One of `lines` in each row of `area`. */
void grid_draw_lines(struct grid *grid, struct session *session, struct canvas *canvas,
                     struct rect area, const struct outline_line *lines, size_t count);
