/* The values that a number took over some time. Zero-initialised, there were none. */
#pragma once

#include <stdint.h>

struct bucket {
    double min;
    double max;
    double mean;
    double last;
    uint64_t count;
};

static inline struct bucket bucket_of(double value)
{
    return (struct bucket){value, value, value, value, 1};
}

static inline void bucket_merge(struct bucket *bucket, struct bucket later)
{
    if (bucket->count == 0) {
        *bucket = later;
    } else if (later.count > 0) {
        bucket->count += later.count;
        const double weight = (double)later.count / (double)bucket->count;
        bucket->mean = later.mean != bucket->mean
                           ? bucket->mean * (1 - weight) + later.mean * weight
                           : later.mean;
        bucket->min = later.min < bucket->min ? later.min : bucket->min;
        bucket->max = later.max > bucket->max ? later.max : bucket->max;
        bucket->last = later.last;
    }
}
