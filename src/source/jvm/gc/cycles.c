#include "source/jvm/gc/cycles.h"

#include "base/units.h"

#include <math.h>

bool cycles_is_past(const struct cycles *cycles, const struct event *part)
{
    const struct event *cycle = &cycles->of[GENERATION_NONE].event;
    if (!cycles->of[GENERATION_NONE].open ||
        (part->kind == EVENT_PAUSE && part->type.phase == PHASE_YOUNG)) {
        return false;
    }
    const bool other_generation = part->generation != GENERATION_NONE &&
                                  cycle->generation != GENERATION_NONE &&
                                  part->generation != cycle->generation;
    const bool other_id = part->cycle < cycle->cycle || part->cycle > cycle->cycle;
    return other_id || other_generation || event_is_collection(part) ||
           (part->type.phase == PHASE_RESET && !cycles->resets_last);
}

static void note_progress(struct cycles *cycles, enum phase_class phase)
{
    cycles->updated_references |= phase == PHASE_UPDATE_REFS_END;
    cycles->may_be_over = phase == PHASE_FINISH || (phase == PHASE_RESET && cycles->resets_last) ||
                          (phase == PHASE_CLEANUP && cycles->updated_references);
}

static void take_trigger(struct cycles *cycles, struct event *event)
{
    if (event->type.cause == CAUSE_UNKNOWN) {
        event_set_cause(event, cycles->trigger);
    }
    cycles->trigger[0] = '\0';
}

void cycles_add(struct cycles *cycles, struct event *part)
{
    struct cycle *current = &cycles->of[GENERATION_NONE];
    struct event *cycle = &current->event;
    if (event_is_collection(part)) {
        take_trigger(cycles, part);
        return;
    }
    if (!current->open) {
        if (part->type.phase == PHASE_UNCOMMIT) {
            return;
        }
        *cycle = event_make(EVENT_CYCLE, "Concurrent Cycle", part->start, 0);
        take_trigger(cycles, cycle);
        current->open = true;
        cycles->updated_references = false;
    }
    if (part->generation == GENERATION_NONE) {
        part->generation = cycle->generation;
    }
    cycle->generation = part->generation;
    cycle->cycle = isnan(cycle->cycle) ? part->cycle : cycle->cycle;
    cycle->duration = event_end(part) - cycle->start;
    cycle->heap_before = isnan(cycle->heap_before) ? part->heap_before : cycle->heap_before;
    cycle->heap_after = isnan(part->heap_after) ? cycle->heap_after : part->heap_after;
    note_progress(cycles, part->type.phase);
}

const struct event *cycles_finish(struct cycles *cycles)
{
    struct cycle *current = &cycles->of[GENERATION_NONE];
    if (!current->open) {
        return NULL;
    }
    current->open = false;
    struct event *cycle = &current->event;
    cycle->duration =
        isnan(cycle->start) ? (double)NAN : round_to_microseconds(fmax(cycle->duration, 0));
    return cycle;
}

void cycle_begin(struct cycle *cycle, const struct event *event, enum stage stage)
{
    *cycle = (struct cycle){.open = true, .event = *event, .stage = stage, .since = event->start};
}

/* Not exact, as it may stand for several of the log's phases. */
static struct event phase_until(const struct cycle *cycle, enum stage stage, const char *name,
                                double end)
{
    struct event phase = event_make(EVENT_PHASE, name, end, NAN);
    if (cycle->stage == stage && cycle->since <= end) {
        phase.start = cycle->since;
        phase.duration = round_to_microseconds(end - cycle->since);
        phase.exact = false;
        phase.generation = cycle->event.generation;
        phase.cycle = cycle->event.cycle;
    }
    return phase;
}

bool cycle_pass_pause(struct cycle *cycle, struct event *pause, struct event *phase)
{
    if (cycle->stage == STAGE_UNKNOWN && !cycle->open) {
        cycle->event.cycle = NAN;
        cycle->event.generation = pause->generation;
    }
    pause->cycle = isnan(pause->cycle) ? cycle->event.cycle : pause->cycle;
    cycle->event.cycle = pause->cycle;
    enum stage next = STAGE_UNKNOWN;
    switch (pause->type.phase) {
    case PHASE_MARK_START:
        next = STAGE_MARKING;
        break;
    case PHASE_MARK_END:
        /* Marking goes on when a pause fails to finish it. */
        *phase = phase_until(cycle, cycle->stage == STAGE_MARKED ? STAGE_MARKED : STAGE_MARKING,
                             "Concurrent Mark", pause->start);
        next = STAGE_MARKED;
        break;
    case PHASE_RELOCATE_START:
        *phase = phase_until(cycle, STAGE_MARKED, "Concurrent Prepare Relocation", pause->start);
        next = STAGE_RELOCATING;
        break;
    case PHASE_CLEANUP:
        *phase =
            phase_until(cycle, STAGE_MARKED, "Concurrent Rebuild Remembered Sets", pause->start);
        break;
    default:
        *phase = event_make(EVENT_PHASE, "", pause->start, NAN);
    }
    cycle->stage = next;
    cycle->since = event_end(pause);
    return next != STAGE_MARKING;
}

struct event cycle_relocation(const struct cycle *cycle, double end)
{
    return phase_until(cycle, STAGE_RELOCATING, "Concurrent Relocate", end);
}

struct event cycle_end(struct cycle *cycle, double end)
{
    struct event event = event_make(EVENT_CYCLE, "", end, NAN);
    if (cycle->open && cycle->event.start <= end) {
        event = cycle->event;
        event.duration = round_to_microseconds(end - event.start);
    }
    *cycle = (struct cycle){0};
    return event;
}
