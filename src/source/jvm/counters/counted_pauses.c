#include "source/jvm/counters/counted_pauses.h"

#include <math.h>
#include <stdlib.h>

#define EXACT_REMEDY "; exact figures need access to the JVM's memory, or --attach"
#define ROUNDING 1e-7

static void set_slot_totals(const struct gc_reading *now, const char *phase, const char *count,
                            const char *time, struct frame *part)
{
    for (size_t i = 0; i < COLLECTOR_SLOTS; i++) {
        const struct slot_meaning *meaning = &now->collector->slots[i];
        if (meaning->name != NULL && text_equals(meaning->phase, phase)) {
            const char *doubt = now->collector->concurrent
                                    ? "includes the old generation's pauses during minor cycles"
                                    : NULL;
            const enum quality quality = doubt != NULL ? QUALITY_ESTIMATE : QUALITY_EXACT;
            scalar_qualify(frame_set(part, count, now->slots[i].started), quality, doubt);
            scalar_qualify(frame_set(part, time, now->slots[i].time), quality, doubt);
            return;
        }
    }
    const char *why = "this collector's counters do not tell them apart";
    frame_set_absent(part, count, why);
    frame_set_absent(part, time, why);
}

static void set_totals(const struct gc_reading *now, struct frame *part)
{
    double count = 0;
    double time = 0;
    size_t slots = 0;
    for (size_t i = 0; i < COLLECTOR_SLOTS; i++) {
        if (now->collector->slots[i].name != NULL && !isnan(now->slots[i].started)) {
            count += now->slots[i].started;
            time += now->slots[i].time;
            slots++;
        }
    }
    enum quality quality = QUALITY_EXACT;
    const char *note = NULL;
    if (slots == 0 && !gc_reading_is(now, "Epsilon")) {
        count = frame_number(part, "safepoint.count");
        time = frame_number(part, "safepoint.time");
        quality = QUALITY_ESTIMATE;
        note = "all safepoints, as this collector does not count its pauses" EXACT_REMEDY;
    } else if (gc_reading_is(now, "G1") && slots < COLLECTOR_SLOTS) {
        quality = QUALITY_LOWER_BOUND;
        note = "this JDK does not count G1's remark and cleanup pauses";
    }
    scalar_qualify(frame_set(part, "gc.pause.count", count), quality, note);
    scalar_qualify(frame_set(part, "gc.pause.time", round_to_microseconds(time)), quality, note);
    set_slot_totals(now, "young", "gc.young.count", "gc.young.time", part);
    set_slot_totals(now, "full", "gc.full.count", "gc.full.time", part);
}

static struct event polled_event(enum event_kind kind, const char *name, double start,
                                 const struct gc_reading *now)
{
    struct event event = event_make(kind, name, start, NAN);
    event.exact = false;
    event_set_cause(&event, now->cause);
    return event;
}

/* The counters name the latest collection's cause only, and another may have begun since. */
static const char *cause_of_latest(const struct gc_reading *now, const struct gc_reading *before,
                                   size_t index)
{
    const struct counted_slot *slot = &now->slots[index];
    /* A full collection after a young one has its own, which the first one's then replaces. */
    if (index == 1 && cause_is_allocation(cause_class_of(now->cause)) &&
        (gc_reading_is(now, "G1") || gc_reading_is(now, "Parallel"))) {
        return "";
    }
    for (size_t i = 0; i < COLLECTOR_SLOTS && !now->collector->concurrent; i++) {
        if (now->collector->slots[i].name != NULL && now->slots[i].last_entry >= slot->last_exit &&
            i != index) {
            return before->slots[index].last_entry == slot->last_entry ? before->cause : "";
        }
    }
    return now->cause;
}

/* The counters keep each slot's latest pause. Returns until when any are lost, or 0. */
static double add_latest_pause(const struct gc_reading *now, const struct gc_reading *before,
                               size_t index, struct frame *part)
{
    const struct counted_slot *slot = &now->slots[index];
    const double count = slot_finished(slot) - slot_finished(&before->slots[index]);
    if (!slot_is_running(slot) && slot->last_exit > before->slots[index].last_exit + ROUNDING) {
        const struct slot_meaning *meaning = &now->collector->slots[index];
        struct event pause = polled_event(EVENT_PAUSE, meaning->name, slot->last_entry, now);
        pause.duration = round_to_microseconds(slot->last_exit - slot->last_entry);
        pause.generation =
            text_equals(meaning->phase, "young") ? GENERATION_YOUNG : GENERATION_NONE;
        event_set_cause(&pause, cause_of_latest(now, before, index));
        frame_add_event(part, &pause);
    }
    return count > (slot_is_running(slot) ? 0 : 1) ? slot->last_entry : 0;
}

static struct total total_of(const struct counted_slot *slot)
{
    return (struct total){slot_finished(slot), isnan(slot->time) ? 0 : slot->time};
}

