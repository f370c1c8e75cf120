/* The time of day at each time of a run. It leaps where a log goes on with the JVM's next life. */
#pragma once

#include <stddef.h>

enum { WALL_CLOCK_STRETCHES = 256 };

/* Zero-initialised, it knows none. */
struct wall_clock {
    struct {
        double from;
        double origin; /* seconds since 1970 at time 0 */
    } stretches[WALL_CLOCK_STRETCHES];
    size_t count;
};

/* Times must not fall. Once it is full, it forgets those before the latest leap. */
void wall_clock_add(struct wall_clock *clock, double time, double wall);
/* Seconds since 1970; NaN when unknown. */
double wall_clock_at(const struct wall_clock *clock, double time);
