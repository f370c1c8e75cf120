#include "history/histogram.h"

#include <math.h>

static size_t bucket_of(double seconds)
{
    int power = 0;
    const double fraction = frexp(seconds, &power); /* from 0.5 up to 1 */
    const int row = power - 1 - HISTOGRAM_LEAST_POWER;
    if (seconds == 0 || row < 0) {
        return 0;
    }
    if (row >= HISTOGRAM_POWERS) {
        return HISTOGRAM_BUCKETS - 1;
    }
    return (size_t)row * HISTOGRAM_STEPS + (size_t)((2 * fraction - 1) * HISTOGRAM_STEPS);
}

/* The middle of the bucket, or the exact extreme where that is known to be nearer. */
static double bucket_value(const struct histogram *histogram, size_t bucket)
{
    const double step = (double)(bucket % HISTOGRAM_STEPS) + 0.5;
    const int power = (int)(bucket / HISTOGRAM_STEPS) + HISTOGRAM_LEAST_POWER;
    return fmax(histogram->min, fmin(histogram->max, ldexp(1 + step / HISTOGRAM_STEPS, power)));
}

void histogram_add(struct histogram *histogram, double seconds)
{
    if (!isfinite(seconds) || seconds < 0) {
        return;
    }
    if (histogram->count == 0 || seconds < histogram->min) {
        histogram->min = seconds;
    }
    if (histogram->count == 0 || seconds > histogram->max) {
        histogram->max = seconds;
    }
    histogram->count++;
    histogram->total += seconds;
    histogram->buckets[bucket_of(seconds)]++;
}

double histogram_percentile(const struct histogram *histogram, double share)
{
    if (histogram->count == 0) {
        return NAN;
    }
    /* The allowance keeps 0.07 * 100, which is a hair above 7, at rank 7. */
    const double rank = ceil(share * (double)histogram->count - 1e-9);
    if (rank >= (double)histogram->count) {
        return histogram->max;
    }
    if (rank <= 1) {
        return histogram->min;
    }
    double seen = 0;
    for (size_t bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
        seen += histogram->buckets[bucket];
        if (seen >= rank) {
            return bucket_value(histogram, bucket);
        }
    }
    return histogram->max;
}

uint64_t histogram_count_between(const struct histogram *histogram, double low, double high)
{
    uint64_t count = 0;
    for (size_t bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
        if (histogram->buckets[bucket] != 0) {
            const double value = bucket_value(histogram, bucket);
            count += value >= low && value < high ? histogram->buckets[bucket] : 0;
        }
    }
    return count;
}
