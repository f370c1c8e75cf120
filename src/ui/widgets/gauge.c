/* A meter for each series: label, bar, value, and how much of the whole that is. */
#include "ui/widgets/lines.h"
#include "ui/widgets/registry.h"

#include <math.h>
#include <stdio.h>

enum { LEAST_BAR = 8, SHARE_WIDTH = 5, DETAIL_SIZE = 256, DETAIL_GRAIN = 4 };

/* The widths of a row's parts, from left to right; the bar has the rest. 0 leaves a part out. */
struct parts {
    int label;
    int value;
    int share;
    int detail;
};

static double full_scale(const struct line *line, const struct widget_context *context)
{
    const double max = line_max(line, context);
    return isnan(max) && line->reading.unit == UNIT_RATIO ? 1 : max;
}

static bool shows_share(const struct line *line, const struct widget_context *context)
{
    return line->reading.unit != UNIT_RATIO && line_max(line, context) > 0;
}

static const char *detail_of(const struct line *line, const struct widget_context *context,
                             char out[DETAIL_SIZE])
{
    if (line->series->detail == NULL && shows_share(line, context)) {
        snprintf(out, DETAIL_SIZE, "of %s",
                 unit_format(line_max(line, context), line->reading.unit).text);
        return out;
    }
    return lines_expand_template(line->series->detail, context->session, out, DETAIL_SIZE);
}

static struct parts measure(const struct lines *lines, const struct widget_context *context,
                            int width)
{
    const bool nameless = lines_need_no_label(lines, context->panel);
    struct parts parts = {.label = nameless ? 0 : int_min(lines->label_width, width / 3) + 1,
                          .value = lines_value_width(lines) + 1};
    for (int i = 0; i < lines->count; i++) {
        const struct line *line = &lines->items[i];
        char text[DETAIL_SIZE];
        if (line->reading.quality != QUALITY_ABSENT) {
            const int detail = canvas_measure(detail_of(line, context, text));
            parts.detail = int_max(parts.detail, detail > 0 ? detail + 1 : 0);
            parts.share = shows_share(line, context) ? SHARE_WIDTH : parts.share;
        }
    }
    /* Rounded up, so that the bar seldom changes its length with the digits beside it. */
    parts.detail = (parts.detail + DETAIL_GRAIN - 1) / DETAIL_GRAIN * DETAIL_GRAIN;
    const int spare = width - parts.label - parts.value - LEAST_BAR;
    parts.detail = parts.detail <= spare ? parts.detail : 0;
    parts.share = parts.share + parts.detail <= spare ? parts.share : 0;
    return parts;
}

static void draw_gauge(struct canvas *canvas, struct rect row, const struct line *line,
                       const struct widget_context *context, struct parts parts)
{
    char text[DETAIL_SIZE];
    struct rect label = rect_cut_left(&row, parts.label);
    label.width--;
    canvas_label(canvas, label, line->label, ALIGN_LEFT, pen_of(ROLE_TEXT));
    if (line->reading.quality == QUALITY_ABSENT) {
        rect_cut_left(&row, line_draw_value(line, canvas, row, ALIGN_LEFT) + 2);
        canvas_label(canvas, row, line_detail(line, context, text, sizeof text), ALIGN_LEFT,
                     pen_of(ROLE_MUTED));
        return;
    }
    const double low = panel_number(context, context->panel->min);
    const double from = isfinite(low) ? low : 0;
    const double share = (line->reading.number - from) / (full_scale(line, context) - from);
    struct rect detail = rect_cut_right(&row, parts.detail);
    rect_cut_left(&detail, 1);
    canvas_label(canvas, detail, detail_of(line, context, text), ALIGN_LEFT, pen_of(ROLE_MUTED));
    line_draw_value(line, canvas, rect_cut_right(&row, parts.value), ALIGN_RIGHT);
    const struct rect percent = rect_cut_right(&row, parts.share);
    if (shows_share(line, context) && fabs(share) < 10) {
        snprintf(text, sizeof text, "%.0f%%", share * 100);
        canvas_label(canvas, percent, text, ALIGN_RIGHT, pen_of(ROLE_TEXT));
    }
    if (isfinite(share)) {
        draw_meter(canvas, row, share, line->level != ROLE_LIMIT ? line->level : line->color);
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
    const struct parts parts = measure(&lines, context, area.width);
    const int pitch = area.height >= 2 * lines.count ? 2 : 1;
    lines_keep_worst(&lines, area.height);
    const int first = scroll_settle(state, context, lines.count, area.height);
    rect_cut_top(&area, (area.height - (lines.count - 1) * pitch - 1) / 2);
    for (int i = first; i < lines.count && area.height > 0; i++) {
        draw_gauge(canvas, rect_row(area, 0), &lines.items[i], context, parts);
        rect_cut_top(&area, pitch);
    }
}

const struct widget_ops gauge_widget = {
    .least = {18, 1},
    .live = true,
    .state_size = sizeof(struct scroll),
    .fit = lines_fit,
    .draw = draw,
    .act = scroll_act,
};
