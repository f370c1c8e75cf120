#include "ui/widgets/waits/lanes.h"

#include "ui/canvas/glyph.h"
#include "ui/widgets/plot.h"
#include "ui/widgets/waits/polled_phases.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

/* Waits are drawn on one logarithmic scale, so that heights compare from lane to lane. */
#define SHORTEST_WAIT 1e-5
#define WAIT_DECADES 5.0

enum { READABLE_CAUSE = 24 };

static struct rect column_of(struct rect plot, int x)
{
    return (struct rect){plot.x + x, plot.y, 1, plot.height};
}

/* An empty column is blank before the first frame, and hatched where events were lost. */
static void draw_nothing(struct lane_painter *painter, struct rect plot, int x)
{
    const struct axis axis = painter->strip->axis;
    if (painter->strip->columns[x].gap) {
        canvas_fill(painter->canvas, column_of(plot, x), '/', pen_of(ROLE_ABSENT));
        painter->drew_gap = true;
    } else if (axis.start + (x + 1) * axis.width > painter->context->status.start) {
        draw_level(painter->canvas, column_of(plot, x), 0, ROLE_TRACK);
    }
}

static void draw_wait(struct lane_painter *painter, struct rect plot, int x, double seconds,
                      enum role color)
{
    if (!(seconds > 0)) {
        draw_nothing(painter, plot, x);
        return;
    }
    const double share = log10(seconds / SHORTEST_WAIT) / WAIT_DECADES;
    draw_level(painter->canvas, column_of(plot, x), fmax(share, 0.01), color);
}

static struct lane_summary wait_summary(const char *label, double seconds, bool polled)
{
    if (!(seconds > 0)) {
        return (struct lane_summary){"", {"none seen"}, pen_of(ROLE_MUTED), false};
    }
    const enum quality quality = polled ? QUALITY_ESTIMATE : QUALITY_EXACT;
    return (struct lane_summary){label, show_number(seconds, UNIT_SECONDS, quality),
                                 draw_pen_for_wait(seconds), polled};
}

/* From a counter of the time in them, which cannot tell one wait from another. */
static struct lane_summary draw_counted_waits(struct lane_painter *painter,
                                              const struct lane_row *row, struct rect plot)
{
    const struct widget_context *context = painter->context;
    const struct samples samples =
        session_series(context->session, row->rate, context->span, (size_t)plot.width);
    double sum = 0;
    for (int x = 0; x < plot.width; x++) {
        const double seconds = fmax(samples.columns[x].mean * samples.axis.width, 0);
        draw_wait(painter, plot, x, seconds, row->color);
        sum += seconds;
    }
    return isnan(samples.max) ? (struct lane_summary){"", {"n/a"}, pen_of(ROLE_ABSENT), false}
                              : wait_summary("sum", sum, true);
}

static bool is_empty(const struct lane_column *columns, int count)
{
    for (int x = 0; x < count; x++) {
        if (columns[x].count > 0 || columns[x].busy > 0) {
            return false;
        }
    }
    return true;
}

/* A sum has no length to draw, so it only marks the columns that have no single pause. */
static struct lane_summary add_pause_sums(struct lane_painter *painter, struct rect plot,
                                          const struct lane_column *singles,
                                          const struct lane_column *sums)
{
    double longest = 0;
    double total = 0;
    for (int x = 0; x < plot.width; x++) {
        if (is_empty(&singles[x], 1) && !is_empty(&sums[x], 1)) {
            canvas_put(painter->canvas, plot.x + x, plot.y + plot.height - 1, '+',
                       pen_of(ROLE_PAUSE));
            painter->drew_sum = true;
        }
        longest = fmax(longest, singles[x].longest);
        total += sums[x].busy;
    }
    if (longest > 0) {
        return (struct lane_summary){"max", show_number(longest, UNIT_SECONDS, QUALITY_LOWER_BOUND),
                                     draw_pen_for_wait(longest), true};
    }
    return (struct lane_summary){"sum", show_number(total, UNIT_SECONDS, QUALITY_ESTIMATE),
                                 pen_of(ROLE_TEXT), true};
}

