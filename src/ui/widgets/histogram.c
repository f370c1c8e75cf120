/* Bars: one for each label in a table, or for each range of a value or of events' durations. */
#include "base/text.h"
#include "ui/widgets/bins.h"
#include "ui/widgets/lines.h"
#include "ui/widgets/registry.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct bar {
    char label[96];
    double value;
};

struct bar_chart {
    struct scroll scroll; /* first, for scroll_act */
    struct numbers numbers;
    struct bar bars[BINS_MAX];
    int count;
    enum unit unit;
    enum quality quality;
    const char *why; /* when there are no bars */
    const char *what;
};

static void release(void *state)
{
    free(((struct bar_chart *)state)->numbers.items);
}

/* Each number adds `weight` to its bar. */
static void count_numbers(struct bar_chart *chart, const struct panel *panel, enum unit unit,
                          int rows, double weight)
{
    struct bins bins = {.count = 0};
    if (chart->numbers.count > 0) {
        bins_make(&bins, chart->numbers.items, chart->numbers.count, unit,
                  panel->scale == SCALE_LOG, panel->buckets > 0 ? panel->buckets : rows);
    }
    chart->count = bins.count;
    for (int i = 0; i < bins.count; i++) {
        snprintf(chart->bars[i].label, sizeof chart->bars[i].label, "%s - %s",
                 scale_label(bins.edges[i], unit).text, scale_label(bins.edges[i + 1], unit).text);
        chart->bars[i].value = 0;
    }
    for (size_t i = 0; i < chart->numbers.count; i++) {
        chart->bars[bins_find(&bins, chart->numbers.items[i])].value += weight;
    }
}

static void add_to_bar(struct bar_chart *chart, struct reading label, double value)
{
    struct shown room;
    struct bar bar = {.value = 0};
    text_copy(bar.label, sizeof bar.label, show_reading(label, &room));
    int index = 0;
    while (index < chart->count && !text_equals(chart->bars[index].label, bar.label)) {
        index++;
    }
    if (index == BINS_MAX) {
        index--;
        text_copy(chart->bars[index].label, sizeof bar.label, "others");
    } else if (index == chart->count) {
        chart->bars[chart->count++] = bar;
    }
    chart->bars[index].value += value;
}

static void read_table(struct bar_chart *chart, const struct widget_context *context, int rows)
{
    const struct panel *panel = context->panel;
    const struct frame *frame = context->frame;
    const struct table *table = frame_find_table(frame, panel->table);
    const bool present = table != NULL && table->quality != QUALITY_ABSENT;
    chart->what = present ? (panel->empty != NULL ? panel->empty : "No rows") : "n/a";
    chart->why = table != NULL && !present ? text_get(&table->note) : NULL;
    for (size_t row = 0; present && row < table->row_count; row++) {
        if (panel->filter != NULL &&
            !reading_is_true(expression_evaluate_row(panel->filter, frame, table, row))) {
            continue;
        }
        const struct reading value =
            expression_evaluate_row(panel->series[0].value, frame, table, row);
        if (isnan(value.number)) {
            chart->what = "n/a";
            chart->why = value.note;
            continue;
        }
        chart->unit = line_unit(panel, &panel->series[0], value.unit);
        chart->quality = value.quality < chart->quality ? value.quality : chart->quality;
        if (panel->label != NULL) {
            add_to_bar(chart, expression_evaluate_row(panel->label, frame, table, row),
                       value.number);
        } else {
            numbers_add(&chart->numbers, value.number);
        }
    }
    if (panel->label == NULL) {
        count_numbers(chart, panel, chart->unit, rows, 1);
        chart->unit = UNIT_COUNT;
    }
}

static void read_history(struct bar_chart *chart, const struct widget_context *context, int rows)
{
    const struct view_series *series = &context->panel->series[0];
    const struct reading now = session_value(context->session, series->value);
    const struct samples samples = panel_series(context, series->value, SERIES_MAX_COLUMNS / 2);
    for (size_t i = 0; i < samples.axis.count; i++) {
        if (!isnan(samples.columns[i].mean)) {
            numbers_add(&chart->numbers, samples.columns[i].mean);
        }
    }
    count_numbers(chart, context->panel, line_unit(context->panel, series, now.unit), rows,
                  1 / fmax(1, (double)chart->numbers.count));
    chart->unit = UNIT_RATIO;
    chart->what = "n/a";
    chart->why = now.note;
    snprintf(context->note, WIDGET_NOTE_SIZE, "share of the last %s",
             unit_format((double)chart->numbers.count * samples.axis.width, UNIT_SECONDS).text);
}

