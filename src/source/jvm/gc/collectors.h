/* What each of HotSpot's collectors does, by its name in `gc.collector`. */
#pragma once

#include "source/events/event_totals.h"

struct collector_traits {
    const char *name;
    bool is_concurrent; /* it has no young pauses */
    bool degenerates;   /* a cycle that runs out of memory is finished in a pause */
    bool paces;
    bool evacuates_regions; /* in pauses, and so has humongous objects and evacuation failures */
    bool stalls;            /* threads wait for memory, and there is no full collection */
    bool full_is_routine;   /* it has no other way to collect old objects */
    bool has_free_lists;    /* so heaptop cannot walk its heap */
};

/* Never NULL. One that is not known counts as Serial, the only one that a terse log never shows. */
const struct collector_traits *collectors_find(const char *name);
/* A bit for each enum total_kind that it has; none for a NULL name. */
uint32_t collectors_totals(const char *name);
