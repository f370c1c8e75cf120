/* How a run went over time, in a fixed number of slices. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum track {
    /* Amounts, which are read as rates. */
    TRACK_PAUSED,
    TRACK_PAUSES,
    TRACK_PACED,
    TRACK_STALLED,
    TRACK_STOPPED, /* as history/stops.h defines it */
    TRACK_HELD,    /* pacing and stalls outside of that time */
    TRACK_THROTTLED,
    TRACK_ALLOCATED,
    TRACK_CPU,
    TRACK_GC_CPU,
    TRACK_PROMOTED,
    /* Levels of which a slice keeps the highest. */
    TRACK_LONGEST_PAUSE,
    TRACK_HEAP_USED,
    TRACK_RSS,
    /* Levels of which it keeps the lowest. */
    TRACK_LIVE,      /* heap after any collection */
    TRACK_FLOOR,     /* heap after a collection that took in the old objects too */
    TRACK_NATIVE,    /* resident memory outside the heap */
    TRACK_OFF_HEAP,  /* RSS less the committed heap, which is no more than that */
    TRACK_METASPACE, /* resident, or else in use */
    TRACK_DIRECT,
    TRACK_THREADS,
    TRACK_LIMIT,
};

enum { TIME_SLICES = 256 };

struct slice_value {
    double value; /* NaN when there is none */
    double time;  /* of an amount, the seconds that were watched; of a level, when it was read */
};

struct time_slices {
    bool slides; /* when full, it drops its older half; else its slices become twice as wide */
    double origin;
    double width;
    size_t count;
    struct slice_value slices[TIME_SLICES][TRACK_LIMIT];
};

/* One that slides holds at least the last minute. */
void time_slices_begin(struct time_slices *over_time, double origin, bool slides);

/* Each leaves out what lies before the origin. */
void time_slices_add_amount(struct time_slices *over_time, enum track track, double from, double to,
                            double amount);
void time_slices_add_watched(struct time_slices *over_time, enum track first, enum track last,
                             double from, double to);
void time_slices_add_level(struct time_slices *over_time, enum track track, double time,
                           double value);

/* Over `count` slices: an amount per second watched, or the level that is kept. NaN for none. */
double time_slices_read(const struct time_slices *over_time, enum track track, size_t first,
                        size_t count);
/* The same over the slices that start within from..to. */
double time_slices_read_between(const struct time_slices *over_time, enum track track, double from,
                                double to);
