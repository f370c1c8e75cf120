/* The marks of a chart: lines and areas in braille dots, and stacks in blocks. */
#pragma once

#include "ui/widgets/scale.h"

enum { PLOT_MAX_TRACES = 16 };

/* One series: two columns for each cell of the plot. */
struct trace {
    const struct bucket *columns;
    int count; /* one fewer than the plot holds while its last cell is half filled */
    int index; /* chooses its shape where there is no colour or no braille */
    enum role color;
    double peak; /* its greatest distance from 0 */
};

void plot_area(struct canvas *canvas, struct rect plot, const struct value_scale *scale,
               const struct trace *trace);
void plot_line(struct canvas *canvas, struct rect plot, const struct value_scale *scale,
               const struct trace *trace);
/* One column of cells. `tops[i]` is where trace i ends, and they rise; NaN leaves one out. */
void plot_stack(struct canvas *canvas, struct rect column, const struct value_scale *scale,
                const struct trace *traces, const double *tops, int count);

/* The row of `plot` on which a value lies. */
int plot_row(struct rect plot, const struct value_scale *scale, double value);
/* What stands for a trace in the legend. */
uint32_t plot_marker(const struct canvas *canvas, int index, bool stacked);
