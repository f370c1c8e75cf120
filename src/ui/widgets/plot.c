#include "ui/widgets/plot.h"

#include "ui/canvas/glyph.h"

#include <limits.h>
#include <math.h>

enum { DOT_ROWS = 4, SHAPES = 8 };

/* Dots from `low` to `high`, counted up from the bottom of the plot. */
struct stroke {
    int low;
    int high;
};

static const struct stroke no_stroke = {INT_MAX, 0};

uint32_t plot_marker(const struct canvas *canvas, int index, bool stacked)
{
    static const uint32_t markers[SHAPES] = {U'●', U'◆', U'▲', U'■', U'▼', U'○', U'◇', U'△'};
    static const uint32_t shades[SHAPES] = {U'█', U'░', U'▓', U'▒', '#', ':', '%', '='};
    if (canvas->ascii) {
        return (uint32_t)(stacked ? "#:%=@+o." : "*o+x#%@=")[index % SHAPES];
    }
    if (stacked) {
        return canvas->colorless ? shades[index % SHAPES] : GLYPH_SQUARE;
    }
    return markers[index % SHAPES];
}

static int dot_of(struct rect plot, const struct value_scale *scale, double value)
{
    return (int)(scale_share(scale, value) * (plot.height * DOT_ROWS - 1) + 0.5);
}

int plot_row(struct rect plot, const struct value_scale *scale, double value)
{
    return plot.y + plot.height - 1 - dot_of(plot, scale, value) / DOT_ROWS;
}

/* The part of a stroke that lies in the cell `row` rows above the bottom. */
static uint32_t dots_in_row(struct stroke stroke, int side, int row)
{
    /* The lowest 0 to 4 dots of the left and of the right side. */
    static const uint8_t lowest[2][DOT_ROWS + 1] = {{0, 0x40, 0x44, 0x46, 0x47},
                                                    {0, 0x80, 0xA0, 0xB0, 0xB8}};
    const int from = int_clamp(stroke.low - row * DOT_ROWS, 0, DOT_ROWS);
    const int to = int_clamp(stroke.high + 1 - row * DOT_ROWS, 0, DOT_ROWS);
    return lowest[side][to] & ~(uint32_t)lowest[side][from];
}

static bool is_braille(uint32_t glyph)
{
    return glyph >= GLYPH_BRAILLE && glyph <= GLYPH_BRAILLE + 0xFF;
}

/* A cell has all the dots laid on it, but one colour: an area gets it only by having most. */
static void draw_strokes(struct canvas *canvas, struct rect column, const struct stroke strokes[2],
                         const struct trace *trace, bool is_area)
{
    const int lowest = int_min(strokes[0].low, strokes[1].low) / DOT_ROWS;
    const int highest = int_max(strokes[0].high, strokes[1].high) / DOT_ROWS;
    for (int row = lowest; row <= highest; row++) {
        const int y = column.y + column.height - 1 - row;
        const uint32_t dots = dots_in_row(strokes[0], 0, row) | dots_in_row(strokes[1], 1, row);
        const struct cell *cell = canvas_cell(canvas, column.x, y);
        const uint32_t all = dots | (is_braille(cell->glyph) ? cell->glyph - GLYPH_BRAILLE : 0);
        const bool yields = is_area && 2 * __builtin_popcount(dots) <= __builtin_popcount(all);
        if (dots != 0 && canvas->ascii) {
            const bool inside = is_area && row < highest;
            canvas_put(canvas, column.x, y, inside ? ':' : plot_marker(canvas, trace->index, false),
                       pen_of(trace->color));
        } else if (dots != 0) {
            canvas_put(canvas, column.x, y, GLYPH_BRAILLE + all,
                       yields ? cell->pen : pen_of(trace->color));
        }
    }
}