static struct pause_counts count_pauses(const struct gc_reading *now)
{
    const struct slot_meaning *meanings = now->collector->slots;
    struct pause_counts counts = {
        .known = gc_reading_is(now, "Epsilon"),
        .by_class = !now->collector->concurrent &&
                    (meanings[1].name == NULL || text_equals(meanings[1].phase, "full")),
        .incomplete = gc_reading_is(now, "G1") && isnan(now->slots[2].started),
        .untimed =
            (gc_reading_is(now, "G1") || gc_reading_is(now, "CMS")) && isnan(now->slots[2].started),
        .young = total_of(&now->slots[0]),
        .full = total_of(&now->slots[1]),
    };
    for (size_t i = 0; i < COLLECTOR_SLOTS; i++) {
        const struct counted_slot *slot = &now->slots[i];
        if (meanings[i].name != NULL && !isnan(slot->started)) {
            counts.known = true;
            counts.is_old |= slot_is_running(slot);
            counts.all.count += slot_finished(slot);
            counts.all.time += slot->time;
            /* The start of one that is under way has replaced that of the one before. */
            counts.latest =
                fmax(counts.latest, slot_is_running(slot) ? slot->last_exit : slot->last_entry);
        }
    }
    return counts;
}

static void cover_pauses(struct collection_watch *watch, const struct gc_reading *now,
                         const struct gc_reading *before, struct frame *part)
{
    const struct pause_counts counts = count_pauses(now);
    if (!counts.known) {
        part->pause_counts.is_old = true;
        return;
    }
    part->pause_counts = counts;
    if (before == NULL) {
        watch->covered_from = counts.all.count == 0 ? 0 : now->uptime;
    }
    const size_t first = part->event_count;
    /* The counters are read after the frame's time is taken, and count what ended in between. */
    double until = now->uptime;
    for (size_t i = 0; i < COLLECTOR_SLOTS && before != NULL; i++) {
        if (now->collector->slots[i].name != NULL) {
            watch->covered_from = fmax(watch->covered_from, add_latest_pause(now, before, i, part));
        }
    }
    if (part->event_count > first) {
        qsort(part->events + first, part->event_count - first, sizeof *part->events,
              event_compare_ends);
        until = fmax(until, event_end(&part->events[part->event_count - 1]));
    }
    coverages_extend(&part->coverages, EVENT_BIT(EVENT_PAUSE), watch->covered_from,
                     fmax(watch->covered_from, until));
}

void pauses_interpret(struct collection_watch *watch, const struct gc_reading *now,
                      const struct gc_reading *before, struct frame *part)
{
    set_totals(now, part);
    frame_set_text(part, "gc.cause", now->cause[0] != '\0' ? now->cause : NULL);
    const double collections = now->slots[0].started + now->slots[1].started;
    if (gc_reading_is(now, "Serial") || gc_reading_is(now, "Parallel")) {
        scalar_qualify(frame_set(part, "gc.cycle", collections > 0 ? collections - 1 : (double)NAN),
                       QUALITY_ESTIMATE, "counted from the pauses");
    }
    cover_pauses(watch, now, before, part);
}

static const char *current_phase(const struct gc_reading *now, const char *sampled_phase)
{
    if (now->collector->concurrent) {
        /* The sampled phase lags: it stays as it was until the next allocation. */
        if (!now->collecting) {
            return "idle";
        }
        return sampled_phase != NULL ? sampled_phase : "concurrent";
    }
    for (size_t i = COLLECTOR_SLOTS; i-- > 0;) {
        if (now->collector->slots[i].name != NULL && slot_is_running(&now->slots[i])) {
            return now->collector->slots[i].phase;
        }
    }
    return "idle";
}

static void watch_phase(struct collection_watch *watch, const struct gc_reading *now,
                        const char *phase, struct frame *part)
{
    if (watch->phase != NULL && (phase == NULL || !text_equals(phase, watch->phase))) {
        struct event event = polled_event(EVENT_PHASE, watch->phase, watch->phase_start, now);
        event.duration = round_to_milliseconds(now->uptime - event.start);
        frame_add_event(part, &event);
        watch->phase = NULL;
    }
    if (watch->phase == NULL) {
        watch->phase = phase;
        watch->phase_start = now->uptime;
    }
}

static void watch_cycle(struct collection_watch *watch, const struct gc_reading *now,
                        struct frame *part)
{
    if (watch->in_cycle && !now->collecting) {
        watch->cycle.duration = round_to_milliseconds(now->uptime - watch->cycle.start);
        frame_add_event(part, &watch->cycle);
    } else if (!watch->in_cycle && now->collecting) {
        watch->cycle = polled_event(EVENT_CYCLE, "Cycle", now->uptime, now);
    }
    watch->in_cycle = now->collecting;
}

void counted_pauses_interpret_phase(struct collection_watch *watch, const struct gc_reading *now,
                                    const char *sampled_phase, struct frame *part)
{
    const char *phase = current_phase(now, sampled_phase);
    struct scalar *scalar = frame_set_text(part, "gc.phase", phase);
    if (now->collector->concurrent) {
        if (now->collecting) {
            scalar_qualify(scalar, QUALITY_ESTIMATE, "as far as the counters tell" EXACT_REMEDY);
        }
        watch_phase(watch, now, now->collecting ? sampled_phase : NULL, part);
        watch_cycle(watch, now, part);
        watch->polled_from = watch->polled_from > 0 ? watch->polled_from : now->uptime;
        coverages_extend(&part->coverages, EVENT_BIT(EVENT_PHASE) | EVENT_BIT(EVENT_CYCLE),
                         watch->polled_from, now->uptime);
    } else if (text_equals(phase, "idle") &&
               (gc_reading_is(now, "G1") || gc_reading_is(now, "CMS"))) {
        scalar_qualify(scalar, QUALITY_ESTIMATE, "the counters do not show concurrent marking");
    }
}
