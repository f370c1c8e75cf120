/* A lane of waits. Height and colour follow harm, so a healthy JVM leaves a low, quiet line. */
#include "ui/widgets/waits/lanes.h"

#include <math.h>

/* A share of the time is judged over this long, since one narrow column may be full by chance. */
#define JUDGED_SPAN 5.0

struct waits {
    int count;
    double width; /* of a column */
    double longest[CANVAS_MAX_WIDTH];
    double busy[CANVAS_MAX_WIDTH];
    bool only_summed[CANVAS_MAX_WIDTH]; /* its pauses have no length to draw */
    enum harm harm[CANVAS_MAX_WIDTH];
    bool by_longest;
    bool has_sums;
    bool polled;
    bool absent;
};

static bool has_any(const struct lane_column *column)
{
    return column->count > 0 || column->busy > 0;
}

/* From a counter of the time in them, which cannot tell one wait from another. */
static void read_counter(struct waits *waits, const struct widget_context *context,
                         const struct lane_row *row)
{
    const struct samples samples =
        session_series(context->session, row->rate, context->span, (size_t)waits->count);
    for (int x = 0; x < waits->count; x++) {
        waits->busy[x] = fmax(samples.columns[x].mean * samples.axis.width, 0);
    }
    waits->by_longest = false;
    waits->polled = true;
    waits->absent = isnan(samples.max);
}

static void read_events(struct waits *waits, const struct widget_context *context,
                        const struct strip *strip, const struct lane_row *row)
{
    const size_t count = (size_t)waits->count;
    const struct lane_column *columns =
        session_lane(context->session, row->events, context->span, count);
    const struct lane_column *sums =
        row->events == EVENT_PAUSE
            ? session_lane(context->session, EVENT_PAUSE_SUM, context->span, count)
            : NULL;
    bool has_singles = false;
    for (size_t x = 0; x < count; x++) {
        const struct lane_column *column = &columns[x];
        const bool is_summed = sums != NULL && has_any(&sums[x]);
        waits->longest[x] = column->count > 0 ? fmax(column->longest, 1e-9) : 0;
        waits->busy[x] = column->busy + (is_summed ? sums[x].busy : 0);
        waits->only_summed[x] = is_summed && !has_any(column);
        waits->has_sums |= is_summed;
        waits->polled |=
            is_summed || (strip->columns[x].polled_kinds & EVENT_BIT(row->events)) != 0;
        has_singles |= has_any(column);
    }
    if (!has_singles && !waits->has_sums && row->rate != NULL) {
        read_counter(waits, context, row);
    } else if (!has_singles && !waits->has_sums && sums != NULL) {
        waits->absent = session_why_no_pauses(context->session) != NULL;
    }
}

/* The columns that a long wait runs over show its length too. */
static void carry_over(struct waits *waits)
{
    double length = 0;
    double left = 0;
    for (int x = 0; x < waits->count; x++) {
        if (waits->longest[x] >= left && waits->longest[x] > 0) {
            length = left = waits->longest[x];
        }
        if (left > 0 || (waits->longest[x] == 0 && waits->busy[x] > 0 && !waits->only_summed[x])) {
            waits->longest[x] = fmax(waits->longest[x], left > 0 ? length : waits->busy[x]);
        }
        left -= waits->width;
    }
}

static void judge(struct waits *waits, enum event_kind kind)
{
    const int columns = (int)fmin(ceil(JUDGED_SPAN / waits->width), waits->count);
    const double span = fmax(columns * waits->width, JUDGED_SPAN);
    double sums[CANVAS_MAX_WIDTH + 1] = {0};
    for (int x = 0; x < waits->count; x++) {
        sums[x + 1] = sums[x] + waits->busy[x];
    }
    for (int x = 0; x < waits->count; x++) {
        const int from = int_clamp(x - columns / 2, 0, waits->count - columns);
        const double share = waits->busy[x] > 0 ? (sums[from + columns] - sums[from]) / span : 0;
        waits->harm[x] = harm_max(harm_of_share(kind, share),
                                  harm_of_wait(waits->by_longest ? waits->longest[x] : 0));
    }
}

