/* What the text of a ring's record says. */
#pragma once

#include "base/string_view.h"
#include "frame/event.h"

enum record_kind {
    RECORD_OPERATION, /* a VM operation that stops all threads, from the request to the release */
    RECORD_STEP,      /* one of Shenandoah's pauses and phases */
    RECORD_PAUSE,     /* one of ZGC's, from `start` to `time`; it has no text */
    RECORD_HEAP,      /* the heap as a collection starts, or as it is done */
    RECORD_YOUNG,     /* what G1 says of a young pause, from `time` to `end`; it has no text */
    RECORD_KIND_LIMIT,
};

enum record_role {
    ROLE_OTHER,
    ROLE_PAUSE,      /* one pause of a concurrent cycle, or any of Shenandoah's */
    ROLE_COLLECTION, /* an operation that holds any number of young and full collections */
};

struct young_facts {
    const char *cause;
    const char *detail; /* NULL for an ordinary one */
    bool failed;        /* to evacuate */
    bool is_timed;      /* its bounds are nearer to the log's than those of the heap's records */
};

struct record {
    enum record_kind kind;
    double time;
    double start;
    bool done; /* the end of it, and not the start */
    bool lost; /* no record, but word that some of this kind are gone, from `time` to `end` */
    double end;
    uint32_t spared; /* the kinds of event that are known not to be among those */

    char title[96];
    enum record_role role;
    enum phase_class phase; /* of a ZGC pause, if it should follow a Mark End */
    bool takes_id;          /* a step or an operation with which a collection starts */
    bool cancels;    /* word that a collection is given up; of a step, that this happened in it */
    bool starts_old; /* ZGC's young collection that starts the old generation's too */
    bool for_allocation; /* an operation that tries a young collection first */
    double heap_used;
    double full_collections;
    struct young_facts young;

    bool numbered;
    double cycle;        /* the id of the collection that it starts, or NaN */
    bool begins_marking; /* G1's concurrent cycle follows that collection */
};

/* False for a record of no interest. Leaves `time` alone. */
bool record_parse(struct string_view text, struct record *record);
/* Whether `done` is the end of what `begun` started. */
bool record_ends(const struct record *done, const struct record *begun);
/* A step as a pause or phase; an operation of ROLE_PAUSE as that pause. */
struct event record_event(const struct record *record, double start, double end);
/* The same for a pause of any name. */
struct event record_pause(const char *name, double start, double end);
/* An operation as a safepoint, whatever it was meant for. */
struct event record_safepoint(const struct record *operation, double end);
/* Time in which a pause's operation held the threads, and no pause was timed. */
struct event record_around_pause(double start, double end);
/* Gives `event` the cause that an operation has on JDK 21 and later. */
void record_give_cause(const struct record *operation, struct event *event);
