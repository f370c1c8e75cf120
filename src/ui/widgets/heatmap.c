/* Shades over time: a row for each series, each label in a table, or each range of durations. */
#include "base/text.h"
#include "ui/canvas/glyph.h"
#include "ui/widgets/bins.h"
#include "ui/widgets/lines.h"
#include "ui/widgets/registry.h"
#include "ui/widgets/row_history.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LEAST_LABEL = 7, TABLE_LABEL = 20 };

struct heatmap {
    struct rect plot;
    struct axis axis;
    struct numbers cells; /* row after row, from the top */
    char labels[BINS_MAX][96];
    int rows;
    enum unit unit;
    const char *missing; /* why not all events are among those */
    struct numbers durations;
    struct numbers starts;
};

static void release(void *state)
{
    struct heatmap *map = state;
    free(map->cells.items);
    free(map->durations.items);
    free(map->starts.items);
}

static void begin_row(struct heatmap *map, const char *label)
{
    text_copy(map->labels[map->rows++], sizeof map->labels[0], label);
}

static void note_hidden(const struct widget_context *context, int hidden)
{
    if (hidden > 0) {
        snprintf(context->note, WIDGET_NOTE_SIZE, "+%d more", hidden);
    }
}

static void read_series(struct heatmap *map, const struct widget_context *context,
                        const struct lines *lines)
{
    for (int i = 0; i < lines->count && i < map->plot.height; i++) {
        const struct line *line = &lines->items[i];
        const struct samples samples = panel_series(context, line->series->value, map->axis.count);
        begin_row(map, line->label);
        map->unit = line->reading.unit != UNIT_NONE ? line->reading.unit : map->unit;
        for (size_t x = 0; x < map->axis.count; x++) {
            numbers_add(&map->cells, samples.columns[x].max);
        }
    }
    note_hidden(context, lines->count - map->rows);
}

static void read_table(struct heatmap *map, const struct widget_context *context)
{
    const struct row_track *tracks[ROW_HISTORY_LABELS];
    int count = 0;
    const struct row_history *history = row_history_get(context, map->axis, tracks, &count);
    map->unit = line_unit(context->panel, &context->panel->series[0], row_history_unit(history));
    for (int i = 0; i < count && i < map->plot.height; i++) {
        begin_row(map, tracks[i]->label);
        for (size_t x = 0; x < map->axis.count; x++) {
            numbers_add(&map->cells, row_history_at(history, tracks[i], x));
        }
    }
    note_hidden(context, count - map->rows);
}

static void read_events(struct heatmap *map, const struct widget_context *context)
{
    const struct axis axis = map->axis;
    struct bins bins = {.count = 0};
    map->missing = numbers_from_events(context, axis.start, context->status.position,
                                       &map->durations, &map->starts);
    if (map->missing != NULL) {
        snprintf(context->note, WIDGET_NOTE_SIZE, "%.*s", (int)strcspn(map->missing, ";"),
                 map->missing);
    }
    if (map->durations.count > 0) {
        bins_make(&bins, map->durations.items, map->durations.count, UNIT_SECONDS, true,
                  map->plot.height);
    }
    map->unit = UNIT_COUNT;
    for (int i = bins.count; i > 0; i--) {
        char label[sizeof(struct shown) + 1];
        snprintf(label, sizeof label, "<%s", scale_label(bins.edges[i], UNIT_SECONDS).text);
        begin_row(map, label);
        for (size_t x = 0; x < axis.count; x++) {
            const bool watched = axis.start + (double)(x + 1) * axis.width > context->status.start;
            numbers_add(&map->cells, watched ? 0 : NAN);
        }
    }
    for (size_t i = 0; i < map->durations.count; i++) {
        const int row = bins.count - 1 - bins_find(&bins, map->durations.items[i]);
        const double x = (map->starts.items[i] - axis.start) / axis.width;
        double *cell =
            &map->cells.items[(size_t)row * axis.count + (size_t)fmin(x, (double)axis.count - 1)];
        *cell = fmax(*cell, 0) + 1;
    }
}

/* Darker as well as hotter, so that it reads without colour. */
static struct cell shade(const struct canvas *canvas, int level)
{
    static const uint32_t plain[HEAT_ROLES] = {U'░', U'░', U'▒', U'▓', U'▓', U'█'};
    static const uint32_t coloured[HEAT_ROLES] = {U'▒', U'▒', U'▓', U'▓', U'█', U'█'};
    const uint32_t *glyphs = canvas->colorless ? plain : coloured;
    return (struct cell){.glyph = canvas->ascii ? (uint32_t) ":-+*%#"[level] : glyphs[level],
                         .pen = pen_of((enum role)(ROLE_HEAT1 + level))};
}

static int row_height(const struct heatmap *map)
{
    return int_clamp(map->plot.height / map->rows, 1, 3);
}

