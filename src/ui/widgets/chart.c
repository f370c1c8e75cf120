/* Series over time, as lines, as areas, or stacked. */
#include "base/buffer.h"
#include "ui/canvas/glyph.h"
#include "ui/widgets/lines.h"
#include "ui/widgets/plot.h"
#include "ui/widgets/registry.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS_FOR_TIME_AXIS = 6, COLUMNS_FOR_VALUE_AXIS = 24, LEGEND_GAP = 2, DETAIL_SIZE = 128 };

struct chart {
    struct rect plot; /* as last drawn, for clicks */
    struct rect legend;
    struct axis axis;
    /* For a stack: the sum of each series and those under it, among the series in `summed`. */
    struct expression *sums[PLOT_MAX_TRACES];
    uint64_t summed;
};

/* What one draw works with. */
struct drawing {
    const struct widget_context *context;
    struct canvas *canvas;
    struct lines lines;
    struct trace traces[PLOT_MAX_TRACES];
    struct trace sums[PLOT_MAX_TRACES]; /* `columns` is NULL where there is none */
    uint64_t present;                   /* a bit for each of the panel's series that has data */
    bool stacked;
    struct rect plot;
    struct value_scale scale;
};

static void forget_sums(void *state)
{
    struct chart *chart = state;
    for (size_t i = 0; i < PLOT_MAX_TRACES; i++) {
        expression_free(chart->sums[i]);
        chart->sums[i] = NULL;
    }
}

static uint64_t bit_of(const struct drawing *drawing, int index)
{
    return UINT64_C(1) << (drawing->lines.items[index].series - drawing->context->panel->series) %
                              64;
}

/* Peaks cannot be added, as they may lie at different times: a stack needs the peaks of sums. */
static void compile_sums(struct chart *chart, const struct drawing *drawing)
{
    struct buffer source = {0};
    forget_sums(chart);
    chart->summed = drawing->present;
    for (int i = 0; i < drawing->lines.count; i++) {
        struct error err;
        const bool first = source.length == 0;
        const struct expression *value = drawing->lines.items[i].series->value;
        if (drawing->present & bit_of(drawing, i)) {
            buffer_printf(&source, "%s(%s)", first ? "" : "+", expression_source(value));
            chart->sums[i] = first ? expression_copy(value)
                                   : expression_compile(buffer_text(&source), NULL, NULL, &err);
        }
    }
    buffer_free(&source);
}

/* The plot scrolls by whole cells, so that between those steps only its last cell changes. */
static struct samples fetch(struct chart *chart, const struct drawing *drawing,
                            const struct expression *expression, struct trace *trace)
{
    const int count = 2 * drawing->plot.width;
    const struct samples samples = panel_series(drawing->context, expression, (size_t)count);
    const bool odd = fabs(fmod(round(samples.axis.start / samples.axis.width), 2)) == 1;
    chart->axis = samples.axis;
    chart->axis.start += odd ? samples.axis.width : 0;
    trace->columns = samples.columns + odd;
    trace->count = count - odd;
    trace->peak = fmax(fmax(fabs(samples.min), fabs(samples.max)), 0);
    return samples;
}

static void fetch_all(struct chart *chart, struct drawing *drawing)
{
    for (int i = 0; i < drawing->lines.count; i++) {
        const struct line *line = &drawing->lines.items[i];
        drawing->traces[i] = (struct trace){.index = i, .color = line->color};
        if (!isnan(fetch(chart, drawing, line->series->value, &drawing->traces[i]).max)) {
            drawing->present |= bit_of(drawing, i);
        }
    }
    if (drawing->stacked && chart->summed != drawing->present) {
        compile_sums(chart, drawing);
    }
    for (int i = 0; drawing->stacked && i < drawing->lines.count; i++) {
        if (chart->sums[i] != NULL) {
            fetch(chart, drawing, chart->sums[i], &drawing->sums[i]);
        }
    }
}

static double cell_peak(const struct trace *trace, int x)
{
    if (trace->columns == NULL) {
        return NAN;
    }
    return fmax(trace->columns[2 * x].max,
                trace->columns[int_min(2 * x + 1, trace->count - 1)].max);
}

