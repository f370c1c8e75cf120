/* The rate of a growing total over about the last second. Zero-initialised, it knows nothing. */
#pragma once

#include <stddef.h>

enum { RATE_POINTS = 6 };

struct rate {
    double times[RATE_POINTS];
    double totals[RATE_POINTS];
    size_t count;
};

/* Takes a sample. NaN for the first, for no time passed, and when the total fell or is NaN. */
double rate_update(struct rate *rate, double time, double total);
/* In place of the samples that were left out: the total has stood until then. 0: none were. */
void rate_rest(struct rate *rate, double until);
