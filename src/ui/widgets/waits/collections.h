/* Puts the events of each collection together: its pauses, its phases, and the waits it caused. */
#pragma once

#include "ui/widgets/waits/event_style.h"
#include "ui/widgets/waits/moment.h"

/* Numbers are NaN, and texts empty, where unknown. */
struct collection {
    double id;
    double start;
    double end;
    enum generation generation;
    enum activity worst; /* of its pauses; ACTIVITY_NONE when they only frame concurrent work */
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
    size_t first; /* those before it may lack parts, and are not to be shown */

    uint32_t
        *owners; /* for each event of the session's list, its collection's place, or NO_OWNER */
    size_t event_count;
    size_t owner_capacity;
    struct lookback lookback;
    double from;
    uint64_t stamp;
};

#define NO_OWNER UINT32_MAX

/*
 * Holds at least the `wanted` newest collections, if there are so many. Afterwards session_event
 * reads the list that `owners` is about.
 */
void collections_update(struct collections *collections, struct session *session, size_t wanted);
void collections_free(struct collections *collections);

/* "young", "full", "degenerated", "concurrent", "unknown" and so on. */
struct event_style collection_style(const struct collection *collection);
