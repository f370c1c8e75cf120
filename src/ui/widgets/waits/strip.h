/* What the collector did in each column of a time axis, kept up as the axis moves. */
#pragma once

#include "ui/widgets/waits/event_style.h"

#define MARK_KINDS (EVENT_BIT(EVENT_MARK) | EVENT_BIT(EVENT_ALERT) | EVENT_BIT(EVENT_EXIT))

/* A heap of one generation has only the first. */
enum tier { TIER_MAIN, TIER_OLD, TIER_LIMIT };

struct strip_cell {
    float seconds[ACTIVITY_LIMIT];
    bool polled;
    double first_id; /* of the collections that start here; NaN for none */
    char cause[40];  /* of that first one */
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
    bool generational; /* it has seen a young or an old collection */
};

void strip_update(struct strip *strip, struct session *session, struct axis axis, double position);
void strip_free(struct strip *strip);

/* The activity that stands for the cell; ACTIVITY_NONE when there is none. */
enum activity strip_activity(const struct strip_cell *cell);
/* The column that holds `time`: -1 before the axis, and its count after. */
int strip_column_at(struct axis axis, double time);
