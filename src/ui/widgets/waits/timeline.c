/* Collections and every kind of wait, in lanes over one time axis. */
#include "base/memory.h"
#include "ui/canvas/glyph.h"
#include "ui/widgets/registry.h"
#include "ui/widgets/selection.h"
#include "ui/widgets/waits/lanes.h"

#include <math.h>
#include <stdio.h>

enum { HARM_PRIORITY = 10 };
enum { MAX_ROWS = 32, MAX_SERIES = 16, LABEL_WIDTH = 10, SUMMARY_WIDTH = 16, VALUE_WIDTH = 14 };

/* A lane is shown once it has had an event, or while the frame has its metric. */
static const struct wait_lane {
    enum lane lane;
    const char *metric;
    struct lane_row row;
} wait_lanes[] = {
    {LANE_PAUSES,
     "gc.pause.time",
     {ROW_LONGEST, "GC pause", ROLE_PAUSE, 9, 1, 5, .events = EVENT_PAUSE}},
    {LANE_PACING, "pacing.time", {ROW_SUM, "pacing", ROLE_PACING, 8, 1, 3, .events = EVENT_PACING}},
    {LANE_STALLS, "stall.time", {ROW_SUM, "stalls", ROLE_STALL, 8, 1, 3, .events = EVENT_STALL}},
    {LANE_LOCKS, "lock.time", {ROW_SUM, "locks", ROLE_LOCK, 7, 1, 3, .events = EVENT_LOCK}},
    {LANE_SAFEPOINTS,
     NULL,
     {ROW_LONGEST, "safepoint", ROLE_SAFEPOINT, 4, 1, 2, .events = EVENT_SAFEPOINT}},
    {LANE_THROTTLING,
     NULL,
     {ROW_SUM, "throttled", ROLE_THROTTLE, 6, 1, 2, .events = EVENT_THROTTLE}},
};

struct timeline {
    struct strip strip;
    uint32_t kinds_seen; /* a lane stays once it has had an event, so that the others stand still */
    bool reach_seen;
    struct expression *rates[COUNT_OF(wait_lanes)]; /* of their metrics */
    struct lane_row rows[MAX_ROWS];
    size_t row_count;
    struct rect plot; /* as last drawn */
};

static void timeline_init(void *state, const struct panel *panel)
{
    (void)panel;
    struct timeline *timeline = state;
    for (size_t i = 0; i < COUNT_OF(wait_lanes); i++) {
        if (wait_lanes[i].metric != NULL) {
            char source[NAME_MAX_SIZE];
            struct error err;
            snprintf(source, sizeof source, "rate(%s)", wait_lanes[i].metric);
            timeline->rates[i] = expression_compile(source, NULL, NULL, &err);
        }
    }
}

static void timeline_release(void *state)
{
    struct timeline *timeline = state;
    for (size_t i = 0; i < COUNT_OF(wait_lanes); i++) {
        expression_free(timeline->rates[i]);
    }
    strip_free(&timeline->strip);
}

static bool wants(const struct panel *panel, enum lane lane)
{
    for (size_t i = 0; i < panel->lane_count; i++) {
        if (panel->lanes[i] == lane) {
            return true;
        }
    }
    return panel->lane_count == 0;
}

static bool has_seen(struct timeline *timeline, const struct widget_context *context,
                     uint32_t kinds)
{
    const double from = timeline->strip.axis.start;
    if ((timeline->kinds_seen & kinds) == 0 &&
        session_events(context->session, kinds, from, INFINITY).count > 0) {
        timeline->kinds_seen |= kinds;
    }
    return (timeline->kinds_seen & kinds) != 0;
}

static void add_row(struct timeline *timeline, struct lane_row row)
{
    timeline->rows[timeline->row_count++] = row;
}

static void add_series(struct timeline *timeline, const struct widget_context *context)
{
    const struct panel *panel = context->panel;
    for (size_t i = 0; i < panel->series_count && i < MAX_SERIES; i++) {
        const struct view_series *series = &panel->series[i];
        if (series->when != NULL &&
            !reading_is_true(session_value(context->session, series->when))) {
            continue;
        }
        const enum role color = (enum role)(ROLE_SERIES1 + i % SERIES_ROLES);
        add_row(timeline, (struct lane_row){
                              .kind = ROW_SERIES,
                              .label = series->label != NULL ? series->label
                                                             : expression_source(series->value),
                              .color = series->color != ROLE_LIMIT ? series->color : color,
                              .priority = i == 0 ? 6 : 3,
                              .height = 1,
                              .most_height = i == 0 ? 24 : 8,
                              .series = series,
                          });
    }
}

