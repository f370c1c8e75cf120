/* The heap and the memory limit that a run would have needed. */
#pragma once

#include "analysis/analysis.h"

/* Bytes; NaN where unknown. */
struct sizing {
    double live_set;
    bool live_is_bound; /* no collection of the old objects was seen, so it includes garbage */
    double factor;      /* the heap is at least so many times the live set */
    double burst;       /* and has this much room beyond it, for what is allocated meanwhile */
    double burst_seconds;
    double outside_heap; /* at its peak */
    double heap_max;
    double memory_limit;
    double most_that_fits; /* the largest heap under the present limit */
    bool cannot_fit;       /* the present heap is larger */
};

struct sizing sizing_of(const struct analysis *analysis);
/* The memory limit that a heap of that size needs. */
double sizing_limit_for(const struct sizing *sizing, double heap_max);
/* For a heap that has proved too small: that of the sizing, and well above the present one. */
double sizing_larger_heap(const struct analysis *analysis);
