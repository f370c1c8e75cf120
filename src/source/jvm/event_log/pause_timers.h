/*
 * A VM operation's records also span the wait for threads to stop, and with some collectors the
 * heap's records span more or less than the log's pause. The counters tell how much.
 */
#pragma once

#include "frame/frame.h"
#include "source/jvm/counters/gc_reading.h"

/* The counters' sums of safepoints. */
struct stop_sums {
    double safepoints;
    double stopped_time; /* includes the next */
    double sync_time;
    double pauses; /* of concurrent cycles, that have begun */
};

struct stop_sums pause_timers_sums(const struct frame *upstream);

/* The counters time each of these sorts of pause by itself. */
enum timer { TIMER_YOUNG, TIMER_FULL, TIMER_CYCLE, TIMER_LIMIT };

/* A timer always runs inside the log's. Zeroed, this stands at the start of the JVM. */
struct timing {
    bool is_wide;      /* the records lie outside the log's timer; else the longer time is truer */
    struct total told; /* what the timer had of the pauses in earlier samples */
};

/*
 * Fits the pauses of one sort to the counters' timer. `told_until` is the end of the latest pause
 * of any sort, and `sync_time` went by in stopping the threads for all of the sample's events.
 * False when the timer has counted other pauses than these, and only the latest could be fitted.
 */
bool pause_timers_fit_pauses(struct frame *part, const struct gc_reading *reading, enum timer timer,
                             struct timing *timing, double told_until, double sync_time);

/*
 * Moves the wait from `duration` to `to_safepoint`, in the events of `part` that have none.
 * `operations` ended since `before`. `gross_pauses` is as decoder_has_gross_pauses says. A pause
 * that still includes its wait is not exact.
 */
void pause_timers_fit_stops(struct frame *part, const struct frame *upstream,
                            const struct stop_sums *before, size_t operations, bool gross_pauses);
