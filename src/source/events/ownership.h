/*
 * Gives each stretch of time, for one kind of event, to the best source that covers it. Events are
 * never compared: those of the owner are delivered, and the others dropped.
 */
#pragma once

#include "frame/frame.h"

/* Two sources may place one event this far apart, so the owner changes only in a wider gap. */
#define CLOCK_SLACK 0.01
/* A log stamps its lines to the millisecond. */
#define STAMP_RESOLUTION 0.001

enum { MOST_SOURCES = 32 };

/* What one source has given and is not yet decided. Zero-initialised, it covers nothing. */
struct offer {
    struct coverages coverages;
    struct event *events; /* from `first` up to `count` */
    size_t first;
    size_t count;
    size_t capacity;
    bool is_late; /* it was waited for in vain, and has covered no more since */
};

/* Zero-initialised, with `kind` set, it is ready. A later offer is a better one. */
struct ownership {
    enum event_kind kind;
    struct offer offers[MOST_SOURCES];
    struct offer *owner;
    double until;        /* all before it is decided */
    double last_end;     /* of the events that were delivered */
    double barrier;      /* what lies before it may be an event that the last owner gave */
    double summed_until; /* what was missing before it has been given as a sum */
    bool fell_back;      /* that one was better than this */
};

struct delivery {
    void (*event)(void *context, const struct event *event);
    /* Some events of that time may be missing. */
    void (*hole)(void *context, enum event_kind kind, double from, double to);
    void *context;
};

/* Takes the coverage and the events of its kind from the part of the source with that rank. */
void ownership_take(struct ownership *ownership, size_t rank, const struct frame *part);
/*
 * An owner that lacks what another source saw before `deadline` is waited for no longer. False when
 * no source covers the kind.
 */
bool ownership_decide(struct ownership *ownership, double deadline,
                      const struct delivery *delivery);
/* Whether a source has given an event in a time that is not decided yet. */
bool ownership_holds_back(const struct ownership *ownership);
void ownership_free(struct ownership *ownership);
