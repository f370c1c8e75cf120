/* Durations in log-linear buckets: percentiles within 2% in fixed memory. Zeroed, it is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* From about 0.1 us to about two hours; what lies outside goes to the first or the last bucket. */
enum {
    HISTOGRAM_LEAST_POWER = -23,
    HISTOGRAM_POWERS = 36,
    HISTOGRAM_STEPS = 32,
    HISTOGRAM_BUCKETS = HISTOGRAM_POWERS * HISTOGRAM_STEPS,
};

struct histogram {
    uint64_t count;
    double total;
    double min; /* exact, like `max`; both mean nothing while `count` is 0 */
    double max;
    uint32_t buckets[HISTOGRAM_BUCKETS];
};

/* Ignores NaN and negative values. */
void histogram_add(struct histogram *histogram, double seconds);
/* By nearest rank, for `share` from 0 to 1. NaN when empty. */
double histogram_percentile(const struct histogram *histogram, double share);
/* How many lie in low..high, each bucket going by its middle. Ranges that meet count each once. */
uint64_t histogram_count_between(const struct histogram *histogram, double low, double high);
