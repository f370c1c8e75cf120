/* The phases and pauses that a libheaptop program has ended. */
#pragma once

#include "frame/frame.h"
#include "source/published/layout.h"

/* Zero-initialised, it has delivered nothing. */
struct ring_position {
    uint64_t number; /* of the last event delivered */
    double end;      /* and when it ended */
};

/* `clock_origin` is where the target's uptime is zero on the monotonic clock. */
void published_ring_read(struct ring_position *position, const struct published_layout *layout,
                         const struct scalars *counters, double clock_origin, struct frame *part);
