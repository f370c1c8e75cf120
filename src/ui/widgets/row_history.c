#include "ui/widgets/row_history.h"

#include "base/memory.h"
#include "base/text.h"
#include "ui/widgets/draw.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct wanted_history {
    const struct panel *panel;
    struct axis axis;
};

/* The session may keep this longer than the view lasts, so it copies what it needs. */
struct row_history {
    char *table;
    struct expression *value;
    struct expression *label;
    struct expression *filter;
    double width;
    size_t columns;
    double newest; /* the number of the last column, counted from time 0; NaN before any */
    double shown;  /* likewise, of the first column that was asked for */
    enum unit unit;
    struct row_track tracks[ROW_HISTORY_LABELS];
    struct expression_state *windows[ROW_HISTORY_LABELS]; /* each follows its label's first row */
    double sums[ROW_HISTORY_LABELS];
    size_t count;
};

static void reset(void *state)
{
    struct row_history *history = state;
    history->count = 0;
    history->newest = NAN;
}

static void init(void *state, const void *argument)
{
    const struct wanted_history *request = argument;
    const struct panel *panel = request->panel;
    const struct table_definition *definition = expression_table(panel->table);
    struct row_history *history = state;
    struct error err;
    history->table = memory_copy_text(panel->table);
    history->value = expression_copy(panel->series[0].value);
    history->filter = panel->filter != NULL ? expression_copy(panel->filter) : NULL;
    history->label = panel->label != NULL ? expression_copy(panel->label)
                     : definition != NULL
                         ? expression_compile(definition->columns[0].name, panel->table, NULL, &err)
                         : NULL;
    history->width = request->axis.width;
    history->columns = request->axis.count;
}

static void release(void *state)
{
    struct row_history *history = state;
    for (size_t i = 0; i < ROW_HISTORY_LABELS; i++) {
        free(history->tracks[i].cells);
        expression_state_free(history->windows[i]);
    }
    expression_free(history->value);
    expression_free(history->label);
    expression_free(history->filter);
    free(history->table);
}

static size_t place_of(const struct row_history *history, double column)
{
    const double count = (double)history->columns;
    return (size_t)fmin(fmax(column - floor(column / count) * count, 0), count - 1);
}

static void find_peak(const struct row_history *history, struct row_track *track)
{
    track->peak = NAN;
    for (size_t i = 0; i < history->columns; i++) {
        track->peak = track->cells[i] <= track->peak || isnan(track->cells[i]) ? track->peak
                                                                               : track->cells[i];
    }
}

/* When all are taken, a newcomer replaces the weakest, if it is greater. SIZE_MAX if not. */
static size_t track_for(struct row_history *history, const char *label, double value)
{
    size_t index = 0;
    for (size_t i = 0; i < history->count; i++) {
        if (text_equals(history->tracks[i].label, label)) {
            return i;
        }
        const double peak = history->tracks[i].peak;
        index = isnan(peak) || peak < history->tracks[index].peak ? i : index;
    }
    if (history->count < ROW_HISTORY_LABELS) {
        index = history->count++;
    } else if (!(value > fmax(history->tracks[index].peak, 0))) {
        return SIZE_MAX;
    }
    struct row_track *track = &history->tracks[index];
    if (track->cells == NULL) {
        track->cells = memory_alloc(history->columns, sizeof *track->cells);
        history->windows[index] = expression_state_new(history->value);
    }
    for (size_t i = 0; i < history->columns; i++) {
        track->cells[i] = NAN;
    }
    expression_state_reset(history->windows[index]);
    text_copy(track->label, sizeof track->label, label);
    track->peak = value;
    history->sums[index] = NAN;
    return index;
}

