/* G1's and ZGC's concurrent phases leave no records, but lie between pauses that do. */
#include "source/rings/story.h"

#include <math.h>

/* Not exact, so that a log's finer account of the same time replaces it. */
static void add_phase(const struct concurrent_work *work, enum stage wanted, const char *name,
                      double end, struct frame *part)
{
    if (work->stage == wanted && work->since <= end) {
        struct event phase =
            event_make(EVENT_PHASE, name, work->since, round_to_microseconds(end - work->since));
        phase.exact = false;
        phase.generation = work->cycle.generation;
        phase.cycle = work->cycle.cycle;
        frame_add_event(part, &phase);
    }
}

static void begin_work(struct concurrent_work *work, const char *name, double start, double id)
{
    *work = (struct concurrent_work){
        .stage = STAGE_MARKING,
        .since = start,
        .has_cycle = true,
        .cycle = event_make(EVENT_CYCLE, name, start, NAN),
    };
    work->cycle.cycle = id;
}

static void end_work(struct concurrent_work *work, double end, struct frame *part)
{
    if (work->has_cycle && work->cycle.start <= end) {
        work->cycle.duration = round_to_microseconds(end - work->cycle.start);
        frame_add_event(part, &work->cycle);
    }
    *work = (struct concurrent_work){0};
}

/* Moves on to the stage that follows this pause. */
static void pass_pause(struct concurrent_work *work, struct event *pause, enum stage next)
{
    if (work->stage == STAGE_UNKNOWN && !work->has_cycle) {
        work->cycle.cycle = NAN;
        work->cycle.generation = pause->generation;
    }
    pause->cycle = isnan(pause->cycle) ? work->cycle.cycle : pause->cycle;
    work->stage = next;
    work->since = event_end(pause);
}

static bool rename_if(struct event *pause, const char *vague, const char *name)
{
    if (text_equals(pause->name, vague)) {
        text_copy(pause->name, sizeof pause->name, name);
    }
    return text_equals(pause->name, name);
}

void story_begin_marking(struct story *story, double id)
{
    struct concurrent_work *work = &story->work[GENERATION_NONE];
    begin_work(work, "Concurrent Mark Cycle", story->latest_pause_end, id);
    work->cycle.exact = false;
}

void concurrent_add_g1_pause(struct story *story, struct event *pause, struct frame *part)
{
    static const char vague[] = "Remark or Cleanup";
    struct concurrent_work *work = &story->work[GENERATION_NONE];
    if (work->stage == STAGE_MARKING ? rename_if(pause, vague, "Remark")
                                     : text_equals(pause->name, "Remark")) {
        add_phase(work, STAGE_MARKING, "Concurrent Mark", pause->start, part);
        pass_pause(work, pause, STAGE_MARKED);
    } else if (work->stage == STAGE_MARKED && rename_if(pause, vague, "Cleanup")) {
        add_phase(work, STAGE_MARKED, "Concurrent Rebuild Remembered Sets", pause->start, part);
        pause->cycle = work->cycle.cycle;
        end_work(work, event_end(pause), part);
    }
}

static bool is_minor_cause(const char *cause)
{
    return text_starts_with(cause, "Allocation ") || text_equals(cause, "Timer") ||
           text_equals(cause, "High Usage");
}

static void begin_generation(struct story *story, enum generation generation,
                             const struct event *pause)
{
    struct concurrent_work *work = &story->work[generation];
    begin_work(work, generation == GENERATION_OLD ? "Major Collection" : "Minor Collection",
               pause->start, story->cycle);
    work->cycle.generation = generation;
    work->cycle.heap_before = isnan(story->heap.time) ? (double)NAN : story->heap.heap_used;
    text_copy(work->cycle.cause, sizeof work->cycle.cause, pause->cause);
    work->since = event_end(pause);
}

/* JDK 11 calls all three pauses ZOperation. */
static void name_by_stage(const struct concurrent_work *work, struct event *pause)
{
    static const char vague[] = "Cycle Pause";
    if (work->stage == STAGE_STARTING) {
        rename_if(pause, vague, "Mark Start");
    } else if (work->stage == STAGE_MARKING) {
        rename_if(pause, vague, "Mark End");
    } else if (work->stage == STAGE_MARKED) {
        rename_if(pause, vague, "Relocate Start");
    }
}

void concurrent_add_zgc_pause(struct story *story, struct event *pause, struct frame *part)
{
    struct concurrent_work *work = &story->work[pause->generation];
    name_by_stage(work, pause);
    if (story->style == STYLE_ZGC) {
        work->cycle.cycle = pause->cycle = story->cycle;
    }
    if (text_equals(pause->name, "Mark End")) {
        add_phase(work, STAGE_MARKING, "Concurrent Mark", pause->start, part);
        pass_pause(work, pause, STAGE_MARKED);
    } else if (text_equals(pause->name, "Relocate Start")) {
        add_phase(work, STAGE_MARKED, "Concurrent Prepare Relocation", pause->start, part);
        pass_pause(work, pause, STAGE_RELOCATING);
    } else if (text_equals(pause->name, "Mark Start")) {
        if (story->style == STYLE_GENERATIONAL_ZGC) {
            const bool major = strstr(story->operation.title, "AndOld") != NULL;
            begin_generation(story, GENERATION_YOUNG, pause);
            work->has_cycle = !major && is_minor_cause(pause->cause);
            if (major) {
                begin_generation(story, GENERATION_OLD, pause);
            }
        }
        pass_pause(work, pause, STAGE_MARKING);
    }
}

void concurrent_add_zgc_heap(struct story *story, const struct record *record, struct frame *part)
{
    const double time = round_to_microseconds(record->time);
    struct concurrent_work *work = &story->work[GENERATION_NONE];
    if (story->style == STYLE_GENERATIONAL_ZGC) {
        /* The record does not say which generation is done; the young one takes less time. */
        const bool young = story->work[GENERATION_YOUNG].stage == STAGE_RELOCATING;
        work = &story->work[young ? GENERATION_YOUNG : GENERATION_OLD];
        if (!record->done || work->stage != STAGE_RELOCATING) {
            return;
        }
    } else if (!record->done) {
        begin_work(work, "Garbage Collection", time, story->cycle);
        work->stage = STAGE_STARTING;
        work->cycle.heap_before = record->heap_used;
        return;
    }
    add_phase(work, STAGE_RELOCATING, "Concurrent Relocate", time, part);
    work->cycle.heap_after = record->heap_used;
    end_work(work, time, part);
}