static void read_events(struct bar_chart *chart, const struct widget_context *context, int rows)
{
    const double now = context->status.position;
    const char *missing =
        numbers_from_events(context, now - context->span, now, &chart->numbers, NULL);
    count_numbers(chart, context->panel, UNIT_SECONDS, rows, 1);
    chart->unit = UNIT_COUNT;
    chart->quality = missing == NULL ? QUALITY_EXACT : QUALITY_LOWER_BOUND;
    chart->what = missing == NULL ? "None seen" : "n/a";
    chart->why = missing;
    snprintf(context->note, WIDGET_NOTE_SIZE, "last %s",
             unit_format(fmin(context->span, now - context->status.start), UNIT_SECONDS).text);
}

static void read_bars(struct bar_chart *chart, const struct widget_context *context, int rows)
{
    chart->count = 0;
    chart->numbers.count = 0;
    chart->quality = QUALITY_EXACT;
    if (context->panel->series_count == 0) {
        read_events(chart, context, rows);
    } else if (context->panel->table != NULL) {
        read_table(chart, context, rows);
    } else {
        read_history(chart, context, rows);
    }
}

struct extremes {
    int label_width;
    int value_width;
    double top;
};

static struct extremes measure(const struct bar_chart *chart)
{
    struct extremes most = {0};
    for (int i = 0; i < chart->count; i++) {
        const struct bar *bar = &chart->bars[i];
        const struct shown value = show_number(bar->value, chart->unit, chart->quality);
        most.label_width = int_max(most.label_width, canvas_measure(bar->label));
        most.value_width = int_max(most.value_width, (int)strlen(value.text));
        most.top = fmax(most.top, bar->value);
    }
    return most;
}

static void draw_upright(const struct bar_chart *chart, struct canvas *canvas, struct rect area,
                         double top, enum role color)
{
    struct rect labels = rect_cut_bottom(&area, 1);
    const int pitch = area.width / chart->count;
    for (int i = 0; i < chart->count; i++) {
        struct rect column = rect_cut_left(&area, pitch);
        struct rect label = rect_cut_left(&labels, pitch);
        column.width--;
        label.width--;
        draw_column(canvas, column, chart->bars[i].value / top, color);
        canvas_label(canvas, label, chart->bars[i].label, ALIGN_CENTER, pen_of(ROLE_MUTED));
    }
}

static void draw_row(const struct bar_chart *chart, const struct bar *bar, struct canvas *canvas,
                     struct rect row, struct extremes most, enum role color)
{
    const struct reading value = {
        .number = bar->value, .unit = chart->unit, .quality = chart->quality};
    canvas_label(canvas, rect_cut_left(&row, int_min(most.label_width, row.width / 2)), bar->label,
                 ALIGN_RIGHT, pen_of(ROLE_MUTED));
    draw_reading(canvas, rect_cut_right(&row, most.value_width), value, ALIGN_RIGHT,
                 pen_of(bar->value != 0 ? ROLE_TEXT : ROLE_MUTED));
    draw_meter(canvas, rect_inset(row, 1, 0), bar->value / most.top, color);
}

static void draw(void *state, const struct widget_context *context, struct canvas *canvas,
                 struct rect area)
{
    struct bar_chart *chart = state;
    const struct panel *panel = context->panel;
    const bool has_color = panel->series_count > 0 && panel->series[0].color != ROLE_LIMIT;
    const enum role color = has_color ? panel->series[0].color : ROLE_SERIES1;
    read_bars(chart, context, area.height);
    if (chart->count == 0) {
        draw_absent(canvas, area, chart->what, chart->why);
        return;
    }
    const struct extremes most = measure(chart);
    if (chart->count > area.height && area.height > 2 &&
        area.width / chart->count > int_max(most.label_width, 1)) {
        draw_upright(chart, canvas, area, most.top, color);
        snprintf(context->note, WIDGET_NOTE_SIZE, "tallest %s",
                 show_number(most.top, chart->unit, chart->quality).text);
        return;
    }
    for (int i = scroll_settle(&chart->scroll, context, chart->count, area.height);
         i < chart->count && area.height > 0; i++) {
        draw_row(chart, &chart->bars[i], canvas, rect_cut_top(&area, 1), most, color);
    }
}

static struct size fit(void *state, const struct widget_context *context, int width)
{
    (void)width;
    struct bar_chart *chart = state;
    read_bars(chart, context, 8);
    const struct extremes most = measure(chart);
    return (struct size){most.label_width + most.value_width + 24, int_max(chart->count, 2)};
}

const struct widget_ops histogram_widget = {
    .least = {20, 3},
    .state_size = sizeof(struct bar_chart),
    .release = release,
    .fit = fit,
    .draw = draw,
    .act = scroll_act,
};
