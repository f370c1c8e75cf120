/* Something that happened, with its place in the target's uptime. */
#pragma once

#include "frame/event_type.h"
#include "frame/stack.h"

#include <stdbool.h>
#include <stdint.h>

/* Recordings store these numbers: add at the end. */
enum event_kind {
    EVENT_PAUSE,     /* one stop of all threads for the collector */
    EVENT_PHASE,     /* a concurrent phase of a collection */
    EVENT_PACING,    /* time that `thread` was held back by the pacer, within `span` */
    EVENT_STALL,     /* `thread` waited for memory */
    EVENT_SAFEPOINT, /* a stop of all threads that is no GC */
    EVENT_ALERT,     /* a rule fired; `cause` is its severity */
    EVENT_MARK,
    EVENT_EXIT,
    EVENT_CYCLE,    /* a whole concurrent collection, around its pauses and phases */
    EVENT_THROTTLE, /* time that the cgroup withheld the CPU, within `span` */
    EVENT_GAP,      /* a time in which events or frames were lost */
    /* `count` pauses within `span` that took `duration` together. Neither length is a pause's. */
    EVENT_PAUSE_SUM,
    EVENT_LOCK, /* time that threads waited for a lock of the class `cause`, within `span` */
    EVENT_KIND_LIMIT,
};

#define EVENT_BIT(kind) (UINT32_C(1) << (kind))
/* Of a stall that is not `exact`, at most so many seconds, and at most half, were not seen. */
#define STALL_MOST_GUESSED 0.004
#define THREAD_WAIT_KINDS (EVENT_BIT(EVENT_PACING) | EVENT_BIT(EVENT_STALL) | EVENT_BIT(EVENT_LOCK))

/* Recordings store these numbers: add at the end. */
enum generation {
    GENERATION_NONE,
    GENERATION_YOUNG,
    GENERATION_OLD,
    GENERATION_GLOBAL,
    GENERATION_LIMIT,
};

/* Numbers are NaN, and texts empty, where unknown. The texts are for people. */
struct event {
    enum event_kind kind;
    enum generation generation;
    struct event_type type; /* event_make and the setters keep it in step with the texts */
    bool exact;             /* false where the bounds come from polling */
    double start;
    double duration;
    double span;         /* when set, `duration` is a sum of waits inside start..start+span */
    double count;        /* how many waits that sum holds */
    double cycle;        /* the id that the GC log would print */
    double to_safepoint; /* seconds it took to stop the threads */
    double heap_before;
    double heap_after;
    uint32_t stack; /* where `thread` stood: it waited, asked for this stop, or held it up */
    char name[96];
    char cause[64];
    char thread[96];
    char detail[160];
};

/* An exact event with all else unknown. */
struct event event_make(enum event_kind kind, const char *name, double start, double duration);
void event_set_name(struct event *event, const char *name);
void event_set_cause(struct event *event, const char *cause);
void event_add_detail(struct event *event, const char *detail);
/* For a parser that has filled the kind and the texts itself. */
void event_classify(struct event *event);

/* A pause, or a sum of them. */
static inline bool event_is_pause_time(const struct event *event)
{
    return event->kind == EVENT_PAUSE || event->kind == EVENT_PAUSE_SUM;
}

/* The whole heap was collected with all threads stopped, from its start or as a last resort. */
static inline bool event_is_full(const struct event *event)
{
    return event_is_pause_time(event) &&
           (event->type.phase == PHASE_FULL || (event->type.flags & EVENT_UPGRADED) != 0);
}

/* A pause that is a whole collection, and no part of a concurrent one. */
static inline bool event_is_collection(const struct event *event)
{
    const enum phase_class phase = event->type.phase;
    return event->kind == EVENT_PAUSE && (phase == PHASE_YOUNG || phase == PHASE_MIXED ||
                                          phase == PHASE_DEGENERATED || event_is_full(event));
}

/* These read its texts, so they are in event_type.c. */
bool event_is_clean_exit(const struct event *event);
/* By SIGTERM, SIGINT or SIGHUP, or in an orderly way of which no more is known. */
bool event_is_asked_exit(const struct event *event);
bool event_is_fatal_signal(const struct event *event);
bool event_is_oom_kill(const struct event *event);
/* All threads were held for a pause, before or after the time that the JVM gives it. */
bool event_is_around_pause(const struct event *event);
/* A safepoint of the collector's, of whose pause nothing is told. */
bool event_is_gc_operation(const struct event *event);
/* A gap between two files of a log, in which nothing at all was seen. */
bool event_is_missing_log(const struct event *event);
bool event_is_full_or_degenerated(const struct event *event);
/* Its thread was given an OutOfMemoryError. Only ZGC logs that. */
bool event_is_out_of_memory(const struct event *event);
/* Its name says no more than its kind does. */
bool event_name_is_kind(const struct event *event);
/* Without a leading "Concurrent". */
const char *event_short_name(const struct event *event);

/* Where its span, or else its duration, ends. */
double event_end(const struct event *event);
/* For qsort. */
int event_compare_ends(const void *left, const void *right);
/* Makes `gap` a gap, if it is none yet, that also covers an event for which there is no room. */
void event_drop_into(struct event *gap, const struct event *dropped);

const char *event_kind_name(enum event_kind kind);
/* Empty for GENERATION_NONE. */
const char *generation_name(enum generation generation);
