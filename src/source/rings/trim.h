/* A VM operation's records also span the wait for threads to stop. The counters tell how long. */
#pragma once

#include "frame/frame.h"

/* The counters' sums at the previous frame; NaN at first. */
struct stop_sums {
    double safepoints;
    double stopped_time; /* includes the next */
    double sync_time;
    double pauses;
    double pause_time;
};

struct stop_sums stop_sums_of(const struct frame *so_far);
/* Whether this is a stop whose duration still includes that wait. */
bool trim_is_lacking(const struct event *event);

/*
 * Moves that wait from `duration` to `to_safepoint`, in the events of `part` that have none.
 * `operations` ended since `before`.
 */
void trim_stops(struct frame *part, const struct frame *so_far, const struct stop_sums *before,
                size_t operations);
