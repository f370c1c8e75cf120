/* Puts the events of each collection together: its pauses, its phases, and the waits it caused. */
#pragma once

#include "frame/event.h"

#include <stddef.h>

#define COLLECTION_KINDS                                                                           \
    (EVENT_BIT(EVENT_CYCLE) | EVENT_BIT(EVENT_PAUSE) | EVENT_BIT(EVENT_PHASE) |                    \
     EVENT_BIT(EVENT_PACING) | EVENT_BIT(EVENT_STALL))

/* Numbers are NaN, and texts empty, where unknown. */
struct collection {
    double id;
    double start;
    double end;
    enum generation generation;
    enum phase_class worst; /* of its pauses; unknown when they only frame concurrent work */
    struct event_type type; /* its cause, and the flags of all its parts */
    bool concurrent;
    bool finished;
    bool exact;
    double paused;
    double waited; /* in pacing and stalls, summed over threads */
    bool waits_polled;
    bool has_whole_heap; /* the sizes are those of the cycle, and not of one of its parts */
    double heap_before;
    double heap_after;
    char cause[64];
};

/* Zero-initialised, it is empty. */
struct collections {
    struct collection *items; /* oldest first */
    size_t count;
    size_t capacity;
    uint32_t *owners; /* for each event of the list, its collection's index, or NO_OWNER */
    size_t event_count;
    size_t owner_capacity;
};

#define NO_OWNER UINT32_MAX

typedef struct event event_getter(const void *list, size_t index);

/* From a list of `count` events of COLLECTION_KINDS, in order of start. */
void collections_assemble(struct collections *collections, event_getter *get, const void *list,
                          size_t count);
void collections_free(struct collections *collections);
