/* The bytes in use in each state of region, stacked over time. */
#include "base/memory.h"
#include "ui/draw.h"
#include "ui/glyph.h"
#include "ui/widgets/regions/occupancy.h"
#include "ui/widgets/regions/palette.h"
#include "ui/widgets/registry.h"

#include <stdlib.h>

enum { SCALE_WIDTH = 10, ROWS_BETWEEN_LABELS = 4 };

struct region_totals {
    struct heap_map heap;
    uint32_t states_seen;
};

static void *totals_create(const struct panel *panel)
{
    (void)panel;
    return memory_alloc(1, sizeof(struct region_totals));
}

static void totals_destroy(void *state)
{
    struct region_totals *totals = state;
    heap_map_free(&totals->heap);
    free(totals);
}

/* A label tells the bytes at the top of its row. */
static void draw_scale(struct canvas *canvas, struct rect area, const struct heap_map *heap)
{
    const struct rect line = rect_cut_right(&area, 1);
    rect_cut_right(&area, 1);
    canvas_fill(canvas, line, GLYPH_VERTICAL, pen_of(ROLE_BORDER));
    for (int row = 0; row < area.height; row += ROWS_BETWEEN_LABELS) {
        const double value = heap->size * (area.height - row) / area.height;
        canvas_label(canvas, rect_row(area, row),
                     unit_format(value, heap->has_sizes ? UNIT_BYTES : UNIT_COUNT).text,
                     ALIGN_RIGHT, pen_of(ROLE_MUTED));
        canvas_put(canvas, line.x, line.y + row, GLYPH_TICK_LEFT, pen_of(ROLE_BORDER));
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
        legend_draw_flow(&legend, canvas,
                         rect_cut_top(&area, legend_draw_flow(&legend, NULL, area) > 1 ? 2 : 1));
    }
    struct rect axis_row = rect_cut_bottom(&area, area.height > 2 ? 1 : 0);
    if (area.width > 3 * SCALE_WIDTH) {
        draw_scale(canvas, rect_cut_left(&area, SCALE_WIDTH), &totals->heap);
        rect_cut_left(&axis_row, SCALE_WIDTH);
    }
    occupancy_draw(context, canvas, area, WHOLE_HEAP, totals->heap.size);
    if (!rect_is_empty(axis_row)) {
        draw_time_axis(canvas, axis_row, context,
                       session_axis(context->session, context->span, (size_t)axis_row.width));
    }
}

const struct widget_ops region_totals_widget = {
    .least = {20, 3},
    .create = totals_create,
    .destroy = totals_destroy,
    .draw = totals_draw,
};
