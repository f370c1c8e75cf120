#include "source/hsperf/pauses.h"

#include <math.h>

#define EXACT_REMEDY "; exact figures need access to the JVM's memory, or --attach"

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
    text_copy(event.cause, sizeof event.cause, now->cause);
    return event;
}

/* The counters name the latest collection's cause only, and another may have begun since. */
static const char *cause_of_latest(const struct gc_reading *now, const struct gc_reading *before,
                                   size_t index)
{
    const struct counted_slot *slot = &now->slots[index];
    for (size_t i = 0; i < COLLECTOR_SLOTS && !now->collector->concurrent; i++) {
        if (now->collector->slots[i].name != NULL && now->slots[i].last_entry >= slot->last_exit &&
            i != index) {
            return before->slots[index].last_entry == slot->last_entry ? before->cause : "";
        }
    }
    return now->cause;
}

/* The counters keep the bounds of the latest pause; of the others, only a count and a sum. */
static void add_slot_events(const struct gc_reading *now, const struct gc_reading *before,
                            size_t index, struct frame *part)
{
    const struct counted_slot *slot = &now->slots[index];
    const struct counted_slot *earlier = &before->slots[index];
    double count = slot_finished(slot) - slot_finished(earlier);
    double time = slot->time - earlier->time;
    if (!(count > 0)) {
        return;
    }
    const struct slot_meaning *meaning = &now->collector->slots[index];
    const double start = slot_is_running(earlier) ? earlier->last_entry : before->uptime;
    struct event event = polled_event(EVENT_PAUSE, meaning->name, start, now);
    event.generation = text_equals(meaning->phase, "young") ? GENERATION_YOUNG : GENERATION_NONE;
    struct event latest = event;
    if (!slot_is_running(slot)) {
        latest.start = slot->last_entry;
        latest.duration = round_to_microseconds(slot->last_exit - slot->last_entry);
        text_copy(latest.cause, sizeof latest.cause, cause_of_latest(now, before, index));
        count--;
        time -= latest.duration;
    }
    if (count > 0 && time > 0) {
        event.duration = round_to_microseconds(time);
        event.start = round_to_microseconds(fmin(start, slot->last_entry - time));
        event.span = round_to_microseconds(slot->last_entry - event.start);
        event.count = count;
        event.kind = EVENT_PAUSE_SUM;
        frame_add_event(part, &event);
    }
    if (latest.duration >= 0) {
        frame_add_event(part, &latest);
    }
}

void pauses_interpret(const struct gc_reading *now, const struct gc_reading *before,
                      struct frame *part)
{
    set_totals(now, part);
    frame_set_text(part, "gc.cause", now->cause[0] != '\0' ? now->cause : NULL);
    const double collections = now->slots[0].started + now->slots[1].started;
    if (gc_reading_is(now, "Serial") || gc_reading_is(now, "Parallel")) {
        scalar_qualify(frame_set(part, "gc.cycle", collections > 0 ? collections - 1 : (double)NAN),
                       QUALITY_ESTIMATE, "counted from the pauses");
    }
    for (size_t i = 0; i < COLLECTOR_SLOTS && before != NULL; i++) {
        if (now->collector->slots[i].name != NULL) {
            add_slot_events(now, before, i, part);
        }
    }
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

void phase_interpret(struct collection_watch *watch, const struct gc_reading *now,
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
    } else if (text_equals(phase, "idle") &&
               (gc_reading_is(now, "G1") || gc_reading_is(now, "CMS"))) {
        scalar_qualify(scalar, QUALITY_ESTIMATE, "the counters do not show concurrent marking");
    }
}
