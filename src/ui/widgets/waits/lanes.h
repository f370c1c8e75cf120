/* The lanes of a timeline. Each draws its plot, and says in a few words what is in it. */
#pragma once

#include "ui/widgets/waits/strip.h"

enum row_kind { ROW_SERIES, ROW_PHASES, ROW_LONGEST, ROW_SUM, ROW_REACH, ROW_MARKS };

struct lane_row {
    enum row_kind kind;
    const char *label;
    enum role color;
    int priority; /* the lowest is hidden first */
    int height;
    int most_height;
    enum event_kind events;           /* ROW_LONGEST, ROW_SUM, ROW_REACH */
    const struct expression *rate;    /* of the time in them, for when no source gives events */
    enum tier tier;                   /* ROW_PHASES; TIER_LIMIT for both in one */
    const struct view_series *series; /* ROW_SERIES */
};

struct lane_summary {
    const char *label;
    struct shown value;
    struct pen pen;
    bool polled; /* some of the lane is */
    enum harm harm;
};

struct lane_painter {
    const struct widget_context *context;
    struct canvas *canvas;
    const struct strip *strip;
    uint32_t activities_drawn; /* a bit for each, for the legend */
    bool drew_density;
    bool drew_polled;
    bool drew_gap;
    bool drew_sum;
};

struct lane_summary lane_draw(struct lane_painter *painter, const struct lane_row *row,
                              struct rect plot);
/* The worst that a lane of waits holds. */
enum harm lane_harm(const struct widget_context *context, const struct strip *strip,
                    const struct lane_row *row);

/* For lane_draw. */
struct lane_summary lane_draw_waits(struct lane_painter *painter, const struct lane_row *row,
                                    struct rect plot);
struct lane_summary lane_draw_phases(struct lane_painter *painter, const struct lane_row *row,
                                     struct rect plot);

/* An empty column is blank before the first frame, and hatched where events were lost. */
static inline void lane_draw_nothing(struct lane_painter *painter, struct rect plot, int x)
{
    const struct axis axis = painter->strip->axis;
    const struct rect column = {plot.x + x, plot.y, 1, plot.height};
    if (painter->strip->columns[x].gap) {
        canvas_fill(painter->canvas, column, '/', pen_of(ROLE_ABSENT));
        painter->drew_gap = true;
    } else if (axis.start + (x + 1) * axis.width > painter->context->status.start) {
        draw_level(painter->canvas, column, 0, ROLE_TRACK);
    }
}
