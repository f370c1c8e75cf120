/* Tells source/jvm/gc/cycles.h what the records say of each collector's concurrent cycles. */
#include "source/jvm/event_log/event_decoder.h"

#include <math.h>

static void pass_pause(struct event_decoder *decoder, struct cycle *cycle, struct event *pause,
                       struct frame *part)
{
    struct event phase;
    if (cycle_pass_pause(cycle, pause, &phase)) {
        decoder_give(decoder, &phase, part);
    }
}

void decoder_begin_marking(struct event_decoder *decoder, double id)
{
    struct event event =
        event_make(EVENT_CYCLE, "Concurrent Mark Cycle", decoder->latest_pause_end, NAN);
    event.exact = false;
    event.cycle = id;
    cycle_begin(&decoder->cycles.of[GENERATION_NONE], &event, STAGE_MARKING);
}

void decoder_pass_g1_pause(struct event_decoder *decoder, struct event *pause, struct frame *part)
{
    struct cycle *cycle = &decoder->cycles.of[GENERATION_NONE];
    /* Before JDK 21 the two are one operation. */
    if (pause->type.phase == PHASE_UNKNOWN && cycle->stage != STAGE_UNKNOWN) {
        event_set_name(pause, cycle->stage == STAGE_MARKING ? "Remark" : "Cleanup");
    }
    pass_pause(decoder, cycle, pause, part);
    if (pause->type.phase != PHASE_MARK_END) {
        const struct event whole = cycle_end(cycle, event_end(pause));
        decoder_give(decoder, &whole, part);
    }
}

static void begin_generation(struct event_decoder *decoder, enum generation generation,
                             const struct event *pause)
{
    struct event event = event_make(
        EVENT_CYCLE, generation == GENERATION_OLD ? "Major Collection" : "Minor Collection",
        pause->start, NAN);
    event.cycle = decoder->cycle;
    event.generation = generation;
    event.heap_before = isnan(decoder->heap.time) ? (double)NAN : decoder->heap.heap_used;
    event_set_cause(&event, pause->cause);
    cycle_begin(&decoder->cycles.of[generation], &event, STAGE_MARKING);
    decoder->cycles.of[generation].since = event_end(pause);
}

/* With another cause, a young collection is a part of a major one. */
static bool is_minor(const struct event *pause)
{
    const enum cause_class cause = pause->type.cause;
    return cause_is_allocation(cause) || cause == CAUSE_STALL || cause == CAUSE_HEURISTIC;
}

/* JDK 11 calls all its pauses ZOperation. */
static void name_by_stage(enum stage stage, enum phase_class third, struct event *pause)
{
    if (stage == STAGE_STARTING) {
        event_set_name(pause, "Mark Start");
    } else if (stage == STAGE_MARKING || (stage == STAGE_MARKED && third == PHASE_MARK_END)) {
        event_set_name(pause, "Mark End");
    } else if (third == PHASE_RELOCATE_START && stage == STAGE_MARKED) {
        event_set_name(pause, "Relocate Start");
    }
}

void decoder_pass_zgc_pause(struct event_decoder *decoder, struct event *pause,
                            enum phase_class third, struct frame *part)
{
    struct cycle *cycle = &decoder->cycles.of[pause->generation];
    if (decoder->style == STYLE_ZGC) {
        pause->cycle = decoder->cycle;
        if (pause->type.phase == PHASE_UNKNOWN) {
            name_by_stage(cycle->stage, third, pause);
        }
    } else if (pause->type.phase == PHASE_UNKNOWN) {
        decoder->cycles = (struct cycles){0};
        decoder_lose(decoder, CONCURRENT_KINDS, pause->start, event_end(pause), part);
        return;
    } else if (pause->type.phase == PHASE_MARK_START) {
        begin_generation(decoder, GENERATION_YOUNG, pause);
        cycle->is_part = decoder->operation.starts_old || !is_minor(pause);
        if (decoder->operation.starts_old) {
            begin_generation(decoder, GENERATION_OLD, pause);
        }
    }
    pass_pause(decoder, cycle, pause, part);
}

void decoder_pass_zgc_heap(struct event_decoder *decoder, const struct record *record,
                           struct frame *part)
{
    const double time = round_to_microseconds(record->time);
    struct cycle *cycle = &decoder->cycles.of[GENERATION_NONE];
    if (decoder->style == STYLE_GENERATIONAL_ZGC) {
        /* The record does not say which generation is done; the young one takes less time. */
        const bool young = decoder->cycles.of[GENERATION_YOUNG].stage == STAGE_RELOCATING;
        cycle = &decoder->cycles.of[young ? GENERATION_YOUNG : GENERATION_OLD];
        if (!record->done || cycle->stage != STAGE_RELOCATING) {
            return;
        }
    } else if (!record->done) {
        struct event event = event_make(EVENT_CYCLE, "Garbage Collection", time, NAN);
        event.cycle = decoder->cycle;
        event.heap_before = record->heap_used;
        cycle_begin(cycle, &event, STAGE_STARTING);
        return;
    }
    const struct event phase = cycle_relocation(cycle, time);
    decoder_give(decoder, &phase, part);
    const bool is_part = cycle->is_part;
    struct event whole = cycle_end(cycle, time);
    whole.heap_after = record->heap_used;
    if (!is_part) {
        decoder_give(decoder, &whole, part);
    }
}

void decoder_finish_cycle(struct event_decoder *decoder, struct frame *part)
{
    const struct event *cycle = cycles_finish(&decoder->cycles);
    if (cycle != NULL) {
        const struct event lost = event_make(EVENT_CYCLE, "", event_end(cycle), NAN);
        decoder_give(decoder, decoder->cycle_is_partial ? &lost : cycle, part);
        decoder->cycle_is_partial = false;
    }
}

void decoder_pass_step(struct event_decoder *decoder, struct event *step, struct frame *part)
{
    if (cycles_is_past(&decoder->cycles, step)) {
        decoder_finish_cycle(decoder, part);
    }
    decoder->cycle_is_partial &= step->type.phase != PHASE_RESET;
    cycles_add(&decoder->cycles, step);
}

void decoder_note_cause(struct event_decoder *decoder, const char *cause, struct frame *part)
{
    if (cause == NULL || (decoder->style != STYLE_ZGC && decoder->style != STYLE_SHENANDOAH)) {
        return;
    }
    struct cycle *current = &decoder->cycles.of[GENERATION_NONE];
    struct event *last = part->event_count > 0 ? &part->events[part->event_count - 1] : NULL;
    struct event *cycle = current->open ? &current->event : last;
    if (cycle != NULL && cycle->kind == EVENT_CYCLE && cycle->type.cause == CAUSE_UNKNOWN) {
        event_set_cause(cycle, cause);
    }
}