static void draw_cells(const struct heatmap *map, const struct value_scale *scale,
                       struct canvas *canvas, struct rect labels)
{
    const int tall = row_height(map);
    for (int row = 0; row < map->rows; row++) {
        const struct rect label = rect_cut_top(&labels, tall);
        canvas_label(canvas, rect_row(label, (tall - 1) / 2), map->labels[row], ALIGN_RIGHT,
                     pen_of(ROLE_MUTED));
        for (int x = 0; x < map->plot.width; x++) {
            const double value = map->cells.items[row * map->plot.width + x];
            const int level = (int)ceil(scale_share(scale, value) * HEAT_ROLES) - 1;
            const struct cell cell = shade(canvas, int_clamp(level, 0, HEAT_ROLES - 1));
            if (value > 0 || value > scale->low) {
                canvas_fill(canvas, (struct rect){map->plot.x + x, label.y, 1, tall}, cell.glyph,
                            cell.pen);
            } else if (!isnan(value)) {
                canvas_put(canvas, map->plot.x + x, label.y + (tall - 1) / 2, GLYPH_DOT,
                           pen_of(ROLE_TRACK));
            }
        }
    }
}

static void draw_legend(struct canvas *canvas, struct rect row, const struct value_scale *scale)
{
    const struct shown low = scale_label(scale->low, scale->unit);
    const struct formatted high = unit_format(scale->high, scale->unit);
    const int width = canvas_measure(low.text) + HEAT_ROLES + 2 + canvas_measure(high.text);
    if (rect_is_empty(row) || width > row.width) {
        return;
    }
    int x = canvas_text(canvas, row.x + row.width - width, row.y, low.text, pen_of(ROLE_MUTED)) + 1;
    for (int level = 0; level < HEAT_ROLES; level++) {
        const struct cell cell = shade(canvas, level);
        canvas_put(canvas, x++, row.y, cell.glyph, cell.pen);
    }
    canvas_text(canvas, x + 1, row.y, high.text, pen_of(ROLE_MUTED));
}

static struct scale_request range_of(const struct heatmap *map,
                                     const struct widget_context *context)
{
    struct scale_request request = {.least = NAN,
                                    .most = NAN,
                                    .low = panel_number(context, context->panel->min),
                                    .log = context->panel->scale == SCALE_LOG,
                                    .unit = map->unit};
    for (size_t i = 0; i < map->cells.count; i++) {
        scale_include(&request, map->cells.items[i]);
    }
    request.high = fmax(panel_number(context, context->panel->max), request.most);
    if (context->panel->series_count == 0) {
        /* One event in a cell is not yet hot. */
        request.high = fmax(request.high, HEAT_ROLES);
    }
    return request;
}

static void draw_nothing(const struct heatmap *map, struct canvas *canvas, struct rect area,
                         const struct widget_context *context, const struct lines *lines)
{
    const struct panel *panel = context->panel;
    if (panel->series_count == 0) {
        draw_absent(canvas, area, map->missing == NULL ? "None seen" : "n/a", map->missing);
    } else if (panel->table != NULL) {
        const struct table *table = frame_find_table(context->frame, panel->table);
        const char *why = table == NULL ? NULL : text_get(&table->note);
        if (table != NULL && table->row_count > 0) {
            why = expression_evaluate_row(panel->series[0].value, context->frame, table, 0).note;
        }
        draw_absent(canvas, area, "n/a", why);
    } else if (!lines_draw_absent(lines, canvas, area)) {
        draw_absent(canvas, area, "n/a", "there is no number to draw yet");
    }
}

static void draw(void *state, const struct widget_context *context, struct canvas *canvas,
                 struct rect area)
{
    struct heatmap *map = state;
    const struct panel *panel = context->panel;
    struct lines lines;
    lines.count = 0;
    lines.label_width = panel->table != NULL ? TABLE_LABEL : 0;
    if (panel->table == NULL) {
        lines_read(&lines, context);
    }
    map->plot = area;
    const struct rect legend = rect_cut_top(&map->plot, panel->legend && area.height >= 5);
    struct rect times = rect_cut_bottom(&map->plot, area.height >= 4);
    struct rect labels = rect_cut_left(
        &map->plot, int_min(int_max(lines.label_width, LEAST_LABEL) + 1, area.width / 3));
    labels.width--;
    map->axis = session_axis(context->session, context->span, (size_t)map->plot.width);
    map->rows = 0;
    map->cells.count = 0;
    if (panel->series_count == 0) {
        read_events(map, context);
    } else if (panel->table != NULL) {
        read_table(map, context);
    } else {
        read_series(map, context, &lines);
    }
    const struct scale_request range = range_of(map, context);
    if (isnan(range.most)) {
        draw_nothing(map, canvas, area, context, &lines);
        return;
    }
    const struct value_scale scale = scale_make(&range);
    draw_cells(map, &scale, canvas, labels);
    draw_legend(canvas, legend, &scale);
    rect_cut_left(&times, map->plot.x - area.x);
    times.y = map->plot.y + row_height(map) * map->rows;
    draw_time_axis(canvas, times, context, map->axis);
}

static struct widget_outcome click(void *state, const struct widget_context *context,
                                   struct rect area, int x, int y)
{
    (void)context;
    (void)area;
    const struct heatmap *map = state;
    return time_axis_click(map->plot, map->axis, x, y);
}

const struct widget_ops heatmap_widget = {
    .least = {20, 2},
    .state_size = sizeof(struct heatmap),
    .release = release,
    .draw = draw,
    .click = click,
};
