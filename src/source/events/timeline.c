#include "source/events/timeline.h"

#include "base/memory.h"
#include "source/events/event_places.h"
#include "source/events/ownership.h"
#include "source/events/pause_sums.h"
#include "source/events/timeline_totals.h"
#include "source/events/wait_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How long a source may lag behind a worse one, on top of a frame. */
#define PATIENCE 1.0
/* Reports of pacing are rounded, so a remainder under this share of one waits for the next. */
#define LEAST_REMAINDER 0.1

/* The rest of a frame is for sums, gaps, alerts and marks. */
enum { FRAME_ROOM = FRAME_MAX_EVENTS - 64 };

static const enum event_kind owned_kinds[] = {EVENT_PAUSE, EVENT_SAFEPOINT, EVENT_PHASE,
                                              EVENT_CYCLE, EVENT_STALL,     EVENT_PACING};

struct timeline {
    struct ownership kinds[COUNT_OF(owned_kinds)]; /* the first is that of pauses */
    struct pause_sums sums;
    struct timeline_totals totals;
    struct event_places places;
    struct wait_table waits;
    struct frame *part;
    double began; /* the uptime of the first frame, and of the one before this; NaN for none */
    double previous;
    bool loses_records; /* some source gives every pause, unless it is overrun */
    struct string_pool paced_threads;
    double *unshown_pacing; /* by thread: what logs have reported, less what has been shown */
    size_t paced_capacity;
    struct event *ready;
    size_t ready_count;
    size_t ready_capacity;
};

struct timeline *timeline_new(uint32_t (*totals_of)(const char *collector))
{
    struct timeline *timeline = memory_alloc(1, sizeof *timeline);
    for (size_t i = 0; i < COUNT_OF(owned_kinds); i++) {
        timeline->kinds[i].kind = owned_kinds[i];
    }
    timeline->totals.totals_of = totals_of;
    timeline->part = frame_new();
    timeline->began = timeline->previous = NAN;
    return timeline;
}

void timeline_free(struct timeline *timeline)
{
    if (timeline == NULL) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(owned_kinds); i++) {
        ownership_free(&timeline->kinds[i]);
    }
    event_totals_free(&timeline->totals.counted);
    event_places_free(&timeline->places);
    wait_table_free(&timeline->waits);
    frame_free(timeline->part);
    string_pool_free(&timeline->paced_threads);
    free(timeline->unshown_pacing);
    free(timeline->ready);
    free(timeline);
}

static void show(struct timeline *timeline, const struct event *event)
{
    *ARRAY_ADD(timeline->ready, timeline->ready_count, timeline->ready_capacity) = *event;
}

/* Threads past the limit share the first one's. */
static double *unshown_pacing(struct timeline *timeline, const char *thread)
{
    uint32_t id = 0;
    if (!string_pool_find(&timeline->paced_threads, thread, &id) &&
        timeline->paced_threads.count < MOST_WAITING_THREADS) {
        id = string_pool_intern(&timeline->paced_threads, thread);
    }
    ARRAY_GROW(timeline->unshown_pacing, timeline->paced_capacity, id + 1);
    return &timeline->unshown_pacing[id];
}

/* A report counts a thread's pacing over a cycle, and polling has placed most of it in time. */
static void show_remainder(struct timeline *timeline, const struct event *report)
{
    double *unshown = unshown_pacing(timeline, report->thread);
    *unshown += report->duration;
    if (*unshown >= LEAST_REMAINDER * report->duration) {
        struct event remainder = *report;
        remainder.duration = round_to_microseconds(fmin(*unshown, report->duration));
        *unshown -= remainder.duration;
        show(timeline, &remainder);
    }
}

/* A sum of what came before heaptop counts in the totals, but is no part of the time watched. */
static void deliver(void *context, const struct event *event)
{
    struct timeline *timeline = context;
    event_totals_add(&timeline->totals.counted, event);
    if (event_is_pause_time(event)) {
        pause_sums_note_delivered(&timeline->sums, event);
    }
    if (event->kind == EVENT_PAUSE && (event_is_full(event) || event_totals_is_young(event))) {
        struct timeline_totals *totals = &timeline->totals;
        totals->longest_collection = fmax(totals->longest_collection, event->duration);
    }
    if (!isnan(event->count) && event->start < timeline->began) {
        return;
    }
    if (event->kind == EVENT_PACING && event_end(event) > timeline->began) {
        show_remainder(timeline, event);
    } else {
        show(timeline, event);
    }
}

static void show_gap(struct timeline *timeline, double from, double to)
{
    if (from >= timeline->began && timeline->loses_records) {
        struct event gap = event_make(EVENT_GAP, "Events lost", round_to_microseconds(from),
                                      round_to_microseconds(to - from));
        event_add_detail(&gap, "they were written over before they were read; --attach loses none");
        show(timeline, &gap);
    }
}

static void note_hole(void *context, enum event_kind kind, double from, double to)
{
    struct timeline *timeline = context;
    timeline->totals.holed |= EVENT_BIT(kind);
    if (kind == EVENT_PAUSE) {
        pause_sums_note_hole(&timeline->sums, from, to);
    }
    if (kind == EVENT_PAUSE && !timeline->sums.counts.known) {
        show_gap(timeline, from, to);
    }
}