static struct lane_summary draw_waits(struct lane_painter *painter, const struct lane_row *row,
                                      struct rect plot)
{
    const struct widget_context *context = painter->context;
    const size_t count = (size_t)plot.width;
    const bool of_pauses = row->events == EVENT_PAUSE;
    const struct lane_column *columns =
        session_lane(context->session, row->events, context->span, count);
    const struct lane_column *sums =
        of_pauses ? session_lane(context->session, EVENT_PAUSE_SUM, context->span, count) : NULL;
    const bool has_sums = of_pauses && !is_empty(sums, plot.width);
    const bool has_none = !has_sums && is_empty(columns, plot.width);
    if (has_none && row->rate != NULL) {
        return draw_counted_waits(painter, row, plot);
    }
    if (has_none && of_pauses && session_why_no_pauses(context->session) != NULL) {
        return (struct lane_summary){"", {"n/a"}, pen_of(ROLE_ABSENT), false};
    }
    double longest = 0;
    double sum = 0;
    bool polled = false;
    for (int x = 0; x < plot.width; x++) {
        const struct lane_column *column = &columns[x];
        /* What its own events cannot explain has run over from the column before. */
        const double run_over = column->busy - column->count * column->longest;
        const bool by_longest = row->kind == ROW_LONGEST && column->count > 0;
        const double seconds =
            by_longest ? fmax(fmax(column->longest, run_over), 1e-9) : column->busy;
        draw_wait(painter, plot, x, seconds, row->color);
        longest = fmax(longest, column->longest);
        sum += column->busy;
        polled = polled || (painter->strip->columns[x].polled_kinds & EVENT_BIT(row->events)) != 0;
    }
    if (has_sums) {
        return add_pause_sums(painter, plot, columns, sums);
    }
    return row->kind == ROW_LONGEST ? wait_summary("max", longest, polled)
                                    : wait_summary("sum", sum, polled);
}

static struct lane_summary draw_reach(struct lane_painter *painter, const struct lane_row *row,
                                      struct rect plot)
{
    double longest = 0;
    for (int x = 0; x < plot.width; x++) {
        draw_wait(painter, plot, x, painter->strip->columns[x].longest_reach, row->color);
        longest = fmax(longest, painter->strip->columns[x].longest_reach);
    }
    return wait_summary("max", longest, false);
}

static const struct strip_cell *cell_at(const struct lane_painter *painter,
                                        const struct lane_row *row, int x)
{
    const struct strip_cell *tiers = painter->strip->columns[x].tiers;
    if (row->tier != TIER_LIMIT) {
        return &tiers[row->tier];
    }
    return &tiers[strip_activity(&tiers[TIER_OLD]) != ACTIVITY_NONE ? TIER_OLD : TIER_YOUNG];
}

static double busy_seconds(const struct strip_cell *cell, double width)
{
    double named = 0;
    for (enum activity activity = ACTIVITY_MARK; activity < ACTIVITY_LIMIT; activity++) {
        named += (double)cell->seconds[activity];
    }
    return fmin(fmax(named, cell->seconds[ACTIVITY_OTHER]), width);
}

/* Neighbouring columns with the same activity. */
struct run {
    struct rect area;
    enum activity activity;
    double busy;
};

/* One that takes much of its columns is a solid bar, named where there is room; else letters. */
static void draw_run(struct canvas *canvas, const struct run *run, struct axis axis)
{
    const struct event_style *style = activity_style(run->activity);
    const bool grave = run->activity >= ACTIVITY_DEGENERATED;
    const bool solid = grave || run->busy >= axis.width * run->area.width / 3;
    struct pen pen = pen_of(style->color);
    if (canvas->colorless || !solid || run->area.width == 0) {
        canvas_fill(canvas, run->area, (uint32_t)(solid ? style->letter : tolower(style->letter)),
                    pen);
        return;
    }
    pen.emphasis = ATTRIBUTE_REVERSE;
    canvas_fill(canvas, run->area, ' ', pen);
    if (run->area.width > canvas_measure(style->name)) {
        canvas_text(canvas, run->area.x, run->area.y, style->name, pen);
    } else {
        canvas_put(canvas, run->area.x, run->area.y, (uint32_t)style->letter, pen);
    }
}

static struct lane_summary phase_summary(const struct lane_painter *painter,
                                         const struct lane_row *row, bool polled)
{
    const char *phase = frame_text(painter->context->frame, "gc.phase");
    struct lane_summary summary = {.label = "", .polled = polled};
    if (phase != NULL && row->tier != TIER_OLD) {
        text_copy(summary.value.text, sizeof summary.value.text, phase);
        summary.label = "now";
        summary.pen = pen_of(activity_style(activity_named(phase))->color);
    }
    return summary;
}

