/* Bytes in use by state over time, for the whole heap or for one region, as a stacked chart. */
#pragma once

#include "ui/widgets/regions/heap_map.h"
#include "ui/widgets/widget.h"

#define WHOLE_HEAP (-1.0)

/* The most bytes in any column of the whole heap's chart. `width` is above 0. */
double occupancy_peak(const struct widget_context *context, int width);
/* `index` names a region, or WHOLE_HEAP. `top` is the bytes at the top of `plot`. */
void occupancy_draw(const struct widget_context *context, struct canvas *canvas, struct rect plot,
                    double index, double top);
