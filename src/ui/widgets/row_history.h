/* One value of a table's rows over time, summed by label, for the labels where it is greatest. */
#pragma once

#include "ui/widgets/widget.h"

enum { ROW_HISTORY_LABELS = 128 };

struct row_track {
    char label[96];
    double peak;  /* over the axis that was asked for */
    float *cells; /* a ring; read it with row_history_at */
};

struct row_history;

/*
 * For the panel's `table`, `label`, `filter` and first series. Fills `tracks`, the greatest peak
 * first, and `*count`. Good until the next call on the session.
 */
const struct row_history *row_history_get(const struct widget_context *context, struct axis axis,
                                          const struct row_track *tracks[ROW_HISTORY_LABELS],
                                          int *count);
/* The greatest value in a column of that axis; NaN for none. */
double row_history_at(const struct row_history *history, const struct row_track *track,
                      size_t column);
enum unit row_history_unit(const struct row_history *history);
