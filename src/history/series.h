/* One number over a row of columns of equal width, kept as the row slides along in time. */
#pragma once

#include "history/history.h"

#include <stddef.h>

enum { SERIES_MAX_COLUMNS = 2048 };

/* Column i starts at `start + i * width`, always a multiple of `width`. */
struct axis {
    double start;
    double width;
    size_t count;
};

/* The axis whose last column holds `time`. */
struct axis axis_ending_at(double time, double width, size_t count);
/* Outside 0..count-1 for a time that is off the axis. */
double axis_column(struct axis axis, double time);
double axis_column_start(struct axis axis, size_t column);

struct series_cell {
    struct bucket values;
    double held;           /* for a column with no frame in it; else NaN */
    double known_from;     /* the frames of the column from this time on have been added */
    struct bucket outline; /* from summaries; it stands in for the frames that have not */
};

/* Zero-initialised, it has no columns. */
struct series {
    struct axis axis;
    struct series_cell *cells;
    size_t cell_capacity;
    struct bucket *columns; /* as of the last series_render; all NaN in a gap */
    size_t column_capacity;
};

void series_free(struct series *series);

/*
 * After a jump to `time`: frames later than that will be added as they come, and whatever else is
 * new is unknown. Whole columns are kept where they are still on the axis. `left` is the time that
 * the series had got to.
 */
void series_jump(struct series *series, struct axis axis, double left, double time);
/* Slides on to `time`, with no frame missed on the way. */
void series_slide(struct series *series, double time);

void series_add(struct series *series, double time, double number);
/* Gives `number` to the columns after that of `from`, up to that of `to`, should they be empty. */
void series_hold(struct series *series, double from, double to, double number);

/* The latest stretch, no earlier than `floor`, whose frames have not been added. */
bool series_find_unknown(const struct series *series, double floor, double *from, double *to);
/* Notes that the frames of from..to have been added, where that was unknown. */
void series_learn(struct series *series, double from, double to);

enum outline_of { OUTLINE_OF_METRIC, OUTLINE_OF_RATE };
/* Adds to the outline, from the summaries of `metric` that end by `time`. */
void series_outline(struct series *series, struct history *history, const char *metric,
                    enum outline_of what, double time);

/* Fills `columns`. True when any of them rests on the outline. */
bool series_render(struct series *series);
