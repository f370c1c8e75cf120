/* A VM operation's records also span the wait for threads to stop. The counters tell how long. */
#pragma once

#include "frame/frame.h"

/* The counters' sums at the previous frame; NaN at first. */
struct stop_sums {
    double safepoints;
    double stopped_time; /* includes the next */
    double sync_time;
    double pauses; /* of G1's and CMS's concurrent cycles, which have a counter to themselves */
    double pause_time;
};

struct stop_sums stop_sums_of(const struct frame *so_far);

/*
 * Moves that wait from `duration` to `to_safepoint`, in the events of `part` that have none.
 * `operations` ended since `before`. `gross_pauses` is as story_has_gross_pauses says.
 */
void trim_stops(struct frame *part, const struct frame *so_far, const struct stop_sums *before,
                size_t operations, bool gross_pauses);
