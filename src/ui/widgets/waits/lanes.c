#include "ui/widgets/waits/lanes.h"

#include "ui/canvas/glyph.h"
#include "ui/widgets/plot.h"

#include <math.h>

static struct lane_summary draw_marks(struct lane_painter *painter, const struct lane_row *row,
                                      struct rect plot)
{
    (void)row;
    struct session *session = painter->context->session;
    const struct axis axis = painter->strip->axis;
    int free_until = plot.width;
    for (size_t i = session_events(session, MARK_KINDS, axis.start, INFINITY).count; i-- > 0;) {
        const struct event event = session_event(session, i);
        const struct event_style style = event_style(&event);
        const int column = strip_column_at(axis, event.start);
        const int x = column < plot.width ? column : plot.width - 1;
        if (x < 0 || x >= free_until) {
            continue;
        }
        canvas_put(painter->canvas, plot.x + x, plot.y,
                   event.kind == EVENT_MARK ? GLYPH_DIAMOND : (uint32_t)style.letter,
                   pen_bold(style.color));
        if (free_until - x > 5) {
            canvas_label(painter->canvas,
                         (struct rect){plot.x + x + 1, plot.y, free_until - x - 2, 1}, event.name,
                         ALIGN_LEFT, pen_of(style.color));
        }
        free_until = x;
    }
    return (struct lane_summary){.label = ""};
}

/* In dots where it has the height, which sets it apart from the solid lanes of waits. */
static void draw_samples(struct canvas *canvas, struct rect plot, const struct samples *samples,
                         double top, enum role color)
{
    if (plot.height == 1 || !(top > 0)) {
        double values[CANVAS_MAX_WIDTH];
        for (int x = 0; x < plot.width; x++) {
            values[x] = samples->columns[x].max;
        }
        draw_sparkline(canvas, plot, values, (size_t)plot.width, top * 8 / 7, color);
        return;
    }
    struct bucket halves[2 * CANVAS_MAX_WIDTH];
    for (int x = 0; x < 2 * plot.width; x++) {
        halves[x] = samples->columns[x / 2];
    }
    plot_area(canvas, plot, &(struct value_scale){.high = top},
              &(struct trace){.columns = halves, .count = 2 * plot.width, .color = color});
}

static struct lane_summary draw_series(struct lane_painter *painter, const struct lane_row *row,
                                       struct rect plot)
{
    const struct widget_context *context = painter->context;
    const struct view_series *series = row->series;
    const double max =
        series->max != NULL ? session_value(context->session, series->max).number : (double)NAN;
    const struct samples samples =
        session_series(context->session, series->value, context->span, (size_t)plot.width);
    draw_samples(painter->canvas, plot, &samples, fmax(max, samples.max), row->color);
    const struct reading now = session_value(context->session, series->value);
    const enum unit unit = series->unit != UNIT_LIMIT ? series->unit : now.unit;
    return (struct lane_summary){"now", show_number(now.number, unit, now.quality),
                                 .pen = draw_pen_for_quality(now.quality, pen_of(ROLE_TEXT))};
}

struct lane_summary lane_draw(struct lane_painter *painter, const struct lane_row *row,
                              struct rect plot)
{
    static struct lane_summary (*const drawers[])(struct lane_painter *, const struct lane_row *,
                                                  struct rect) = {
        [ROW_SERIES] = draw_series,      [ROW_PHASES] = lane_draw_phases,
        [ROW_LONGEST] = lane_draw_waits, [ROW_SUM] = lane_draw_waits,
        [ROW_REACH] = lane_draw_waits,   [ROW_MARKS] = draw_marks,
    };
    const struct lane_summary summary = drawers[row->kind](painter, row, plot);
    painter->drew_polled = painter->drew_polled || summary.polled;
    return summary;
}
