/* The totals of pauses, stalls and pacing, worked out once, from what the timeline delivered. */
#pragma once

#include "source/events/event_totals.h"

/* Zero-initialised, with `totals_of` set, it is empty and whole. */
struct timeline_totals {
    uint32_t (*totals_of)(const char *collector);
    struct event_totals counted;
    uint32_t covered;          /* the kinds that some source has covered, by EVENT_BIT */
    uint32_t holed;            /* those of which some may be missing */
    bool pauses_are_counted;   /* so the holes in them become sums */
    bool times_are_rough;      /* some pauses may include the wait for them */
    double longest_collection; /* of the young and full pauses, which never do */
    bool sums_are_due;
    bool sums_hide_classes; /* some full or degenerated pauses may be in a sum of the rest */
    bool sums_hide_longest;
    bool sums_lack_time;
};

/* Fills `part`, to be merged over `merged`, which holds what the sources say themselves. */
void timeline_totals_publish(const struct timeline_totals *totals, struct frame *merged,
                             struct frame *part);
/* For a frame that is given before the timeline has begun, as the next one's could be lower. */
void timeline_totals_withhold(struct frame *frame);