/* Returns the top of the whole stack. Where a sum is absent, the parts that are known are added. */
static double stack_tops(const struct drawing *drawing, int x, double *tops)
{
    double top = NAN;
    for (int i = 0; i < drawing->lines.count; i++) {
        const double sum = cell_peak(&drawing->sums[i], x);
        const double own = cell_peak(&drawing->traces[i], x);
        top = !isnan(sum) ? sum : isnan(own) ? top : fmax(top, 0) + own;
        tops[i] = top;
    }
    return top;
}

static void make_scale(struct drawing *drawing)
{
    const struct widget_context *context = drawing->context;
    struct scale_request request = {
        .least = NAN,
        .most = NAN,
        .low = panel_number(context, context->panel->min),
        .high = panel_number(context, context->panel->max),
        .log = context->panel->scale == SCALE_LOG,
        .intervals = drawing->plot.height < 8 ? 2 : drawing->plot.height / 3 + 1,
    };
    for (int i = drawing->lines.count - 1; i >= 0; i--) {
        const struct trace *trace = &drawing->traces[i];
        const enum unit unit = drawing->lines.items[i].reading.unit;
        request.unit = unit != UNIT_NONE ? unit : request.unit;
        for (int x = 0; x < trace->count; x++) {
            scale_include(&request, trace->columns[x].min);
            scale_include(&request, trace->columns[x].max);
        }
    }
    for (int x = 0; drawing->stacked && x < drawing->plot.width; x++) {
        double tops[PLOT_MAX_TRACES];
        request.most = fmax(request.most, stack_tops(drawing, x, tops));
    }
    drawing->scale = scale_make(&request);
}

static void draw_value_axis(const struct drawing *drawing, struct rect gutter)
{
    const struct value_scale *scale = &drawing->scale;
    const struct rect line = rect_cut_right(&gutter, 1);
    canvas_fill(drawing->canvas, line, GLYPH_VERTICAL, pen_of(ROLE_BORDER));
    int free_from = gutter.y;
    for (size_t i = scale->tick_count; i-- > 0;) {
        const int y = plot_row(drawing->plot, scale, scale->ticks[i]);
        const struct shown label = scale_label(scale->ticks[i], scale->unit);
        const bool is_end = i == 0 || i + 1 == scale->tick_count;
        const bool crowded = y <= free_from || y + 2 >= gutter.y + gutter.height;
        if (y >= free_from && (is_end || !crowded) && (int)strlen(label.text) <= gutter.width) {
            canvas_label(drawing->canvas, rect_row(gutter, y - gutter.y), label.text, ALIGN_RIGHT,
                         pen_of(ROLE_MUTED));
            canvas_put(drawing->canvas, line.x, y, GLYPH_TICK_LEFT, pen_of(ROLE_BORDER));
            free_from = y + 1;
        }
    }
}

/* The rules go under the data, and their labels over it. */
static void draw_thresholds(const struct drawing *drawing, const struct threshold *thresholds,
                            size_t count, bool labels)
{
    for (size_t i = 0; i < 2 * count; i++) {
        const struct threshold *threshold = &thresholds[i / 2];
        const double value =
            panel_number(drawing->context, i % 2 == 0 ? threshold->above : threshold->below);
        if (!(value >= drawing->scale.low && value <= drawing->scale.high)) {
            continue;
        }
        const struct rect row = rect_row(
            drawing->plot, plot_row(drawing->plot, &drawing->scale, value) - drawing->plot.y);
        if (labels) {
            const struct shown number = scale_label(value, drawing->scale.unit);
            canvas_caption(drawing->canvas, row,
                           threshold->label != NULL ? threshold->label : number.text, ALIGN_LEFT,
                           pen_of(threshold->color));
        } else {
            canvas_fill(drawing->canvas, row, GLYPH_DASHED, pen_of(threshold->color));
        }
    }
}

static void draw_all_thresholds(const struct drawing *drawing, bool labels)
{
    const struct panel *panel = drawing->context->panel;
    draw_thresholds(drawing, panel->thresholds, panel->threshold_count, labels);
    for (int i = 0; i < drawing->lines.count; i++) {
        const struct view_series *series = drawing->lines.items[i].series;
        draw_thresholds(drawing, series->thresholds, series->threshold_count, labels);
    }
}

