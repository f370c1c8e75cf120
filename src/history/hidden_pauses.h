/* Pauses that cannot be seen one by one: those that come as sums, and those that do not come. */
#pragma once

#include "frame/frame.h"

#define SUMS_REMEDY "--attach or a GC log gives each one"
#define SUMS_NOTE "some pauses are known only as sums; " SUMS_REMEDY

/* Zero-initialised, there are none. */
struct summed_pauses {
    double count;
    double total;    /* NaN when a sum has only a count */
    double at_least; /* the longest pause in them lies between these two */
    double at_most;
};

void summed_pauses_add(struct summed_pauses *sums, const struct event *sum);

/* Whether the frames tell of pauses at all. Zero-initialised, it has seen no frame. */
struct pause_sight {
    bool told; /* an event has come */
    bool rose; /* the target's own count, first at `rose_at` */
    double rose_at;
    double count;
    enum quality quality;
    char note[256];
};

void pause_sight_add(struct pause_sight *sight, const struct frame *frame, double time);
/* Why pauses cannot be seen, and how they can; else NULL. The events of a rise after `by` may yet
 * come. */
const char *pause_sight_why_not(const struct pause_sight *sight, double by);
