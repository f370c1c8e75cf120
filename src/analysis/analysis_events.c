/* Sorts a frame's events into an analysis. */
#include "analysis/analysis_parts.h"

#include <math.h>
#include <string.h>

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

static void shelve_latest(struct kept_events *kept, const struct event *event)
{
    if (kept->count == KEPT_EVENTS) {
        memmove(kept->items, kept->items + 1, --kept->count * sizeof *event);
    }
    size_t index = kept->count++;
    for (; index > 0 && kept->items[index - 1].start > event->start; index--) {
        kept->items[index] = kept->items[index - 1];
    }
    kept->items[index] = *event;
}

static double whole_stop(const struct event *event)
{
    return stops_hold_of(event).seconds;
}

static void shelve_longest(struct kept_events *kept, const struct event *event)
{
    if (kept->count < KEPT_EVENTS) {
        kept->count++;
    } else if (whole_stop(event) <= whole_stop(&kept->items[KEPT_EVENTS - 1])) {
        return;
    }
    size_t index = kept->count - 1;
    for (; index > 0 && whole_stop(&kept->items[index - 1]) < whole_stop(event); index--) {
        kept->items[index] = kept->items[index - 1];
    }
    kept->items[index] = *event;
}

static void add_pause(struct analysis *analysis, const struct event *event)
{
    const double length = event->duration / incident_count(event);
    struct pause_record *pauses = &analysis->pauses;
    pauses->count += incident_count(event);
    pauses->total += event->duration;
    if (event->kind == EVENT_PAUSE_SUM) {
        summed_pauses_add(&pauses->sums, event);
    } else {
        keep_pause(pauses, length);
    }
    if ((event->type.flags & EVENT_EVACUATION_FAILED) != 0) {
        wait_stats_add(&analysis->waits[WAIT_EVACUATION_FAILURE], event, event->name);
    }
    if (event->type.cause == CAUSE_HUMONGOUS) {
        wait_stats_add(&analysis->waits[WAIT_HUMONGOUS], event, event->name);
    } else if (event->type.cause == CAUSE_METADATA) {
        analysis->metaspace_grew_at = event_end(event);
        analysis->last_ditches += (event->type.flags & EVENT_LAST_DITCH) != 0;
    }
    if (event_is_full_or_degenerated(event)) {
        wait_stats_add(&analysis->waits[WAIT_FULL_GC], event,
                       event->cause[0] != '\0' ? event->cause : "unknown");
    } else {
        wait_stats_add(&analysis->waits[length >= LONG_WAIT ? WAIT_LONG_PAUSE : WAIT_SHORT_PAUSE],
                       event, event->name);
    }
}

static void add_to_tracks(struct analysis *analysis, const struct event *event, enum track track)
{
    uint32_t tracks = 1U << track;
    if (track == TRACK_PAUSED || track == TRACK_STOPPED) {
        analysis_add_stop(analysis, event);
    } else if (track != TRACK_THROTTLED) {
        analysis_add_thread_wait(analysis, event);
        tracks |= 1U << TRACK_HELD;
    }
    if (track != TRACK_STOPPED) {
        analysis_add_amount(analysis, track, event->start, event_end(event), event->duration);
    }
    if (track == TRACK_PAUSED) {
        analysis_add_amount(analysis, TRACK_PAUSES, event->start, event_end(event),
                            incident_count(event));
        tracks |= 1U << TRACK_PAUSES | 1U << TRACK_STOPPED;
    }
    if (event->kind == EVENT_PAUSE) {
        analysis_add_level(analysis, TRACK_LONGEST_PAUSE, event_end(event), event->duration);
    }
    for (enum track i = TRACK_PAUSED; i <= TRACK_THROTTLED; i++) {
        if (analysis->looked_back[i] > 0 || (tracks >> i & 1 && event->start < analysis->start)) {
            analysis_look_back(analysis, i);
        }
    }
}

static void add_wait(struct analysis *analysis, const struct event *event, enum track track)
{
    analysis->earliest = fmin(analysis->earliest, event->start);
    if (event->to_safepoint >= LONG_WAIT) {
        struct event sync = event_make(event->kind, event->name, event->start - event->to_safepoint,
                                       event->to_safepoint);
        sync.exact = event->exact;
        if ((event->type.flags & EVENT_HELD_UP) != 0) {
            sync.stack = event->stack;
            text_copy(sync.thread, sizeof sync.thread, event->thread);
        }
        wait_stats_add(&analysis->waits[WAIT_LONG_SYNC], &sync, event->name);
    }
    if (event->kind != EVENT_PAUSE_SUM && (isnan(event->span) || event->count == 1)) {
        shelve_longest(&analysis->longest_waits, event);
        if (whole_stop(event) >= LONG_WAIT || event_is_full_or_degenerated(event)) {
            shelve_latest(&analysis->latest_events, event);
        }
    }
    if (analysis->frames > 0 && !analysis->is_timeless) {
        add_to_tracks(analysis, event, track);
    }
}

/* It is time on the clock, so it cannot be more than its span, whatever a recording says. */
static void add_throttling(struct analysis *analysis, struct event event)
{
    event.duration = fmax(fmin(event.duration, event.span), 0);
    wait_stats_add(&analysis->waits[WAIT_THROTTLE], &event, NULL);
    add_wait(analysis, &event, TRACK_THROTTLED);
}

