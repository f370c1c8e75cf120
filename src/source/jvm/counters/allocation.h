/* An estimate of allocation. No counter gives it, and each collector needs its own formula. */
#pragma once

#include "frame/frame.h"
#include "source/jvm/counters/gc_reading.h"
#include "source/rate.h"

/* Zero-initialised, it has seen nothing. */
struct allocation_estimate {
    bool started;
    double quiet_at;          /* the end of the latest interval with no collection */
    struct gc_reading before; /* the last reading outside a pause */
    double total;
    double guessed; /* of that, in long collections: it keeps the rate, but bounds nothing */
    struct rate rate;
    double latest_rate;
    double step_time; /* where the counters move only at collections: when they last did */
    double step_gap;
    double quiet_bytes; /* fading sums over the intervals with no collection */
    double quiet_time;
};

void allocation_interpret(struct allocation_estimate *estimate, const struct gc_reading *now,
                          struct frame *part);
