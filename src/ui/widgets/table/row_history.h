/* What each row of a table did lately, for its rates, averages and sparklines. */
#pragma once

#include "session/query.h"

enum {
    TRAIL_LENGTH = 60, /* one point a second */
    HISTORY_MAX_TRACKS = 16,
    HISTORY_MAX_ROWS = 1 << 15,
};

/* The expressions to follow, over the rows of one table. */
struct history_plan {
    const char *table;
    const struct expression *tracks[HISTORY_MAX_TRACKS];
    size_t track_count;
    double lookback;
    struct buffer key;
};

/* The number of the track that follows `expression`, or -1 when the plan has no room. */
int history_plan_add(struct history_plan *plan, const struct expression *expression, bool trail);
void history_plan_free(struct history_plan *plan);

/* One expression over one row. */
struct track {
    struct expression_state *state;
    double number;
    enum quality quality;
    float trail[TRAIL_LENGTH];
};

struct row_history;

/* As of the position, and good until it moves. NULL when the plan is empty. */
const struct row_history *row_history_get(struct session *session, struct history_plan *plan);
/* How far it has got, for telling whether it has changed. */
double row_history_time(const struct row_history *history);
/* The row's tracks, in the order of the plan. NULL for a row that has not been seen yet. */
const struct track *row_history_find(const struct row_history *history, uint64_t key);
/* Adds the track's trail, oldest first, to `sums`, where NaN stands for nothing yet. */
void row_history_add_trail(const struct row_history *history, const struct track *track,
                           double sums[TRAIL_LENGTH]);
