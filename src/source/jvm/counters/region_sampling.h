/* The region map and phase that Shenandoah publishes under -XX:+ShenandoahRegionSampling. */
#pragma once

#include "frame/frame.h"

/* Zero-initialised, it has found no counters. */
struct region_sampling {
    size_t *slots; /* where each region's counter is in the set */
    size_t count;
    size_t capacity;
};

/* Fills table `regions`, if the counters are there. Returns the phase, or NULL for none. */
const char *region_sampling_interpret(struct region_sampling *sampling,
                                      const struct scalars *counters, bool generational,
                                      struct frame *part);
void region_sampling_free(struct region_sampling *sampling);
