/* The bytes in use in each state of region, stacked over time. */
#include "ui/canvas/glyph.h"
#include "ui/widgets/draw.h"
#include "ui/widgets/plot.h"
#include "ui/widgets/regions/occupancy.h"
#include "ui/widgets/regions/palette.h"
#include "ui/widgets/registry.h"

#include <math.h>

enum { SCALE_WIDTH = SCALE_LABEL_WIDTH + 1, ROWS_BETWEEN_LABELS = 3 };

struct region_totals {
    struct heap_map heap;
    uint32_t states_seen;
};

static void totals_release(void *state)
{
    heap_map_free(&((struct region_totals *)state)->heap);
}

static void draw_scale(struct canvas *canvas, struct rect area, const struct value_scale *scale)
{
    const struct rect line = rect_cut_right(&area, 1);
    canvas_fill(canvas, line, GLYPH_VERTICAL, pen_of(ROLE_BORDER));
    for (size_t i = 0; i < scale->tick_count; i++) {
        const int y = plot_row(area, scale, scale->ticks[i]);
        canvas_label(canvas, (struct rect){area.x, y, area.width, 1},
                     scale_label(scale->ticks[i], scale->unit).text, ALIGN_RIGHT,
                     pen_of(ROLE_MUTED));
        canvas_put(canvas, line.x, y, GLYPH_TICK_LEFT, pen_of(ROLE_BORDER));
    }
}

static void totals_draw(void *state, const struct widget_context *context, struct canvas *canvas,
                        struct rect area)
{
    struct region_totals *totals = state;
    heap_map_read(&totals->heap, context->frame);
    if (totals->heap.count == 0) {
        draw_absent(canvas, area, "regions: n/a", heap_map_absence(context->frame));
        return;
    }
    if (context->panel->legend && area.height > 4) {
        struct legend legend;
        legend_make(&legend, &totals->heap, REGIONS_BY_STATE, &totals->states_seen);
        legend_draw_flow(
            &legend, canvas,
            rect_cut_top(&area, legend_draw_flow(&legend, NULL, area).height > 1 ? 2 : 1));
    }
    struct rect axis_row = rect_cut_bottom(&area, area.height > 2 ? 1 : 0);
    const struct rect gutter = rect_cut_left(&area, area.width > 3 * SCALE_WIDTH ? SCALE_WIDTH : 0);
    rect_cut_left(&axis_row, gutter.width);
    /* The whole heap is the measure, unless that would leave most of the chart blank. */
    const double peak = occupancy_peak(context, area.width);
    const struct value_scale scale = scale_make(&(struct scale_request){
        .most = peak,
        .high = peak > totals->heap.size / 2 ? totals->heap.size : (double)NAN,
        .unit = totals->heap.has_sizes ? UNIT_BYTES : UNIT_COUNT,
        .intervals = int_max(1, area.height / ROWS_BETWEEN_LABELS),
    });
    if (gutter.width > 0) {
        draw_scale(canvas, gutter, &scale);
    }
    occupancy_draw(context, canvas, area, WHOLE_HEAP, scale.high);
    if (!rect_is_empty(axis_row)) {
        draw_time_axis(canvas, axis_row, context,
                       session_axis(context->session, context->span, (size_t)axis_row.width));
    }
}

const struct widget_ops region_totals_widget = {
    .least = {20, 3},
    .live = true,
    .state_size = sizeof(struct region_totals),
    .release = totals_release,
    .draw = totals_draw,
};
