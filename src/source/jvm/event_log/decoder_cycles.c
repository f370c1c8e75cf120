/* Tells source/jvm/gc/cycles.h what the records say of each collector's concurrent cycles. */
#include "source/jvm/event_log/event_decoder.h"

#include <math.h>

static void pass_pause(struct story *story, struct cycle *cycle, struct event *pause,
                       struct frame *part)
{
    struct event phase;
    if (cycle_pass_pause(cycle, pause, &phase)) {
        story_give(story, &phase, part);
    }
}

void story_begin_marking(struct story *story, double id)
{
    struct event event =
        event_make(EVENT_CYCLE, "Concurrent Mark Cycle", story->latest_pause_end, NAN);
    event.exact = false;
    event.cycle = id;
    cycle_begin(&story->cycles.of[GENERATION_NONE], &event, STAGE_MARKING);
}

void story_pass_g1_pause(struct story *story, struct event *pause, struct frame *part)
{
    struct cycle *cycle = &story->cycles.of[GENERATION_NONE];
    /* Before JDK 21 the two are one operation. */
    if (pause->type.phase == PHASE_UNKNOWN && cycle->stage != STAGE_UNKNOWN) {
        event_set_name(pause, cycle->stage == STAGE_MARKING ? "Remark" : "Cleanup");
    }
    pass_pause(story, cycle, pause, part);
    if (pause->type.phase != PHASE_MARK_END) {
        const struct event whole = cycle_end(cycle, event_end(pause));
        story_give(story, &whole, part);
    }
}

static void begin_generation(struct story *story, enum generation generation,
                             const struct event *pause)
{
    struct event event = event_make(
        EVENT_CYCLE, generation == GENERATION_OLD ? "Major Collection" : "Minor Collection",
        pause->start, NAN);
    event.cycle = story->cycle;
    event.generation = generation;
    event.heap_before = isnan(story->heap.time) ? (double)NAN : story->heap.heap_used;
    event_set_cause(&event, pause->cause);
    cycle_begin(&story->cycles.of[generation], &event, STAGE_MARKING);
    story->cycles.of[generation].since = event_end(pause);
}

/* With another cause, a young collection is a part of a major one. */
static bool is_minor(const struct event *pause)
{
    const enum cause_class cause = pause->type.cause;
    return cause == CAUSE_ALLOCATION || cause == CAUSE_STALL || cause == CAUSE_HEURISTIC;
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

void story_pass_zgc_pause(struct story *story, struct event *pause, enum phase_class third,
                          struct frame *part)
{
    struct cycle *cycle = &story->cycles.of[pause->generation];
    if (story->style == STYLE_ZGC) {
        pause->cycle = story->cycle;
        if (pause->type.phase == PHASE_UNKNOWN) {
            name_by_stage(cycle->stage, third, pause);
        }
    } else if (pause->type.phase == PHASE_UNKNOWN) {
        story->cycles = (struct cycles){0};
        story_lose(story, CONCURRENT_KINDS, pause->start, event_end(pause), part);
        return;
    } else if (pause->type.phase == PHASE_MARK_START) {
        begin_generation(story, GENERATION_YOUNG, pause);
        cycle->is_part = story->operation.starts_old || !is_minor(pause);
        if (story->operation.starts_old) {
            begin_generation(story, GENERATION_OLD, pause);
        }
    }
    pass_pause(story, cycle, pause, part);
}

void story_pass_zgc_heap(struct story *story, const struct record *record, struct frame *part)
{
    const double time = round_to_microseconds(record->time);
    struct cycle *cycle = &story->cycles.of[GENERATION_NONE];
    if (story->style == STYLE_GENERATIONAL_ZGC) {
        /* The record does not say which generation is done; the young one takes less time. */
        const bool young = story->cycles.of[GENERATION_YOUNG].stage == STAGE_RELOCATING;
        cycle = &story->cycles.of[young ? GENERATION_YOUNG : GENERATION_OLD];
        if (!record->done || cycle->stage != STAGE_RELOCATING) {
            return;
        }
    } else if (!record->done) {
        struct event event = event_make(EVENT_CYCLE, "Garbage Collection", time, NAN);
        event.cycle = story->cycle;
        event.heap_before = record->heap_used;
        cycle_begin(cycle, &event, STAGE_STARTING);
        return;
    }
    const struct event phase = cycle_relocation(cycle, time);
    story_give(story, &phase, part);
    const bool is_part = cycle->is_part;
    struct event whole = cycle_end(cycle, time);
    whole.heap_after = record->heap_used;
    if (!is_part) {
        story_give(story, &whole, part);
    }
}

void story_finish_cycle(struct story *story, struct frame *part)
{
    const struct event *cycle = cycles_finish(&story->cycles);
    if (cycle != NULL) {
        const struct event lost = event_make(EVENT_CYCLE, "", event_end(cycle), NAN);
        story_give(story, story->cycle_is_partial ? &lost : cycle, part);
        story->cycle_is_partial = false;
    }
}

void story_pass_step(struct story *story, struct event *step, struct frame *part)
{
    if (cycles_is_past(&story->cycles, step)) {
        story_finish_cycle(story, part);
    }
    story->cycle_is_partial &= step->type.phase != PHASE_RESET;
    cycles_add(&story->cycles, step);
}

void story_note_cause(struct story *story, const char *cause, struct frame *part)
{
    if (cause == NULL || (story->style != STYLE_ZGC && story->style != STYLE_SHENANDOAH)) {
        return;
    }
    struct cycle *current = &story->cycles.of[GENERATION_NONE];
    struct event *last = part->event_count > 0 ? &part->events[part->event_count - 1] : NULL;
    struct event *cycle = current->open ? &current->event : last;
    if (cycle != NULL && cycle->kind == EVENT_CYCLE && cycle->type.cause == CAUSE_UNKNOWN) {
        event_set_cause(cycle, cause);
    }
}
