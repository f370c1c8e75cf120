/* Sorts a frame's events into an analysis. */
#include "report/analysis_parts.h"

#include <math.h>
#include <string.h>

/* A sum of more pauses than this is too coarse to tell of their spread anyway. */
#define MOST_PAUSES_IN_A_SUM 1000.0

static void keep_pause(struct pause_record *pauses, double length)
{
    size_t index = pauses->durations.count < KEPT_PAUSES ? pauses->durations.count : KEPT_PAUSES;
    histogram_add(&pauses->durations, length);
    for (; index > 0 && pauses->longest[index - 1] < length; index--) {
        if (index < KEPT_PAUSES) {
            pauses->longest[index] = pauses->longest[index - 1];
        }
    }
    if (index < KEPT_PAUSES) {
        pauses->longest[index] = length;
    }
}

static void shelve_latest(struct event_shelf *shelf, const struct event *event)
{
    if (shelf->count == KEPT_EVENTS) {
        memmove(shelf->items, shelf->items + 1, --shelf->count * sizeof *event);
    }
    size_t index = shelf->count++;
    for (; index > 0 && shelf->items[index - 1].start > event->start; index--) {
        shelf->items[index] = shelf->items[index - 1];
    }
    shelf->items[index] = *event;
}

static double whole_stop(const struct event *event)
{
    return event->duration + fmax(event->to_safepoint, 0);
}

static void shelve_longest(struct event_shelf *shelf, const struct event *event)
{
    if (shelf->count < KEPT_EVENTS) {
        shelf->count++;
    } else if (whole_stop(event) <= whole_stop(&shelf->items[KEPT_EVENTS - 1])) {
        return;
    }
    size_t index = shelf->count - 1;
    for (; index > 0 && whole_stop(&shelf->items[index - 1]) < whole_stop(event); index--) {
        shelf->items[index] = shelf->items[index - 1];
    }
    shelf->items[index] = *event;
}

static bool is_full(const struct event *event)
{
    return text_starts_with(event->name, "Full") || text_starts_with(event->name, "Degenerated");
}

static void add_pause(struct analysis *analysis, const struct event *event)
{
    const double count = incident_count(event);
    const double length = event->duration / count;
    struct pause_record *pauses = &analysis->pauses;
    pauses->count += count;
    pauses->total += event->duration;
    pauses->summed |= count > 1;
    for (int i = (int)fmin(count, MOST_PAUSES_IN_A_SUM); i > 0; i--) {
        keep_pause(pauses, length);
    }
    if (is_full(event)) {
        incidents_add(&analysis->waits[WAIT_FULL_GC], event,
                      event->cause[0] != '\0' ? event->cause : event->name);
    } else {
        incidents_add(&analysis->waits[length >= LONG_WAIT ? WAIT_LONG_PAUSE : WAIT_SHORT_PAUSE],
                      event, event->name);
    }
}

static void add_wait(struct analysis *analysis, const struct event *event, enum track track)
{
    analysis->earliest = fmin(analysis->earliest, event->start);
    if (event->to_safepoint >= LONG_WAIT) {
        struct event sync = event_make(event->kind, event->name, event->start - event->to_safepoint,
                                       event->to_safepoint);
        sync.exact = event->exact;
        incidents_add(&analysis->waits[WAIT_LONG_SYNC], &sync, event->name);
    }
    if (isnan(event->span) || event->count == 1) {
        shelve_longest(&analysis->longest_waits, event);
        if (whole_stop(event) >= LONG_WAIT || is_full(event)) {
            shelve_latest(&analysis->latest_events, event);
        }
    }
    if (analysis->frames == 0) {
        return;
    }
    analysis_add_amount(analysis, track, event->start, event_end(event), event->duration);
    if (event->kind == EVENT_PAUSE) {
        analysis_add_amount(analysis, TRACK_PAUSES, event->start, event_end(event),
                            incident_count(event));
        analysis_add_level(analysis, TRACK_LONGEST_PAUSE, event_end(event), incident_length(event));
    }
}

/* It is time on the clock, so it cannot be more than its span, whatever a recording says. */
static void add_throttling(struct analysis *analysis, struct event event)
{
    event.duration = fmax(fmin(event.duration, event.span), 0);
    incidents_add(&analysis->waits[WAIT_THROTTLE], &event, NULL);
    add_wait(analysis, &event, TRACK_THROTTLED);
}

/* Where no cycles are told of, the pauses of a marking stand for it. */
static void notice_old_collection(struct analysis *analysis, const struct event *event)
{
    analysis->floor.has_cycles |= event->kind == EVENT_CYCLE;
    const bool ends_collection = event->kind == EVENT_CYCLE
                                     ? strstr(event->name, "Undo") == NULL
                                     : is_full(event) || !analysis->floor.has_cycles;
    analysis->floor.is_latest = ends_collection && event->generation != GENERATION_YOUNG;
    if (ends_collection && event->generation != GENERATION_YOUNG &&
        event_end(event) >= analysis->start) {
        analysis_open_floor(analysis);
    }
}

static void add_timed_event(struct analysis *analysis, const struct event *event)
{
    switch (event->kind) {
    case EVENT_PAUSE:
        add_pause(analysis, event);
        add_wait(analysis, event, TRACK_PAUSED);
        notice_old_collection(analysis, event);
        break;
    case EVENT_SAFEPOINT:
        if (incident_length(event) >= LONG_WAIT) {
            incidents_add(&analysis->waits[WAIT_LONG_OPERATION], event, event->name);
        }
        add_wait(analysis, event, TRACK_SAFEPOINT);
        break;
    case EVENT_PACING:
        incidents_add(&analysis->waits[WAIT_PACING], event, event->thread);
        add_wait(analysis, event, TRACK_PACED);
        break;
    case EVENT_STALL:
        incidents_add(&analysis->waits[WAIT_STALL], event, event->thread);
        add_wait(analysis, event, TRACK_STALLED);
        break;
    case EVENT_THROTTLE:
        add_throttling(analysis, *event);
        break;
    case EVENT_CYCLE:
        if (text_equals(event->cause, "Allocation Stall")) {
            incidents_add(&analysis->waits[WAIT_STALL_CYCLE], event, NULL);
        }
        notice_old_collection(analysis, event);
        break;
    case EVENT_GAP:
        incidents_add(&analysis->gaps, event, event->name);
        break;
    default:
        break;
    }
}

void analysis_add_event(struct analysis *analysis, const struct event *event)
{
    if (event->kind == EVENT_EXIT) {
        analysis->exited = true;
        analysis->exit = *event;
    } else if (event->kind == EVENT_ALERT || event->kind == EVENT_MARK) {
        analysis->restarts += text_equals(event->name, "JVM restarted");
        shelve_latest(&analysis->latest_events, event);
    } else if (event->duration >= 0 && isfinite(event->duration) && !isinf(event->count)) {
        add_timed_event(analysis, event);
    }
}

void analysis_add_sync(struct analysis *analysis, double from, double to, double syncing,
                       double count)
{
    if (syncing / fmax(count, 1) >= LONG_WAIT) {
        struct event event = event_make(EVENT_SAFEPOINT, "", fmin(from, to - syncing), syncing);
        event.exact = false;
        event.span = to - event.start;
        event.count = fmax(count, 1);
        incidents_add(&analysis->waits[WAIT_POLLED_SYNC], &event, NULL);
    }
}
