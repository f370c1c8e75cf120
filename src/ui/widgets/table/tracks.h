/* What each row of a table did lately, for its rates, averages and sparklines. */
#pragma once

#include "session/query/query.h"

enum {
    TRAIL_LENGTH = 60, /* one point a second */
    HISTORY_MAX_TRACKS = 16,
    HISTORY_MAX_ROWS = 1 << 15,
};

/* The expressions to follow, over the rows of one table. */
struct track_plan {
    const char *table;
    const struct expression *tracks[HISTORY_MAX_TRACKS];
    size_t track_count;
    double lookback;
    struct buffer key;
};

/* The number of the track that follows `expression`, or -1 when the plan has no room. */
int track_plan_add(struct track_plan *plan, const struct expression *expression, bool trail);
void track_plan_free(struct track_plan *plan);

/* One expression over one row. */
struct row_values {
    struct expression_state *state;
    double number;
    enum quality quality;
    float trail[TRAIL_LENGTH];
};

struct track_set;

/* As of the position, and good until it moves. NULL when the plan is empty. */
const struct track_set *track_set_get(struct session *session, struct track_plan *plan);
/* How far it has got, for telling whether it has changed. */
double track_set_time(const struct track_set *history);
/* Why a track has no values, or no exact ones. */
const char *track_set_note(const struct track_set *history, int track);
/* The row's tracks, in the order of the plan. NULL for a row that has not been seen yet. */
const struct row_values *track_set_find(const struct track_set *history, uint64_t key);
/* Adds the trail's last `count` points, oldest first, to `sums`, where NaN is nothing yet. */
void track_set_add_trail(const struct track_set *history, const struct row_values *track,
                         double *sums, size_t count);