void timeline_take(struct timeline *timeline, size_t rank, const struct frame *part)
{
    for (size_t i = 0; i < COUNT_OF(owned_kinds); i++) {
        ownership_take(&timeline->kinds[i], rank, part);
    }
    event_places_take(&timeline->places, &part->sightings);
    if (part->pause_counts.known) {
        timeline->sums.counts = part->pause_counts;
    }
    for (size_t i = 0; i < part->event_count; i++) {
        const struct event *event = &part->events[i];
        if (part->coverages.count > 0) {
            timeline->loses_records |= event->kind == EVENT_PAUSE && event->exact;
            continue;
        }
        if (event->kind == EVENT_PACING) {
            *unshown_pacing(timeline, event->thread) -= event->duration;
        }
        show(timeline, event);
    }
}

static void deliver_sums(struct timeline *timeline, double now, double deadline, bool is_last)
{
    struct ownership *pauses = &timeline->kinds[0];
    struct pause_sums *sums = &timeline->sums;
    struct timeline_totals *totals = &timeline->totals;
    const bool is_new_hole = sums->owes && !sums->has_paid;
    struct event due[SUM_CLASS_LIMIT];
    const size_t count = pause_sums_settle(
        sums, (struct progress){now, deadline, pauses->until, pauses->last_end, is_last}, due);
    for (size_t i = 0; i < count; i++) {
        deliver(timeline, &due[i]);
        pauses->summed_until = fmax(pauses->until, now - STAMP_RESOLUTION);
        totals->sums_hide_longest = true;
        totals->sums_hide_classes |= !sums->counts.by_class;
        totals->sums_lack_time |= isnan(due[i].duration);
    }
    if (count > 0 && is_new_hole) {
        show_gap(timeline, sums->from, sums->to);
    }
    totals->pauses_are_counted = sums->counts.known && !sums->counts.incomplete;
    totals->times_are_rough = sums->counts.untimed;
    totals->sums_are_due = sums->counts.known && sums->owes && !sums->has_paid;
}

static int compare_starts(const void *left, const void *right)
{
    const struct event *a = left;
    const struct event *b = right;
    if (a->start < b->start || a->start > b->start) {
        return a->start < b->start ? -1 : 1;
    }
    /* A cycle comes before its first part. */
    return (a->duration < b->duration) - (a->duration > b->duration);
}

/* Up to a frame's worth may wait for the next. */
static void release(struct timeline *timeline, struct frame *frame, bool is_last)
{
    const size_t count = timeline->ready_count;
    const size_t room = frame->event_count < FRAME_ROOM ? FRAME_ROOM - frame->event_count : 0;
    const size_t most = room + (is_last ? 0 : FRAME_ROOM);
    size_t next = count > most ? count - most : 0;
    qsort(timeline->ready, count, sizeof *timeline->ready, compare_starts);
    if (next > 0) {
        sums_fold(timeline->ready, next, frame);
    }
    for (const size_t limit = next + room; next < count && next < limit; next++) {
        struct event *event = &timeline->ready[next];
        event_places_annotate(&timeline->places, event);
        if (event_end(event) >= timeline->began) {
            wait_table_add(&timeline->waits, event);
        }
        frame_add_event(frame, event);
    }
    timeline->ready_count = count - next;
    memmove(timeline->ready, timeline->ready + next, (count - next) * sizeof *timeline->ready);
}

const struct frame *timeline_deliver(struct timeline *timeline, struct frame *frame, bool is_last)
{
    const struct delivery delivery = {deliver, note_hole, timeline};
    timeline->places.wanted = 0;
    timeline->began = fmin(timeline->began, frame->uptime);
    const double deadline =
        is_last ? (double)INFINITY : fmin(timeline->previous, frame->uptime) - PATIENCE;
    for (struct ownership *kind = timeline->kinds; kind < timeline->kinds + COUNT_OF(owned_kinds);
         kind++) {
        if (ownership_decide(kind, deadline, &delivery)) {
            timeline->totals.covered |= EVENT_BIT(kind->kind);
        }
    }
    if (is_last && timeline->sums.counts.known &&
        timeline->sums.counts.latest > timeline->kinds[0].until) {
        pause_sums_note_hole(&timeline->sums, timeline->kinds[0].until, frame->uptime);
    }
    deliver_sums(timeline, frame->uptime, deadline, is_last);
    if (timeline->ready_count > 0) {
        release(timeline, frame, is_last);
    }
    timeline->previous = frame->uptime;
    timeline_totals_publish(&timeline->totals, frame, timeline->part);
    wait_table_publish(&timeline->waits, frame->uptime, is_last, timeline->part);
    return timeline->part;
}

bool timeline_is_settled(const struct timeline *timeline)
{
    bool is_settled = timeline->ready_count == 0 && !timeline->sums.owes &&
                      !timeline->waits.has_changed && timeline->places.wanted == 0;
    for (size_t i = 0; i < COUNT_OF(owned_kinds); i++) {
        is_settled = is_settled && !ownership_holds_back(&timeline->kinds[i]);
    }
    return is_settled;
}

uint32_t timeline_wanted_sightings(const struct timeline *timeline)
{
    return timeline->places.wanted;
}
