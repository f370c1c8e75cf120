/* Where libheaptop's entries are among the raw counters. Zero-initialised, it knows of none. */
#pragma once

#include "base/published_format.h"
#include "frame/scalars.h"

/* A place in the set of counters, plus one; 0 while the entry is not there. */
typedef uint32_t counter_place;

struct thread_places {
    counter_place tid;
    counter_place name;
    counter_place totals[PUBLISHED_COUNTERS];
    counter_place bases[PUBLISHED_COUNTERS];
};

struct published_layout {
    size_t seen; /* the set only grows, so each counter is looked at once */
    counter_place declared[PUBLISHED_COUNTERS];
    size_t declared_count;
    struct thread_places *threads;
    size_t thread_capacity;
    counter_place *regions;
    size_t region_capacity;
    counter_place events[PUBLISHED_EVENTS];
    counter_place *metrics; /* the counters that have a metric's name */
    size_t metric_count;
    size_t metric_capacity;
};

void published_layout_update(struct published_layout *layout, const struct scalars *counters);
void published_layout_free(struct published_layout *layout);

/* NULL when the entry is not there, or is absent. */
const struct scalar *counter_at(const struct scalars *counters, counter_place place);
/* The name under which the program made its counter number `index`. */
const char *declared_name(const struct published_layout *layout, const struct scalars *counters,
                          size_t index);
