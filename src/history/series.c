#include "history/series.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Corrects the division's rounding, so that a time lies within its column's computed bounds. */
static double multiple_below(double time, double width)
{
    const double multiple = floor(time / width);
    if (multiple * width > time) {
        return multiple - 1;
    }
    return (multiple + 1) * width <= time ? multiple + 1 : multiple;
}

static double first_multiple(struct axis axis)
{
    return round(axis.start / axis.width);
}

struct axis axis_ending_at(double time, double width, size_t count)
{
    return (struct axis){(multiple_below(time, width) - (double)count + 1) * width, width, count};
}

double axis_column(struct axis axis, double time)
{
    return multiple_below(time, axis.width) - first_multiple(axis);
}

double axis_column_start(struct axis axis, size_t column)
{
    return (first_multiple(axis) + (double)column) * axis.width;
}

void series_free(struct series *series)
{
    free(series->cells);
    free(series->columns);
    *series = (struct series){0};
}

static void empty_cell(struct series *series, size_t column, double known_from)
{
    series->cells[column] =
        (struct series_cell){.held = NAN, .known_from = known_from, .outline = NO_VALUES};
}

/* The columns that come in are left for the caller to set. Returns how far they moved left. */
static double shift_to(struct series *series, struct axis axis)
{
    const double shift = first_multiple(axis) - first_multiple(series->axis);
    if (shift != 0 && fabs(shift) < (double)axis.count) {
        const size_t by = (size_t)fabs(shift);
        struct series_cell *cells = series->cells;
        memmove(shift > 0 ? cells : cells + by, shift > 0 ? cells + by : cells,
                (axis.count - by) * sizeof *cells);
    }
    series->axis = axis;
    return shift;
}

void series_jump(struct series *series, struct axis axis, double left, double time)
{
    const bool comparable = series->axis.count == axis.count && series->axis.width == axis.width;
    ARRAY_GROW(series->cells, series->cell_capacity, axis.count);
    ARRAY_GROW(series->columns, series->column_capacity, axis.count);
    const double kept_from = comparable ? series->axis.start : (double)INFINITY;
    if (comparable) {
        shift_to(series, axis);
    }
    series->axis = axis;
    for (size_t i = 0; i < axis.count; i++) {
        const double end = axis_column_start(axis, i + 1);
        if (!(axis_column_start(axis, i) >= kept_from && end <= left && end <= time)) {
            empty_cell(series, i, fmin(end, nextafter(time, INFINITY)));
        }
    }
}

void series_slide(struct series *series, double time)
{
    const size_t count = series->axis.count;
    if (time < axis_column_start(series->axis, count)) {
        return;
    }
    const double shift = shift_to(series, axis_ending_at(time, series->axis.width, count));
    for (size_t i = shift < (double)count ? count - (size_t)fmax(shift, 0) : 0; i < count; i++) {
        empty_cell(series, i, -INFINITY);
    }
}

/* The nearest column, for a number that may be off the axis. */
static size_t clamped(struct axis axis, double column)
{
    return (size_t)fmax(0, fmin(column, (double)axis.count - 1));
}

void series_add(struct series *series, double time, double number)
{
    const double column = axis_column(series->axis, time);
    if (isnan(number) || !(column >= 0 && column < (double)series->axis.count)) {
        return;
    }
    bucket_merge(&series->cells[(size_t)column].values, bucket_of(number));
}

void series_hold(struct series *series, double from, double to, double number)
{
    const double first = axis_column(series->axis, from) + 1;
    const double last = axis_column(series->axis, to);
    if (first <= last && last >= 0 && first < (double)series->axis.count) {
        for (size_t i = clamped(series->axis, first); i <= clamped(series->axis, last); i++) {
            series->cells[i].held = number;
        }
    }
}

static bool is_known(const struct series *series, size_t column)
{
    const double known_from = series->cells[column].known_from;
    return isinf(known_from) || known_from <= axis_column_start(series->axis, column);
}

