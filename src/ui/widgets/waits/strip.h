/* What the collector did in each column of a time axis, kept up as the axis moves. */
#pragma once

#include "ui/widgets/waits/event_style.h"

/* The old tier has all that is not young alone, and so all in a heap of one generation. */
enum tier { TIER_YOUNG, TIER_OLD, TIER_LIMIT };

struct strip_cell {
    float seconds[ACTIVITY_LIMIT];
    bool polled;
    uint32_t collections; /* that start here */
};

struct strip_column {
    struct strip_cell tiers[TIER_LIMIT];
    double longest_reach; /* time to a safepoint; NaN when unknown */
    uint32_t polled_kinds;
    bool gap;
};

/* Zero-initialised, it is empty. */
struct strip {
    struct strip_column *columns;
    size_t capacity;
    struct axis axis;
    double position;
    bool used[TIER_LIMIT]; /* it has seen anything in that tier */
};

void strip_update(struct strip *strip, struct session *session, struct axis axis, double position);
void strip_free(struct strip *strip);

/* The activity that stands for the cell; ACTIVITY_NONE when there is none. */
enum activity strip_activity(const struct strip_cell *cell);
/* The column that holds `time`: -1 before the axis, and its count after. */
int strip_column_at(struct axis axis, double time);