/* A sum of unknown class may be of young pauses alone. */
static bool may_end_marking(const struct event *event)
{
    return event->type.phase != PHASE_YOUNG &&
           (event->type.phase != PHASE_UNKNOWN || event->kind == EVENT_PAUSE);
}

/* Where no cycles are told of, the pauses of a marking stand for it. */
static void notice_old_collection(struct analysis *analysis, const struct event *event)
{
    analysis->floor.has_cycles |= event->kind == EVENT_CYCLE;
    const bool ends_collection = event->kind == EVENT_CYCLE
                                     ? event->type.phase != PHASE_UNDO
                                     : event_is_full_or_degenerated(event) ||
                                           (!analysis->floor.has_cycles && may_end_marking(event));
    analysis->floor.is_latest = ends_collection && event->generation != GENERATION_YOUNG;
    if (ends_collection && event->generation != GENERATION_YOUNG &&
        event_end(event) >= analysis->start) {
        analysis_open_floor(analysis);
    }
}

/* The heap is at its fullest just as a collection begins, which no frame shows. */
static void note_peak(struct analysis *analysis, const struct event *event)
{
    if (analysis->frames > 0 && event->heap_before > 0 && event_end(event) >= analysis->start) {
        analysis_add_level(analysis, TRACK_HEAP_USED, fmax(event->start, analysis->start),
                           event->heap_before);
    }
}

static void add_timed_event(struct analysis *analysis, const struct event *event)
{
    if (event->type.cause == CAUSE_SYSTEM_GC && event->kind != EVENT_PHASE) {
        wait_stats_add(&analysis->waits[WAIT_SYSTEM_GC], event, event->thread);
    }
    note_peak(analysis, event);
    switch (event->kind) {
    case EVENT_PAUSE:
    case EVENT_PAUSE_SUM:
        add_pause(analysis, event);
        add_wait(analysis, event, TRACK_PAUSED);
        notice_old_collection(analysis, event);
        break;
    case EVENT_SAFEPOINT:
        if (incident_length(event) >= LONG_WAIT && !event_is_gc_operation(event)) {
            const bool is_around = event_is_around_pause(event);
            wait_stats_add(&analysis->waits[is_around ? WAIT_AROUND_PAUSE : WAIT_LONG_OPERATION],
                           event, event->name);
        }
        add_wait(analysis, event, TRACK_STOPPED);
        break;
    case EVENT_PACING:
        wait_stats_add(&analysis->waits[WAIT_PACING], event, event->thread);
        add_wait(analysis, event, TRACK_PACED);
        break;
    case EVENT_STALL:
        wait_stats_add(&analysis->waits[WAIT_STALL], event, event->thread);
        add_wait(analysis, event, TRACK_STALLED);
        break;
    case EVENT_THROTTLE:
        add_throttling(analysis, *event);
        break;
    case EVENT_LOCK:
        wait_stats_add(&analysis->waits[WAIT_LOCK], event, event->thread);
        break;
    case EVENT_CYCLE:
        wait_stats_add(&analysis->waits[WAIT_CYCLE], event, NULL);
        if (event->type.cause == CAUSE_STALL) {
            wait_stats_add(&analysis->waits[WAIT_STALL_CYCLE], event, NULL);
        }
        notice_old_collection(analysis, event);
        break;
    case EVENT_GAP:
        wait_stats_add(&analysis->gaps, event, event->name);
        break;
    default:
        break;
    }
}

/* The next life may be of another JDK, with other options. */
static void note_restart(struct analysis *analysis, double time)
{
    analysis->born_at = time;
    text_clear(&analysis->identity[IDENTITY_MODE]);
    text_clear(&analysis->identity[IDENTITY_ARGUMENTS]);
    analysis->has_arguments = false;
    analysis->gauges[GAUGE_HEAP_MAX].last = NAN;
    analysis->tables_due = 0;
}

void analysis_add_event(struct analysis *analysis, const struct event *event)
{
    if (event->kind == EVENT_EXIT) {
        analysis->exited = true;
        analysis->exit = *event;
    } else if (event->kind == EVENT_ALERT || event->kind == EVENT_MARK) {
        if ((event->type.flags & EVENT_RESTART) != 0) {
            note_restart(analysis, event->start);
        } else if (event_is_out_of_memory(event) && analysis->errors++ == 0) {
            analysis->first_error = *event;
        }
        shelve_latest(&analysis->latest_events, event);
    } else if (event->duration >= 0 && isfinite(event->duration) && !isinf(event->count)) {
        add_timed_event(analysis, event);
    } else if (event->kind == EVENT_CYCLE) {
        /* With -Xlog:gc alone, ZGC does not say how long one took. */
        note_peak(analysis, event);
        notice_old_collection(analysis, event);
    } else if (event->kind == EVENT_PAUSE_SUM && isfinite(event->count)) {
        analysis->pauses.count += incident_count(event);
        analysis->pauses.total = NAN;
        summed_pauses_add(&analysis->pauses.sums, event);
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
        wait_stats_add(&analysis->waits[WAIT_POLLED_SYNC], &event, NULL);
    }
}
