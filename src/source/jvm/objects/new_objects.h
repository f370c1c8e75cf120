/* What is being allocated, by class, from a few windows on what the heap gains from tick to tick.
 */
#pragma once

#include "source/jvm/objects/census.h"

/* A place that has been handed to a thread, which may not have filled it yet. */
struct pending_window {
    uint64_t address;
    double bytes; /* that it stands for */
    double since;
};

/* Zero-initialised, it has seen nothing. */
struct new_objects {
    struct tally tally;  /* only `bytes` counts; older ticks fade */
    double windows;      /* behind it */
    double rates, ticks; /* their ratio is the `alloc.rate` that it is of */
    double missed_for;   /* seconds in a row of a rate unlike that */
    struct key_map used; /* by a region's address */
    struct key_map used_before;
    struct epoch epoch;
    double ticked_at;
    double undisturbed_at;
    struct pending_window *pending;
    size_t pending_count;
    size_t pending_capacity;
};

void new_objects_tick(struct new_objects *objects, struct object_scan *scan, double now,
                      double rate, uint64_t *seed);
/* True when allocation at `rate` is too unlike what the tally has seen to be shared out by it. */
bool new_objects_miss(const struct new_objects *objects, double rate);
void new_objects_free(struct new_objects *objects);