/* The first column after all that events have told of. */
static int first_untold(const struct strip *strip)
{
    size_t x = strip->axis.count;
    while (x > 0 && strip_activity(&strip->columns[x - 1].tiers[TIER_YOUNG]) == ACTIVITY_NONE &&
           strip_activity(&strip->columns[x - 1].tiers[TIER_OLD]) == ACTIVITY_NONE) {
        x--;
    }
    return (int)x;
}

/* With two tiers, polling does not tell whose a concurrent phase is. */
static enum activity polled_activity(const struct polled_phases *phases, const struct lane_row *row,
                                     struct axis axis, int x, double *seconds)
{
    const double from = axis.start + x * axis.width;
    const enum activity activity = polled_phases_between(phases, from, from + axis.width, seconds);
    const enum tier tier = activity == ACTIVITY_FULL ? TIER_OLD : TIER_YOUNG;
    const bool belongs = activity >= ACTIVITY_YOUNG && row->tier == tier;
    return row->tier == TIER_LIMIT || belongs ? activity : ACTIVITY_NONE;
}

static struct lane_summary draw_phases(struct lane_painter *painter, const struct lane_row *row,
                                       struct rect plot)
{
    const struct axis axis = painter->strip->axis;
    const struct polled_phases *phases =
        polled_phases_get(painter->context->session, painter->context->span);
    const int untold = first_untold(painter->strip);
    struct run run = {.area = {plot.x, plot.y, 0, 1}};
    bool polled = false;
    for (int x = 0; x < plot.width; x++) {
        const struct strip_cell *cell = cell_at(painter, row, x);
        double busy = busy_seconds(cell, axis.width);
        const enum activity activity =
            x < untold ? strip_activity(cell) : polled_activity(phases, row, axis, x, &busy);
        if (activity != run.activity) {
            draw_run(painter->canvas, &run, axis);
            run = (struct run){.area = {plot.x + x, plot.y, 0, 1}, .activity = activity};
        }
        if (activity == ACTIVITY_NONE) {
            draw_nothing(painter, plot, x);
            continue;
        }
        run.area.width++;
        run.busy += busy;
        painter->activities_drawn |= 1U << activity;
        polled = polled || cell->polled || untold == 0;
    }
    draw_run(painter->canvas, &run, axis);
    return phase_summary(painter, row, polled);
}

/*
 * From the right, so that the newest collections keep their labels when these crowd. A cause is
 * given where it has room to be read, and is not that of the label after it.
 */
static struct lane_summary draw_cycles(struct lane_painter *painter, const struct lane_row *row,
                                       struct rect plot)
{
    const char *cause_after = "";
    for (int x = plot.width - 1, free_until = plot.width + 2; x >= 0; x--) {
        const struct strip_cell *cell = cell_at(painter, row, x);
        struct rect room = {plot.x + x, plot.y, free_until - x - 2, 1};
        if (!isnan(cell->first_id) && room.width >= 2) {
            char id[32];
            const int width = snprintf(id, sizeof id, "#%.0f", cell->first_id);
            if (width > room.width) {
                continue;
            }
            canvas_text(painter->canvas, room.x, room.y, id, pen_of(ROLE_MUTED));
            rect_cut_left(&room, width + 1);
            free_until = x;
        }
        if (cell->cause[0] != '\0' && !text_equals(cell->cause, cause_after) &&
            room.width >= int_min(canvas_measure(cell->cause), READABLE_CAUSE)) {
            canvas_label(painter->canvas, room, cell->cause, ALIGN_LEFT, pen_of(ROLE_TEXT));
            cause_after = cell->cause;
            free_until = x;
        }
    }
    return (struct lane_summary){.label = ""};
}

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
                                 draw_pen_for_quality(now.quality, pen_of(ROLE_TEXT)), false};
}

struct lane_summary lane_draw(struct lane_painter *painter, const struct lane_row *row,
                              struct rect plot)
{
    static struct lane_summary (*const drawers[])(struct lane_painter *, const struct lane_row *,
                                                  struct rect) = {
        [ROW_SERIES] = draw_series, [ROW_CYCLES] = draw_cycles, [ROW_PHASES] = draw_phases,
        [ROW_LONGEST] = draw_waits, [ROW_SUM] = draw_waits,     [ROW_REACH] = draw_reach,
        [ROW_MARKS] = draw_marks,
    };
    const struct lane_summary summary = drawers[row->kind](painter, row, plot);
    painter->drew_polled = painter->drew_polled || summary.polled;
    return summary;
}
