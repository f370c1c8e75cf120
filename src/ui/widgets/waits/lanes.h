/* The lanes of a timeline. Each draws its plot, and says in a few words what is in it. */
#pragma once

#include "ui/widgets/waits/strip.h"

enum row_kind { ROW_SERIES, ROW_CYCLES, ROW_PHASES, ROW_LONGEST, ROW_SUM, ROW_REACH, ROW_MARKS };

struct lane_row {
    enum row_kind kind;
    const char *label;
    enum role color;
    int priority; /* the lowest is hidden first */
    int height;
    int most_height;
    enum event_kind events;           /* ROW_LONGEST, ROW_SUM */
    const struct expression *rate;    /* of the time in them, for when no source gives events */
    enum tier tier;                   /* ROW_CYCLES, ROW_PHASES; TIER_LIMIT for both in one */
    const struct view_series *series; /* ROW_SERIES */
};

struct lane_summary {
    const char *label;
    struct shown value;
    struct pen pen;
    bool polled; /* some of the lane is */
};

struct lane_painter {
    const struct widget_context *context;
    struct canvas *canvas;
    const struct strip *strip;
    uint32_t activities_drawn; /* a bit for each, for the legend */
    bool drew_polled;
    bool drew_gap;
    bool drew_sum;
};

struct lane_summary lane_draw(struct lane_painter *painter, const struct lane_row *row,
                              struct rect plot);
