#include "ui/widgets/regions/occupancy.h"

#include "base/memory.h"
#include "ui/canvas/glyph.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A column with no frame of its own repeats the one before, for at most this many seconds. */
#define LONGEST_BRIDGE 10.0

enum { EIGHTHS = 8 };

struct occupancy_request {
    double index;
    double width; /* of a column, in seconds */
    size_t count;
};

/* The last frame in it: a mean would blur a collection into a state that never was. */
struct moment {
    double number; /* of the column, counted from time 0 */
    float bytes[STATE_FREE];
};

struct occupancy {
    struct occupancy_request request;
    struct heap_map heap;
    struct moment *moments; /* a ring, by number */
};

static struct moment *moment_for(const struct occupancy *occupancy, double number)
{
    return &occupancy->moments[(size_t)fabs(fmod(number, (double)occupancy->request.count))];
}

static void occupancy_add(void *state, const struct frame *frame, double time)
{
    struct occupancy *occupancy = state;
    const struct heap_map *heap = &occupancy->heap;
    heap_map_read(&occupancy->heap, frame);
    const double number = floor(time / occupancy->request.width);
    if (heap->count == 0 || !isfinite(number)) {
        return;
    }
    struct moment *moment = moment_for(occupancy, number);
    *moment = (struct moment){.number = number};
    if (occupancy->request.index != WHOLE_HEAP) {
        const struct shown_region *region =
            &heap->regions[heap_map_find(heap, occupancy->request.index)];
        if (!state_is_vacant(region->state)) {
            moment->bytes[region->state] =
                (float)(isnan(region->used) ? region->size : region->used);
        }
        return;
    }
    for (size_t i = 0; i < STATE_FREE; i++) {
        const struct state_total *total = &heap->totals[i];
        moment->bytes[i] = (float)(isnan(total->used) ? total->size : total->used);
    }
}

static void occupancy_reset(void *state)
{
    struct occupancy *occupancy = state;
    for (size_t i = 0; i < occupancy->request.count; i++) {
        occupancy->moments[i].number = NAN;
    }
}

static void occupancy_init(void *state, const void *argument)
{
    struct occupancy *occupancy = state;
    occupancy->request = *(const struct occupancy_request *)argument;
    occupancy->moments = memory_alloc(occupancy->request.count, sizeof *occupancy->moments);
}

static void occupancy_release(void *state)
{
    struct occupancy *occupancy = state;
    heap_map_free(&occupancy->heap);
    free(occupancy->moments);
}

/* A cell has two colours: that of the band at its foot, and that of the widest band above. */
static void draw_cell(struct canvas *canvas, int x, int y, const int ends[STATE_FREE], int foot)
{
    int parts[STATE_FREE];
    enum map_state lowest = STATE_FREE;
    enum map_state widest = STATE_FREE;
    int filled = 0;
    for (enum map_state state = 0; state < STATE_FREE; state++) {
        const int end = ends[state] - foot > EIGHTHS ? EIGHTHS : ends[state] - foot;
        parts[state] = end > filled ? end - filled : 0;
        filled += parts[state];
        if (parts[state] > 0 && lowest == STATE_FREE) {
            lowest = state;
        } else if (parts[state] > (widest != STATE_FREE ? parts[widest] : 0)) {
            widest = state;
        }
    }
    const enum map_state main =
        widest != STATE_FREE && parts[widest] > parts[lowest] ? widest : lowest;
    if (canvas->colorless || canvas->ascii) {
        const struct state_style *style = state_style(main);
        canvas_put(canvas, x, y, filled >= EIGHTHS / 2 ? (uint32_t)style->letter : '_',
                   pen_of(style->color));
    } else if (filled == EIGHTHS && widest != STATE_FREE) {
        canvas_put(canvas, x, y, glyph_lower_block(parts[lowest]),
                   pen_on(state_style(lowest)->color, state_style(widest)->color));
    } else {
        canvas_put(canvas, x, y, glyph_lower_block(filled), pen_of(state_style(main)->color));
    }
}

static void draw_moment(struct canvas *canvas, struct rect plot, int x, const struct moment *moment,
                        double top)
{
    const double most = plot.height * EIGHTHS;
    int ends[STATE_FREE];
    double sum = 0;
    for (size_t i = 0; i < STATE_FREE; i++) {
        sum += moment->bytes[i] > 0 ? (double)moment->bytes[i] : 0;
        const double end = sum / top * most;
        ends[i] = end < most ? (int)(end + 0.5) : (int)most;
        ends[i] += ends[i] == 0 && sum > 0 ? 1 : 0;
    }
    const int bottom = plot.y + plot.height - 1;
    canvas_put(canvas, x, bottom, GLYPH_DOT, pen_of(ROLE_FREE));
    for (int row = 0; row * EIGHTHS < ends[STATE_FREE - 1]; row++) {
        draw_cell(canvas, x, bottom - row, ends, row * EIGHTHS);
    }
}

static const struct occupancy *occupancy_on(const struct widget_context *context, struct axis axis,
                                            double index)
{
    static const struct fold_ops ops = {.state_size = sizeof(struct occupancy),
                                        .init = occupancy_init,
                                        .release = occupancy_release,
                                        .add = occupancy_add,
                                        .reset = occupancy_reset};
    const struct occupancy_request request = {index, axis.width, axis.count};
    char key[96];
    snprintf(key, sizeof key, "%a %a %zu", index, axis.width, axis.count);
    return session_fold(context->session, &ops, key, &request, axis.width * (double)axis.count);
}

double occupancy_peak(const struct widget_context *context, int width)
{
    const struct axis axis = session_axis(context->session, context->span, (size_t)width);
    const struct occupancy *occupancy = occupancy_on(context, axis, WHOLE_HEAP);
    const double first = round(axis.start / axis.width);
    double peak = 0;
    for (const struct moment *moment = occupancy->moments; moment < occupancy->moments + axis.count;
         moment++) {
        double sum = 0;
        for (size_t i = 0; i < STATE_FREE && moment->number >= first; i++) {
            sum += fmax(moment->bytes[i], 0);
        }
        peak = fmax(peak, sum);
    }
    return peak;
}

void occupancy_draw(const struct widget_context *context, struct canvas *canvas, struct rect plot,
                    double index, double top)
{
    if (rect_is_empty(plot)) {
        return;
    }
    const struct axis axis = session_axis(context->session, context->span, (size_t)plot.width);
    const struct occupancy *occupancy = occupancy_on(context, axis, index);
    const double first = round(axis.start / axis.width);
    const struct moment *shown = NULL;
    for (int x = 0; x < plot.width && isfinite(first); x++) {
        const struct moment *moment = moment_for(occupancy, first + x);
        shown = moment->number == first + x ? moment : shown;
        if (shown != NULL && (first + x - shown->number) * axis.width <= LONGEST_BRIDGE) {
            draw_moment(canvas, plot, plot.x + x, shown, top);
        }
    }
}