void plot_area(struct canvas *canvas, struct rect plot, const struct value_scale *scale,
               const struct trace *trace)
{
    const int zero = dot_of(plot, scale, 0);
    for (int x = 0; x < plot.width; x++) {
        struct stroke strokes[2] = {no_stroke, no_stroke};
        for (int side = 0; side < 2 && 2 * x + side < trace->count; side++) {
            const struct bucket *column = &trace->columns[2 * x + side];
            if (!isnan(column->max)) {
                strokes[side] = (struct stroke){int_min(zero, dot_of(plot, scale, column->min)),
                                                int_max(zero, dot_of(plot, scale, column->max))};
            }
        }
        draw_strokes(canvas, (struct rect){plot.x + x, plot.y, 1, plot.height}, strokes, trace,
                     true);
    }
}

/* Each column spans its least to its greatest value, so no peak is lost, and joins the last. */
void plot_line(struct canvas *canvas, struct rect plot, const struct value_scale *scale,
               const struct trace *trace)
{
    struct stroke before = no_stroke;
    for (int x = 0; x < plot.width; x++) {
        struct stroke strokes[2] = {no_stroke, no_stroke};
        for (int side = 0; side < 2 && 2 * x + side < trace->count; side++) {
            const struct bucket *column = &trace->columns[2 * x + side];
            if (isnan(column->max)) {
                before = no_stroke;
                continue;
            }
            const struct stroke own = {dot_of(plot, scale, column->min),
                                       dot_of(plot, scale, column->max)};
            strokes[side] = own;
            if (before.low <= before.high) {
                strokes[side].low = int_min(own.low, before.high + 1);
                strokes[side].high = int_max(own.high, before.low - 1);
            }
            before = own;
        }
        draw_strokes(canvas, (struct rect){plot.x + x, plot.y, 1, plot.height}, strokes, trace,
                     false);
    }
}

/* Of the layers in the cell from `foot` up, the one that covers most of it, but for `other`. */
static int widest_layer(const int *ends, int count, int foot, int other)
{
    int widest = other;
    for (int i = 0, most = 0; i < count; i++) {
        const int cover = int_min(ends[i], foot + 8) - int_max(i > 0 ? ends[i - 1] : 0, foot);
        if (i != other && cover > most) {
            widest = i;
            most = cover;
        }
    }
    return widest;
}

/* A cell has two colours, so it shows the two layers that cover most of it. */
static struct cell stack_cell(const struct canvas *canvas, const struct trace *traces,
                              const int *ends, int count, int foot)
{
    const int first = widest_layer(ends, count, foot, -1);
    const int second = widest_layer(ends, count, foot, first);
    const int lower = int_min(first, second);
    const int upper = int_max(first, second);
    const int filled = int_min(ends[count - 1] - foot, 8);
    const struct trace *most = &traces[int_max(first, 0)];
    if (canvas->ascii || canvas->colorless) {
        const uint32_t glyph =
            filled > 3 ? plot_marker(canvas, most->index, true) : glyph_lower_block(1);
        return (struct cell){.glyph = glyph, .pen = pen_of(most->color)};
    }
    if (filled < 8 || upper == lower) {
        return (struct cell){.glyph = glyph_lower_block(filled), .pen = pen_of(most->color)};
    }
    return (struct cell){.glyph = glyph_lower_block(ends[lower] - foot),
                         .pen = pen_on(traces[lower].color, traces[upper].color)};
}

void plot_stack(struct canvas *canvas, struct rect column, const struct value_scale *scale,
                const struct trace *traces, const double *tops, int count)
{
    int ends[PLOT_MAX_TRACES];
    int end = 0;
    double below = 0;
    /* Each is rounded by itself, so that a steady layer keeps its height as those below change. */
    for (int i = 0; i < count; i++) {
        const double top = fmax(below, scale_share(scale, tops[i]) * column.height * 8);
        end = int_min(end + (int)lround(top - below), column.height * 8);
        ends[i] = end;
        below = top;
    }
    for (int row = 0; row * 8 < end; row++) {
        const struct cell cell = stack_cell(canvas, traces, ends, count, row * 8);
        canvas_put(canvas, column.x, column.y + column.height - 1 - row, cell.glyph, cell.pen);
    }
}
