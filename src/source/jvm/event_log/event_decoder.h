/* Turns the rings' records, in order of time, into events and what they cover. */
#pragma once

#include "frame/frame.h"
#include "source/jvm/event_log/record.h"
#include "source/jvm/gc/cycles.h"

enum decoder_style {
    STYLE_SERIAL, /* and Epsilon */
    STYLE_PARALLEL,
    STYLE_G1,
    STYLE_CMS,
    STYLE_SHENANDOAH,
    STYLE_ZGC,
    STYLE_GENERATIONAL_ZGC,
};

enum { DECODER_MOST_NESTED = 4, DECODER_MOST_EVENTS_OF_RECORD = 4 };

#define CONCURRENT_KINDS (EVENT_BIT(EVENT_PHASE) | EVENT_BIT(EVENT_CYCLE))

struct event_decoder {
    enum decoder_style style;
    uint32_t kinds; /* of the events that it gives */
    double covered_from[EVENT_KIND_LIMIT];
    double timed_from; /* the records that time the pauses are complete from here on, if ever */

    struct record operation; /* under way; its time is NaN when none is */
    bool operation_told;     /* a pause inside it has been seen */
    struct record heap;      /* the latest "before"; likewise */
    struct record young;     /* the latest RECORD_YOUNG */
    const char *last_resort; /* as in struct g1_young */
    bool is_told_of_marking; /* by those records, and so need not infer it from the ids */
    double full_collections;
    double heap_after; /* of the latest collection to end; NaN when unknown */
    struct record steps[DECODER_MOST_NESTED];
    size_t step_count;

    double cycle; /* the id of the latest collection to start, or NaN */
    double latest_pause_end;
    size_t operations_done;
    struct {
        double start, end;
    } first_done; /* of those */
    struct cycles cycles;
    bool cycle_is_partial; /* Shenandoah's has lost its first steps */
};

/* `times_pauses` says that the ring was found that decoder_timing_kind names. */
void decoder_init(struct event_decoder *decoder, enum decoder_style style, bool times_pauses);
/* The records that have the bounds of a collector's pauses. */
enum record_kind decoder_timing_kind(enum decoder_style style);
bool decoder_is_zgc(const struct event_decoder *decoder);
/* Whether the pauses of its concurrent cycles are known only by their operations. */
bool decoder_has_gross_pauses(const struct event_decoder *decoder);
/* Whether the JVM takes a new id for what this record starts. */
bool decoder_starts_collection(const struct event_decoder *decoder, const struct record *record);
/*
 * A pause or safepoint that is known only by its VM operation gets no `to_safepoint`, as its
 * duration still includes that time.
 */
void decoder_add(struct event_decoder *decoder, const struct record *record, struct frame *part);
/* Nothing more has happened until `uptime`. */
void decoder_rest(struct event_decoder *decoder, double uptime, struct frame *part);
/* The counters tell the cause of the latest cycle, which is under way or has just been given. */
void decoder_note_cause(struct event_decoder *decoder, const char *cause, struct frame *part);
/* G1 has begun a concurrent cycle, right after the latest pause. */
void decoder_begin_marking(struct event_decoder *decoder, double id);

/* From decoder_cover.c. */

/* Extends the coverage to `uptime`, or to the start of what is under way. */
void decoder_cover(const struct event_decoder *decoder, uint32_t kinds, double uptime,
                   struct frame *part);
/* Events of these kinds that ended between the two times may be gone. */
void decoder_lose(struct event_decoder *decoder, uint32_t kinds, double from, double to,
                  struct frame *part);
/* Gives an event, if its time is covered. One without a duration is lost. */
void decoder_give(struct event_decoder *decoder, const struct event *event, struct frame *part);

/* From decoder_cycles.c: these name a pause where they can, and give what it bounds. */

void decoder_pass_g1_pause(struct event_decoder *decoder, struct event *pause, struct frame *part);
/* `third` is what a pause without a name is, if it comes after a Mark End. */
void decoder_pass_zgc_pause(struct event_decoder *decoder, struct event *pause,
                            enum phase_class third, struct frame *part);
void decoder_pass_zgc_heap(struct event_decoder *decoder, const struct record *record,
                           struct frame *part);
void decoder_pass_step(struct event_decoder *decoder, struct event *step, struct frame *part);
void decoder_finish_cycle(struct event_decoder *decoder, struct frame *part);
