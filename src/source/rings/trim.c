#include "source/rings/trim.h"

#include "source/hsperf/gc_reading.h"

#include <math.h>
#include <stdio.h>

#define ROUNDING 2e-6

struct stop_sums stop_sums_of(const struct frame *so_far)
{
    const struct scalar *time = scalars_find(&so_far->metrics, "gc.pause.time");
    const bool counts_pauses = time != NULL && time->quality == QUALITY_EXACT;
    return (struct stop_sums){
        .safepoints = frame_number(so_far, "safepoint.count"),
        .stopped_time = frame_number(so_far, "safepoint.time"),
        .sync_time = frame_number(so_far, "safepoint.sync.time"),
        .pauses = counts_pauses ? frame_number(so_far, "gc.pause.count") : (double)NAN,
        .pause_time = counts_pauses ? time->number : (double)NAN,
    };
}

static bool is_stop(const struct event *event)
{
    return event->kind == EVENT_PAUSE || event->kind == EVENT_SAFEPOINT;
}

/* A pause with heap figures has its own bounds, even where its operation was lost. */
bool trim_is_lacking(const struct event *event)
{
    return is_stop(event) && isnan(event->to_safepoint) && isnan(event->heap_after);
}

static void trim_to(struct event *event, double start, double duration)
{
    event->to_safepoint = round_to_microseconds(fmax(0, start - event->start));
    event->start = round_to_microseconds(start);
    event->duration = round_to_microseconds(fmax(duration, 1e-6));
}

static double slot_time(const struct scalars *counters, int slot, const char *which)
{
    char name[64];
    snprintf(name, sizeof name, "sun.gc.collector.%d.%s", slot, which);
    return counter_seconds(counters, name);
}

/* The counters hold the very bounds of each kind's latest pause. */
static void trim_to_latest(struct frame *part, const struct scalars *counters)
{
    for (int slot = 0; slot < COLLECTOR_SLOTS; slot++) {
        const double entry = slot_time(counters, slot, "lastEntryTime");
        const double exit = slot_time(counters, slot, "lastExitTime");
        for (size_t i = 0; i < part->event_count && entry < exit; i++) {
            struct event *event = &part->events[i];
            if (event->kind == EVENT_PAUSE && trim_is_lacking(event) &&
                event->start <= entry + ROUNDING && exit <= event_end(event) + ROUNDING) {
                trim_to(event, entry, exit - entry);
            }
        }
    }
}

/* What the untrimmed stops of a frame add up to. */
struct shares {
    bool only_pauses;
    double gross;
    double net;
    double wait; /* the rest of the gross time went by after the threads were let go */
};

static void share_out(struct frame *part, struct shares shares)
{
    for (size_t i = 0; i < part->event_count && shares.net > 0 && shares.net <= shares.gross; i++) {
        struct event *event = &part->events[i];
        if (trim_is_lacking(event) && (!shares.only_pauses || event->kind == EVENT_PAUSE)) {
            const double share = event->duration / shares.gross;
            const double wait = fmin(shares.wait, shares.gross - shares.net);
            trim_to(event, event->start + share * wait, share * shares.net);
        }
    }
}

/* The part of `sync_time` that no event has accounted for yet. */
static double unassigned_wait(const struct frame *part, double sync_time)
{
    for (size_t i = 0; i < part->event_count; i++) {
        const struct event *event = &part->events[i];
        sync_time -= is_stop(event) && !isnan(event->to_safepoint) ? event->to_safepoint : 0;
    }
    return sync_time < 0 ? 0 : sync_time;
}

static void trim_by_pause_time(struct frame *part, const struct stop_sums *added)
{
    struct shares shares = {true, 0, added->pause_time, unassigned_wait(part, added->sync_time)};
    double unseen = added->pauses;
    for (size_t i = 0; i < part->event_count; i++) {
        const struct event *event = &part->events[i];
        if (event->kind != EVENT_PAUSE) {
            continue;
        }
        /* Its bounds are not quite the counters', so the remainder would be mostly noise. */
        if (!isnan(event->heap_after)) {
            return;
        }
        unseen--;
        shares.gross += trim_is_lacking(event) ? event->duration : 0;
        shares.net -= trim_is_lacking(event) ? 0 : event->duration;
    }
    if (unseen == 0) {
        share_out(part, shares);
    }
}

/* The VM thread may lose the CPU to those that it woke, before it writes that it is done. */
static void trim_by_safepoint_time(struct frame *part, const struct stop_sums *added)
{
    struct shares shares = {.wait = unassigned_wait(part, added->sync_time)};
    double stopped = added->stopped_time - added->sync_time;
    for (size_t i = 0; i < part->event_count; i++) {
        const struct event *event = &part->events[i];
        if (trim_is_lacking(event)) {
            shares.gross += event->duration;
        } else if (is_stop(event)) {
            stopped -= event->duration;
        }
    }
    shares.net = shares.gross - shares.wait;
    shares.net = stopped > 0 && stopped < shares.net ? stopped : shares.net;
    share_out(part, shares);
}

void trim_stops(struct frame *part, const struct frame *so_far, const struct stop_sums *before,
                size_t operations)
{
    if (operations == 0) {
        return;
    }
    struct stop_sums added = stop_sums_of(so_far);
    added.safepoints -= before->safepoints;
    added.stopped_time -= before->stopped_time;
    added.sync_time -= before->sync_time;
    added.pauses -= before->pauses;
    added.pause_time -= before->pause_time;
    trim_to_latest(part, &so_far->counters);
    trim_by_pause_time(part, &added);
    if (added.safepoints == (double)operations) {
        trim_by_safepoint_time(part, &added);
    }
}