bool series_find_unknown(const struct series *series, double floor, double *from, double *to)
{
    size_t column = series->axis.count;
    while (column > 0 && is_known(series, column - 1)) {
        column--;
    }
    if (column == 0) {
        return false;
    }
    *to = series->cells[--column].known_from;
    while (column > 0 &&
           series->cells[column - 1].known_from >= axis_column_start(series->axis, column)) {
        column--;
    }
    *from = fmax(floor, axis_column_start(series->axis, column));
    return *from < *to;
}

void series_learn(struct series *series, double from, double to)
{
    for (size_t i = 0; i < series->axis.count; i++) {
        struct series_cell *cell = &series->cells[i];
        if (cell->known_from > from && cell->known_from <= to) {
            cell->known_from = from > axis_column_start(series->axis, i) ? from : (double)-INFINITY;
        }
    }
}

struct outliner {
    struct series *series;
    enum outline_of what;
    double limit;
    double previous_end;
    double previous_last;
    size_t column; /* the one that is being drawn, and the seconds behind its mean */
    double weight;
};

static void outline_column(struct outliner *outliner, size_t column, struct bucket value,
                           double weight)
{
    struct bucket *outline = &outliner->series->cells[column].outline;
    if (isnan(outline->mean) || column != outliner->column) {
        outliner->column = column;
        outliner->weight = 0;
        outline->mean = 0;
    }
    outliner->weight += weight;
    outline->mean += (value.mean - outline->mean) * weight / outliner->weight;
    outline->min = fmin(outline->min, value.min);
    outline->max = fmax(outline->max, value.max);
}

static bool outline_summary(const struct period_summary *summary, void *context)
{
    struct outliner *outliner = context;
    const struct axis axis = outliner->series->axis;
    struct bucket value = summary->values;
    if (outliner->what == OUTLINE_OF_RATE) {
        const double rate = (summary->values.last - outliner->previous_last) /
                            (summary->end - outliner->previous_end);
        value = isfinite(rate) && rate >= 0 ? bucket_of(rate) : NO_VALUES;
    }
    outliner->previous_end = summary->end;
    outliner->previous_last = summary->values.last;

    /* A narrow summary goes to one column, unless that might be one that ignores the outline. */
    const double length = summary->end - summary->start;
    const bool beside_known =
        is_known(outliner->series, clamped(axis, axis_column(axis, summary->start))) ||
        is_known(outliner->series, clamped(axis, axis_column(axis, summary->end)));
    const double inset = beside_known ? 0 : fmin(length, axis.width) / 2;
    const double first = axis_column(axis, summary->start + inset);
    const double last = fmax(first, axis_column(axis, summary->end - inset));
    if (summary->end <= outliner->limit && !isnan(value.mean) && last >= 0) {
        for (size_t i = clamped(axis, first); i <= clamped(axis, last); i++) {
            outline_column(outliner, i, value, fmax(length, axis.width / 1000));
        }
    }
    return true;
}

void series_outline(struct series *series, struct history *history, const char *metric,
                    enum outline_of what, double time)
{
    struct outliner outliner = {series, what, time, NAN, NAN, 0, 0};
    const double width = series->axis.width;
    const struct period_query query = {
        series->axis.start - width, time, width / 4, metric, outline_summary, &outliner,
    };
    history_summarise(history, &query);
}

bool series_render(struct series *series)
{
    bool rough = false;
    for (size_t i = 0; i < series->axis.count; i++) {
        const struct series_cell *cell = &series->cells[i];
        struct bucket *column = &series->columns[i];
        *column = cell->values.count > 0 ? cell->values : bucket_of(cell->held);
        if (!isnan(cell->outline.mean) && !is_known(series, i)) {
            column->min = fmin(column->min, cell->outline.min);
            column->max = fmax(column->max, cell->outline.max);
            column->mean = cell->outline.mean;
            rough = true;
        }
    }
    return rough;
}