static void draw_stack(const struct drawing *drawing)
{
    const struct rect plot = drawing->plot;
    for (int x = 0; x < plot.width; x++) {
        double tops[PLOT_MAX_TRACES];
        stack_tops(drawing, x, tops);
        plot_stack(drawing->canvas, (struct rect){plot.x + x, plot.y, 1, plot.height},
                   &drawing->scale, drawing->traces, tops, drawing->lines.count);
    }
}

static int largest_first(const void *left, const void *right)
{
    const struct trace *a = left;
    const struct trace *b = right;
    return a->peak > b->peak ? -1 : a->peak < b->peak ? 1 : a->index - b->index;
}

/* Smaller areas lie in front. With no colour they would not show there, so all are then lines. */
static void draw_data(const struct drawing *drawing)
{
    const int count = drawing->lines.count;
    if (drawing->stacked) {
        draw_stack(drawing);
    } else if (drawing->context->panel->style == CHART_AREA &&
               (count == 1 || !drawing->canvas->colorless)) {
        struct trace traces[PLOT_MAX_TRACES];
        memcpy(traces, drawing->traces, sizeof traces);
        qsort(traces, (size_t)count, sizeof traces[0], largest_first);
        for (int i = 0; i < count; i++) {
            plot_area(drawing->canvas, drawing->plot, &drawing->scale, &traces[i]);
        }
    } else {
        for (int i = count - 1; i >= 0; i--) {
            plot_line(drawing->canvas, drawing->plot, &drawing->scale, &drawing->traces[i]);
        }
    }
}

/* Each line ends in the shape that it has in the legend, so colour is not all that tells them. */
static void draw_markers(const struct drawing *drawing, struct rect column)
{
    for (int i = drawing->lines.count - 1; i >= 0 && column.width > 0; i--) {
        const struct line *line = &drawing->lines.items[i];
        if (!isnan(line->reading.number)) {
            canvas_put(drawing->canvas, column.x,
                       plot_row(drawing->plot, &drawing->scale, line->reading.number),
                       plot_marker(drawing->canvas, i, false), pen_of(line->color));
        }
    }
}

static int entry_width(const struct line *line)
{
    return 3 + canvas_measure(line->label) + line_value_width(line);
}

/* Empty while any of it is unknown. */
static const char *detail_of(const struct drawing *drawing, const struct line *line,
                             char room[DETAIL_SIZE])
{
    const struct text_template *detail = line->series->detail;
    bool is_known = detail != NULL;
    for (size_t i = 0; is_known && i < detail->part_count; i++) {
        const struct expression *value = detail->parts[i].value;
        is_known = value == NULL ||
                   session_value(drawing->context->session, value).quality != QUALITY_ABSENT;
    }
    return lines_expand_template(is_known ? detail : NULL, drawing->context->session, room,
                                 DETAIL_SIZE);
}

/* Details are given from the last line back, while the whole legend fits in one row. */
static int first_with_detail(const struct drawing *drawing, int width)
{
    int spare = width + LEGEND_GAP;
    for (int i = 0; i < drawing->lines.count; i++) {
        spare -= entry_width(&drawing->lines.items[i]) + LEGEND_GAP;
    }
    int first = drawing->lines.count;
    for (char detail[DETAIL_SIZE]; first > 0; first--) {
        spare -= 1 + canvas_measure(detail_of(drawing, &drawing->lines.items[first - 1], detail));
        if (spare < 0) {
            break;
        }
    }
    return first;
}

/* Takes as many rows as it needs, up to `most`. */
static void draw_legend(const struct drawing *drawing, struct rect *area, int most)
{
    struct rect row = rect_cut_top(area, 1);
    const int first_detail = first_with_detail(drawing, row.width);
    for (int i = 0, rows = 1; i < drawing->lines.count; i++) {
        const struct line *line = &drawing->lines.items[i];
        const int width = entry_width(line);
        if (width > row.width && i > 0) {
            if (rows++ >= most) {
                snprintf(drawing->context->note, WIDGET_NOTE_SIZE, "+%d more",
                         drawing->lines.count - i);
                return;
            }
            row = rect_cut_top(area, 1);
        }
        struct rect entry = rect_cut_left(&row, width);
        const struct rect value = rect_cut_right(&entry, line_value_width(line));
        canvas_put(drawing->canvas, rect_cut_left(&entry, 2).x, entry.y,
                   plot_marker(drawing->canvas, i, drawing->stacked), pen_of(line->color));
        entry.width--;
        canvas_label(drawing->canvas, entry, line->label, ALIGN_LEFT, pen_of(ROLE_TEXT));
        const int drawn = line_draw_value(line, drawing->canvas, value, ALIGN_LEFT);
        char detail[DETAIL_SIZE];
        if (i >= first_detail && line->series->detail != NULL) {
            canvas_text(drawing->canvas, value.x + drawn + 1, value.y,
                        detail_of(drawing, line, detail), pen_of(ROLE_MUTED));
            rect_cut_left(&row, canvas_measure(detail) + 1);
        }
        rect_cut_left(&row, LEGEND_GAP);
    }
}

