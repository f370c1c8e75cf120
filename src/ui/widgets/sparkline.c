/* A strip of history for each series, between its label and its value. */
#include "ui/widgets/lines.h"
#include "ui/widgets/registry.h"
#include "ui/widgets/scale.h"

#include <math.h>
#include <stdio.h>

enum { PEAK_WIDTH = 17, WIDE_PANEL = 70 };

/* Returns the peak. */
static struct reading draw_history(struct canvas *canvas, struct rect area, const struct line *line,
                                   const struct widget_context *context)
{
    const struct samples samples = panel_series(context, line->series->value, (size_t)area.width);
    double least = NAN;
    for (int x = 0; x < area.width; x++) {
        least = samples.columns[x].max > 0 ? fmin(least, samples.columns[x].max) : least;
    }
    const bool log = context->panel->scale == SCALE_LOG;
    const struct value_scale scale = scale_make(&(struct scale_request){
        .least = log ? least / 2 : samples.min,
        .most = samples.max,
        .low = panel_number(context, context->panel->min),
        .high = fmax(line_max(line, context), samples.max),
        .log = log,
        .unit = line->reading.unit,
    });
    double shares[CANVAS_MAX_WIDTH];
    for (int x = 0; x < area.width; x++) {
        const double value = samples.columns[x].max;
        shares[x] = isnan(value) ? NAN : scale_share(&scale, value);
    }
    /* The top eighth stays clear, or strips in adjacent rows would run together. */
    draw_sparkline(canvas, area, shares, (size_t)area.width, 1 + 1.0 / (8 * area.height - 1),
                   line->color);
    const bool rough = samples.rough || line->reading.quality == QUALITY_ESTIMATE;
    return (struct reading){.number = samples.max,
                            .quality = rough ? QUALITY_ESTIMATE : QUALITY_EXACT};
}

static void draw_strip(struct canvas *canvas, struct rect area, const struct lines *lines,
                       const struct line *line, const struct widget_context *context)
{
    const int last = area.height - 1;
    const bool nameless = lines_need_no_label(lines, context->panel);
    const struct rect peak = rect_cut_right(&area, area.width >= WIDE_PANEL ? PEAK_WIDTH : 0);
    const struct rect label =
        rect_cut_left(&area, nameless ? 0 : int_min(lines->label_width, area.width / 3));
    rect_cut_left(&area, !nameless);
    const struct rect value = rect_cut_right(&area, lines_value_width(lines) + 1);
    canvas_label(canvas, rect_row(label, last), line->label, ALIGN_LEFT, pen_of(ROLE_TEXT));
    line_draw_value(line, canvas, rect_row(value, last), ALIGN_RIGHT);
    if (rect_is_empty(area)) {
        return;
    }
    char text[256];
    const struct reading most = draw_history(canvas, area, line, context);
    if (isnan(most.number)) {
        canvas_label(canvas, rect_row(area, last), line_detail(line, context, text, sizeof text),
                     ALIGN_LEFT, pen_of(ROLE_MUTED));
    } else {
        snprintf(text, sizeof text, "  max %s",
                 show_number(most.number, line->reading.unit, most.quality).text);
        canvas_label(canvas, rect_row(peak, last), text, ALIGN_LEFT, pen_of(ROLE_MUTED));
    }
}

static void draw(void *state, const struct widget_context *context, struct canvas *canvas,
                 struct rect area)
{
    struct lines lines;
    lines_read(&lines, context);
    if (lines_draw_absent(&lines, canvas, area)) {
        return;
    }
    const int rows = int_max(1, area.height / lines.count);
    for (int i = scroll_settle(state, context, lines.count, area.height);
         i < lines.count && area.height > 0; i++) {
        draw_strip(canvas, rect_cut_top(&area, rows), &lines, &lines.items[i], context);
    }
}

const struct widget_ops sparkline_widget = {
    .least = {20, 1},
    .state_size = sizeof(struct scroll),
    .fit = lines_fit,
    .draw = draw,
    .act = scroll_act,
};