static void add_tier(struct timeline *timeline, const char *label, enum tier tier)
{
    const int priority = tier == TIER_OLD ? 7 : 8;
    add_row(timeline,
            (struct lane_row){ROW_PHASES, label, ROLE_MUTED, priority, 1, 1, .tier = tier});
}

/* What is worst is the last to give way. */
static void add_wait_row(struct timeline *timeline, const struct widget_context *context,
                         struct lane_row row)
{
    row.priority += HARM_PRIORITY * (int)lane_harm(context, &timeline->strip, &row);
    add_row(timeline, row);
}

static void add_waits(struct timeline *timeline, const struct widget_context *context)
{
    for (size_t i = 0; i < COUNT_OF(wait_lanes); i++) {
        const struct wait_lane *lane = &wait_lanes[i];
        if (!wants(context->panel, lane->lane)) {
            continue;
        }
        const uint32_t kinds =
            lane->lane == LANE_PAUSES ? PAUSE_KINDS : EVENT_BIT(lane->row.events);
        const bool seen = has_seen(timeline, context, kinds);
        const double total =
            lane->metric != NULL ? frame_number(context->frame, lane->metric) : (double)NAN;
        /* Any program has locks, so that lane comes only with trouble. */
        if (seen || (lane->lane == LANE_LOCKS ? total > 0 : !isnan(total))) {
            const bool ever = seen || total > 0;
            struct lane_row row = lane->row;
            row.rate = total > 0 ? timeline->rates[i] : NULL;
            row.most_height = ever ? row.most_height : 1;
            row.priority = ever || lane->lane == LANE_PAUSES ? row.priority : 0;
            add_wait_row(timeline, context, row);
        }
        if (lane->lane == LANE_SAFEPOINTS && timeline->reach_seen) {
            add_wait_row(timeline, context,
                         (struct lane_row){ROW_REACH, "to stop", ROLE_SAFEPOINT, 2, 1, 1,
                                           .events = EVENT_SAFEPOINT});
        }
    }
}

static int label_width(int width)
{
    return width >= 3 * LABEL_WIDTH ? LABEL_WIDTH : 0;
}

static int summary_width(int width)
{
    return width >= 100 ? SUMMARY_WIDTH : width >= 50 ? VALUE_WIDTH : 0;
}

static void choose_rows(struct timeline *timeline, const struct widget_context *context, int width)
{
    const size_t columns = (size_t)(width - label_width(width) - summary_width(width));
    const struct axis axis = session_axis(context->session, context->span, columns);
    strip_update(&timeline->strip, context->session, axis, context->status.position);
    for (size_t i = 0; i < columns && !timeline->reach_seen; i++) {
        timeline->reach_seen = !isnan(timeline->strip.columns[i].longest_reach);
    }
    timeline->row_count = 0;
    add_series(timeline, context);
    if (wants(context->panel, LANE_PHASES) && timeline->strip.used[TIER_YOUNG] &&
        timeline->strip.used[TIER_OLD]) {
        add_tier(timeline, "young", TIER_YOUNG);
        add_tier(timeline, "old", TIER_OLD);
    } else if (wants(context->panel, LANE_PHASES)) {
        add_tier(timeline, "phase", TIER_LIMIT);
    }
    add_waits(timeline, context);
    if (wants(context->panel, LANE_MARKS) && has_seen(timeline, context, MARK_KINDS)) {
        add_row(timeline,
                (struct lane_row){ROW_MARKS, "marks", ROLE_MUTED, 5, 1, .most_height = 1});
    }
}

/* Lanes are hidden when rows are short, and grow by turns when some are spare. */
static void share_height(struct timeline *timeline, int height)
{
    int spare = height - (int)timeline->row_count;
    for (; spare < 0; spare++) {
        struct lane_row *weakest = NULL;
        for (size_t i = 0; i < timeline->row_count; i++) {
            struct lane_row *row = &timeline->rows[i];
            if (row->height > 0 && (weakest == NULL || row->priority <= weakest->priority)) {
                weakest = row;
            }
        }
        if (weakest != NULL) {
            weakest->height = 0;
        }
    }
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < timeline->row_count && spare > 0; i++) {
            if (timeline->rows[i].height < timeline->rows[i].most_height) {
                timeline->rows[i].height++;
                spare--;
                grew = true;
            }
        }
    }
}

