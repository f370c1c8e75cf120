/* Turns the rings' records, in order of time, into events. */
#pragma once

#include "frame/frame.h"
#include "source/gclog/cycle_builder.h"
#include "source/rings/record.h"

enum story_style {
    STYLE_STOPPING, /* Serial, Parallel, Epsilon */
    STYLE_G1,
    STYLE_CMS,
    STYLE_SHENANDOAH,
    STYLE_ZGC,
    STYLE_GENERATIONAL_ZGC,
};

enum stage { STAGE_UNKNOWN, STAGE_STARTING, STAGE_MARKING, STAGE_MARKED, STAGE_RELOCATING };

/* A concurrent collection that has no records of its own, known by the pauses around its phases. */
struct concurrent_work {
    enum stage stage;
    double since; /* the end of its latest pause */
    bool has_cycle;
    struct event cycle;
};

enum { STORY_MOST_NESTED = 4 };

struct story {
    enum story_style style;
    double heap_known_from; /* the heap's records are complete from this time on, if ever */

    struct record operation; /* under way; its time is NaN when none is */
    bool operation_told;     /* a pause inside it has been given */
    struct record heap;      /* the latest "before"; likewise */
    double full_collections;
    double heap_after; /* of the latest collection to end; NaN when unknown */
    struct record steps[STORY_MOST_NESTED];
    size_t step_count;

    double cycle; /* the id of the latest collection to start, or NaN */
    double latest_pause_end;
    size_t operations_begun;
    size_t operations_done;
    struct cycle_builder builder;
    struct concurrent_work work[GENERATION_LIMIT];
};

void story_init(struct story *story, enum story_style style, bool has_heap_ring);
bool story_is_zgc(const struct story *story);
/* Whether the JVM takes a new id for what this record starts. */
bool story_starts_collection(const struct story *story, const struct record *record);
/*
 * A pause or safepoint that is known only by its VM operation gets no `to_safepoint`, as its
 * duration still includes that time.
 */
void story_add(struct story *story, const struct record *record, struct frame *part);
/* Nothing more has happened until `uptime`. */
void story_rest(struct story *story, double uptime, struct frame *part);
/* The counters tell the cause of the latest cycle, which is under way or has just been given. */
void story_note_cause(struct story *story, const char *cause, struct frame *part);
/* G1 has begun a concurrent cycle, right after the latest pause. */
void story_begin_marking(struct story *story, double id);

/* For story.c, from concurrent.c: these name a pause where they can, and give what it bounds. */
void concurrent_add_g1_pause(struct story *story, struct event *pause, struct frame *part);
void concurrent_add_zgc_pause(struct story *story, struct event *pause, struct frame *part);
void concurrent_add_zgc_heap(struct story *story, const struct record *record, struct frame *part);