static void note_absence(const struct drawing *drawing)
{
    char *note = drawing->context->note;
    for (int i = 0; i < drawing->lines.count && note[0] == '\0'; i++) {
        const struct reading *reading = &drawing->lines.items[i].reading;
        if (reading->quality == QUALITY_ABSENT && reading->note[0] != '\0') {
            snprintf(note, WIDGET_NOTE_SIZE, "n/a: %s", reading->note);
        }
    }
}

static void begin_drawing(struct drawing *drawing, const struct widget_context *context,
                          struct canvas *canvas)
{
    *drawing = (struct drawing){
        .context = context, .canvas = canvas, .stacked = context->panel->style == CHART_STACKED};
    lines_read(&drawing->lines, context);
    drawing->lines.count = int_min(drawing->lines.count, PLOT_MAX_TRACES);
}

static void refresh(void *state, const struct widget_context *context, struct canvas *canvas)
{
    const struct chart *chart = state;
    struct rect area = chart->legend;
    if (!rect_is_empty(area) && !rect_is_empty(chart->plot)) {
        struct drawing drawing;
        begin_drawing(&drawing, context, canvas);
        canvas_fill(canvas, area, ' ', pen_of(ROLE_TEXT));
        draw_legend(&drawing, &area, area.height);
    }
}

static void draw(void *state, const struct widget_context *context, struct canvas *canvas,
                 struct rect area)
{
    struct chart *chart = state;
    const struct rect whole = area;
    struct drawing drawing;
    begin_drawing(&drawing, context, canvas);
    if (context->panel->legend && area.height > 1) {
        draw_legend(&drawing, &area, (area.height + 1) / 4);
    }
    chart->legend = (struct rect){whole.x, whole.y, whole.width, whole.height - area.height};
    struct rect times = rect_cut_bottom(&area, whole.height >= ROWS_FOR_TIME_AXIS);
    const struct rect gutter =
        rect_cut_left(&area, area.width >= COLUMNS_FOR_VALUE_AXIS ? SCALE_LABEL_WIDTH + 1 : 0);
    const struct rect markers = rect_cut_right(&area, area.width > 8);
    drawing.plot = area;
    fetch_all(chart, &drawing);
    chart->plot = drawing.present != 0 ? area : (struct rect){0};
    if (drawing.present == 0) {
        canvas_fill(canvas, whole, ' ', pen_of(ROLE_TEXT));
        context->note[0] = '\0';
        if (!lines_draw_absent(&drawing.lines, canvas, whole)) {
            draw_absent(canvas, whole, "n/a", "there is no number to draw yet");
        }
        return;
    }
    note_absence(&drawing);
    make_scale(&drawing);
    draw_value_axis(&drawing, gutter);
    draw_all_thresholds(&drawing, false);
    draw_data(&drawing);
    draw_all_thresholds(&drawing, true);
    if (!drawing.stacked) {
        draw_markers(&drawing, markers);
    }
    if (rect_is_empty(times) && context->note[0] == '\0') {
        snprintf(context->note, WIDGET_NOTE_SIZE, "last %s",
                 unit_format(context->span, UNIT_SECONDS).text);
    }
    times.x = area.x;
    times.width = area.width;
    draw_time_axis(canvas, times, context, chart->axis);
}

static struct widget_outcome click(void *state, const struct widget_context *context,
                                   struct rect area, int x, int y)
{
    (void)context;
    (void)area;
    const struct chart *chart = state;
    return time_axis_click(chart->plot, chart->axis, x, y);
}

const struct widget_ops chart_widget = {
    .least = {20, 3},
    .state_size = sizeof(struct chart),
    .release = forget_sums,
    .draw = draw,
    .refresh = refresh,
    .click = click,
};