static void draw_row(struct lane_painter *painter, const struct lane_row *row, struct rect area)
{
    const int width = area.width;
    const struct rect label = rect_row(rect_cut_left(&area, label_width(width)), area.height - 1);
    const struct rect side = rect_row(rect_cut_right(&area, summary_width(width)), area.height - 1);
    const struct lane_summary summary = lane_draw(painter, row, area);
    const enum role color = color_of_harm(summary.harm, row->color);
    const int name =
        canvas_label(painter->canvas, (struct rect){label.x, label.y, label.width - 1, 1},
                     row->label, ALIGN_LEFT, pen_of(color));
    if (summary.polled && name < label.width) {
        canvas_put(painter->canvas, label.x + name, label.y, '~', pen_of(ROLE_MUTED));
    }
    char value[sizeof summary.value.text + 2];
    snprintf(value, sizeof value, "%s%s",
             summary.harm != HARM_NONE ? draw_severity_mark(color) : "", summary.value.text);
    const int drawn = canvas_label(painter->canvas, side, value, ALIGN_RIGHT, summary.pen);
    if (side.width - drawn > canvas_measure(summary.label) + 1) {
        canvas_text(painter->canvas, side.x + 1, side.y, summary.label, pen_of(ROLE_MUTED));
    }
}

static void fill_legend(const struct lane_painter *painter, struct legend_keys *keys)
{
    for (enum activity activity = ACTIVITY_LIMIT - 1; activity > ACTIVITY_NONE; activity--) {
        const struct event_style *style = event_style_of_activity(activity);
        const uint32_t glyph = !canvas_needs_letters(painter->canvas) ? GLYPH_SQUARE
                               : activity == ACTIVITY_YOUNG           ? GLYPH_VERTICAL
                                                                      : (uint32_t)style->letter;
        if (painter->activities_drawn & 1U << activity) {
            draw_add_key(keys, glyph, style->name, style->color);
        }
    }
    if (painter->drew_density) {
        draw_add_key(keys, GLYPH_MEDIUM_SHADE, "several", ROLE_MUTED);
    }
    if (painter->drew_gap) {
        draw_add_key(keys, '/', "events lost", ROLE_ABSENT);
    }
    if (painter->drew_sum) {
        draw_add_key(keys, '+', "pauses in a sum", ROLE_PAUSE);
    }
    if (painter->drew_polled) {
        draw_add_key(keys, '~', "polled, in part", ROLE_MUTED);
    }
}

static struct size timeline_fit(void *state, const struct widget_context *context, int width)
{
    struct timeline *timeline = state;
    choose_rows(timeline, context, width > 0 ? width : 1);
    return (struct size){width, (int)timeline->row_count + 1 +
                                    (context->panel->legend && !context->panel->border)};
}

static void timeline_draw(void *state, const struct widget_context *context, struct canvas *canvas,
                          struct rect area)
{
    struct timeline *timeline = state;
    choose_rows(timeline, context, area.width);
    if (timeline->row_count == 0) {
        draw_absent(canvas, area, "Nothing in these lanes yet", "");
        return;
    }
    const bool has_legend = context->panel->legend && context->keys == NULL &&
                            area.height > (int)timeline->row_count + 1;
    const struct rect legend = rect_cut_bottom(&area, has_legend ? 1 : 0);
    const int axis_rows = area.height > 4 || area.height > (int)timeline->row_count;
    share_height(timeline, area.height - axis_rows);

    timeline->plot = area;
    rect_cut_left(&timeline->plot, label_width(area.width));
    rect_cut_right(&timeline->plot, summary_width(area.width));
    struct lane_painter painter = {.context = context, .canvas = canvas, .strip = &timeline->strip};
    for (size_t i = 0; i < timeline->row_count; i++) {
        if (timeline->rows[i].height > 0) {
            draw_row(&painter, &timeline->rows[i], rect_cut_top(&area, timeline->rows[i].height));
        }
    }
    if (axis_rows > 0) {
        draw_time_axis(canvas, (struct rect){timeline->plot.x, area.y, timeline->plot.width, 1},
                       context, timeline->strip.axis);
    }
    if (context->panel->legend) {
        struct legend_keys keys = {0};
        fill_legend(&painter, context->keys != NULL ? context->keys : &keys);
        draw_keys(canvas, legend, &keys);
    }
    snprintf(context->note, WIDGET_NOTE_SIZE, "%s a column",
             unit_format(timeline->strip.axis.width, UNIT_SECONDS).text);
}

static struct widget_outcome timeline_click(void *state, const struct widget_context *context,
                                            struct rect area, int x, int y)
{
    (void)context;
    (void)area;
    const struct timeline *timeline = state;
    if (!rect_contains(timeline->plot, x, y)) {
        return outcome_if(false);
    }
    return (struct widget_outcome){.kind = OUTCOME_SEEK,
                                   .time = time_axis_at(timeline->plot, timeline->strip.axis, x)};
}

const struct widget_ops timeline_widget = {
    .least = {20, 2},
    .state_size = sizeof(struct timeline),
    .init = timeline_init,
    .release = timeline_release,
    .fit = timeline_fit,
    .draw = timeline_draw,
    .click = timeline_click,
};