static void add_row(struct row_history *history, const struct frame *frame, double time,
                    const struct table *table, size_t row)
{
    struct shown room;
    char label[sizeof history->tracks[0].label];
    text_copy(label, sizeof label,
              show_reading(expression_evaluate_row(history->label, frame, table, row), &room));
    struct reading value = expression_evaluate_row(history->value, frame, table, row);
    const size_t index = track_for(history, label, value.number);
    if (index == SIZE_MAX) {
        return;
    }
    const double sum = history->sums[index];
    if (expression_facts(history->value)->window > 0 && isnan(sum)) {
        value = expression_step_row(history->windows[index], frame, time, table, row);
    }
    if (!isnan(value.number)) {
        history->sums[index] = value.number + (isnan(sum) ? 0 : sum);
        history->unit = value.unit;
    }
}

/* Columns that fall between two frames repeat the earlier one. */
static void advance(struct row_history *history, double column)
{
    const double steps = isnan(history->newest) ? 0 : column - history->newest;
    for (size_t i = 0; i < history->count && steps > 0; i++) {
        float *cells = history->tracks[i].cells;
        const float last = steps * history->width <= 2 ? (float)history->sums[i] : NAN;
        for (size_t back = 0; (double)back < steps && back < history->columns; back++) {
            cells[place_of(history, column - (double)back)] = back == 0 ? NAN : last;
        }
        find_peak(history, &history->tracks[i]);
    }
    history->newest = column;
}

static void add(void *state, const struct frame *frame, double time)
{
    struct row_history *history = state;
    const struct table *table = frame_table(frame, history->table);
    advance(history, floor(time / history->width));
    for (size_t i = 0; i < history->count; i++) {
        history->sums[i] = NAN;
    }
    for (size_t row = 0; table != NULL && history->label != NULL && row < table->row_count; row++) {
        if (history->filter == NULL ||
            reading_is_true(expression_evaluate_row(history->filter, frame, table, row))) {
            add_row(history, frame, time, table, row);
        }
    }
    for (size_t i = 0; i < history->count; i++) {
        float *cell = &history->tracks[i].cells[place_of(history, history->newest)];
        *cell = fmaxf(*cell, (float)history->sums[i]);
        history->tracks[i].peak = fmax(history->tracks[i].peak, *cell);
    }
}

static int by_peak(const void *left, const void *right)
{
    const struct row_track *a = *(const struct row_track *const *)left;
    const struct row_track *b = *(const struct row_track *const *)right;
    return a->peak > b->peak ? -1 : a->peak < b->peak ? 1 : strcmp(a->label, b->label);
}

static const char *source_of(const struct expression *expression)
{
    return expression != NULL ? expression_source(expression) : "";
}

const struct row_history *row_history_get(const struct widget_context *context, struct axis axis,
                                          const struct row_track *tracks[ROW_HISTORY_LABELS],
                                          int *count)
{
    static const struct fold_ops ops = {.state_size = sizeof(struct row_history),
                                        .init = init,
                                        .release = release,
                                        .add = add,
                                        .reset = reset};
    const struct panel *panel = context->panel;
    const struct wanted_history request = {panel, axis};
    char key[4 * EXPRESSION_MAX_LENGTH];
    snprintf(key, sizeof key, "%a %zu %s\n%s\n%s\n%s", axis.width, axis.count, panel->table,
             source_of(panel->series[0].value), source_of(panel->label), source_of(panel->filter));
    const double lookback =
        axis.width * (double)axis.count + expression_facts(panel->series[0].value)->window;
    struct row_history *history = session_fold(context->session, &ops, key, &request, lookback);
    history->shown = round(axis.start / axis.width);
    *count = 0;
    for (size_t i = 0; i < history->count; i++) {
        if (!isnan(history->tracks[i].peak)) {
            tracks[(*count)++] = &history->tracks[i];
        }
    }
    qsort(tracks, (size_t)*count, sizeof(const struct row_track *), by_peak);
    return history;
}

double row_history_at(const struct row_history *history, const struct row_track *track,
                      size_t column)
{
    const double wanted = history->shown + (double)column;
    const bool held =
        wanted <= history->newest && wanted > history->newest - (double)history->columns;
    return held ? track->cells[place_of(history, wanted)] : NAN;
}

enum unit row_history_unit(const struct row_history *history)
{
    return history->unit;
}
