/* One look at the GC counters, in bytes and seconds. Every number is NaN when it is not there. */
#pragma once

#include "frame/frame.h"
#include "frame/scalars.h"

#include <stdbool.h>

enum heap_shape {
    SHAPE_SPACES,      /* eden, two survivors and old, each of its own size */
    SHAPE_G1,          /* the same names, drawn from one pool of regions */
    SHAPE_SINGLE,      /* one space, given as generation 1 */
    SHAPE_TWO_SHARING, /* young and old, either of which may fill the heap */
};

enum allocation_formula { FORMULA_WRAP, FORMULA_QUIET, FORMULA_TLAB, FORMULA_GROWTH };

enum { COLLECTOR_SLOTS = 3 };

/* What `sun.gc.collector.N` counts; a NULL name where it is no count of pauses. */
struct slot_meaning {
    const char *name;
    const char *phase;
};

struct counted_collector {
    const char *name;
    enum heap_shape shape;
    enum allocation_formula formula;
    bool concurrent; /* `sun.gc.cause` is set for the whole of a cycle */
    struct slot_meaning slots[COLLECTOR_SLOTS];
};

struct counted_space {
    double used;
    double capacity;
    double max;
};

struct counted_slot {
    double started; /* pauses begun */
    double time;
    double last_entry;
    double last_exit;
};

struct gc_reading {
    const struct counted_collector *collector; /* NULL when it is none that heaptop knows */
    double uptime;
    bool sampled; /* the JVM refreshes eden between collections, as it did up to JDK 21 */
    struct counted_space young;
    struct counted_space old;
    struct counted_space eden;
    struct counted_space survivors[2];
    struct counted_space tenured;
    struct counted_slot slots[COLLECTOR_SLOTS];
    double tlab_bytes; /* allocated in TLABs between the last two collections */
    double safepoints;
    bool collecting;
    char cause[64]; /* of the collection under way, or else the last one; may be empty */
};

void gc_reading_take(struct gc_reading *reading, const struct scalars *counters, double uptime);
/* Moves its times from the JVM's clock to that of the frames. */
void gc_reading_shift(struct gc_reading *reading, double seconds);

/* A counter of ticks, in seconds. */
double gc_reading_seconds(const struct scalars *counters, const char *name);

bool gc_reading_is(const struct gc_reading *reading, const char *collector);
double gc_reading_heap_used(const struct gc_reading *reading);
bool slot_is_running(const struct counted_slot *slot);
/* 0 for a slot that is not there. */
double slot_finished(const struct counted_slot *slot);
bool gc_reading_in_pause(const struct gc_reading *reading);
/* Whether a collection ran, wholly or partly, between the two. */
bool gc_reading_collected_since(const struct gc_reading *now, const struct gc_reading *before);

/* These put what they make of the counters into `part`. */
void common_counters_interpret(const struct scalars *counters, struct frame *part);
void metaspace_interpret(const struct scalars *counters, struct frame *part);
/* `before` is NULL for the first reading. */
void counted_heap_interpret(const struct gc_reading *now, const struct gc_reading *before,
                            struct frame *part);
void tenuring_interpret(const struct scalars *counters, const struct gc_reading *now,
                        struct frame *part);