static void read_waits(struct waits *waits, const struct widget_context *context,
                       const struct strip *strip, const struct lane_row *row)
{
    *waits = (struct waits){.count = (int)strip->axis.count,
                            .width = strip->axis.width,
                            .by_longest = row->kind != ROW_SUM};
    if (row->kind == ROW_REACH) {
        for (int x = 0; x < waits->count; x++) {
            waits->longest[x] = fmax(strip->columns[x].longest_reach, 0);
        }
    } else {
        read_events(waits, context, strip, row);
    }
    judge(waits, row->events);
}

static struct lane_summary sum_up(const struct waits *waits)
{
    double longest = 0;
    double sum = 0;
    enum harm harm = HARM_NONE;
    for (int x = 0; x < waits->count; x++) {
        longest = fmax(longest, waits->longest[x]);
        sum += waits->busy[x];
        harm = harm_max(harm, waits->harm[x]);
    }
    if (waits->absent) {
        return (struct lane_summary){"", {"n/a"}, .pen = pen_of(ROLE_ABSENT)};
    }
    if (longest == 0 && sum == 0) {
        return (struct lane_summary){"", {"none seen"}, .pen = pen_of(ROLE_MUTED)};
    }
    /* Where many short stops do the harm, the longest would not explain the colour. */
    const bool gives_max = waits->by_longest && longest > 0 && harm_of_wait(longest) == harm;
    const enum quality quality = gives_max && waits->has_sums ? QUALITY_LOWER_BOUND
                                 : waits->polled              ? QUALITY_ESTIMATE
                                                              : QUALITY_EXACT;
    return (struct lane_summary){gives_max ? "max" : "sum",
                                 show_number(gives_max ? longest : sum, UNIT_SECONDS, quality),
                                 draw_pen_for_harm(harm), waits->polled, harm};
}

enum harm lane_harm(const struct widget_context *context, const struct strip *strip,
                    const struct lane_row *row)
{
    struct waits waits;
    read_waits(&waits, context, strip, row);
    return sum_up(&waits).harm;
}

/* A stop of 1 s fills the lane, and so does one thread that always waits, or four at locks. */
static double height_of(const struct waits *waits, enum event_kind kind, int x)
{
    const double share = waits->busy[x] / waits->width / (kind == EVENT_LOCK ? 4 : 1);
    const double least = waits->harm[x] / 3.0;
    return waits->by_longest             ? fmax(sqrt(waits->longest[x]), least)
           : waits->harm[x] != HARM_NONE ? fmax(sqrt(share), least)
                                         : fmin(sqrt(share), 0.25);
}

struct lane_summary lane_draw_waits(struct lane_painter *painter, const struct lane_row *row,
                                    struct rect plot)
{
    struct waits waits;
    read_waits(&waits, painter->context, painter->strip, row);
    const struct lane_summary summary = sum_up(&waits);
    if (waits.by_longest) {
        carry_over(&waits);
        judge(&waits, row->events);
    }
    for (int x = 0; x < plot.width && !waits.absent; x++) {
        const enum role color = color_of_harm(waits.harm[x], row->color);
        const double height = height_of(&waits, row->events, x);
        const int foot = plot.y + plot.height - 1;
        if (waits.only_summed[x]) {
            canvas_put(painter->canvas, plot.x + x, foot, '+', pen_of(color));
            painter->drew_sum = true;
        } else if (height > 0) {
            draw_level(painter->canvas, (struct rect){plot.x + x, plot.y, 1, plot.height}, height,
                       color);
        } else {
            lane_draw_nothing(painter, plot, x);
        }
        if (canvas_needs_letters(painter->canvas) && waits.harm[x] != HARM_NONE) {
            canvas_put(painter->canvas, plot.x + x, foot, '!', pen_of(color));
        }
    }
    return summary;
}
