#include "source/jvm/event_log/pause_timers.h"

#include <math.h>

struct stop_sums pause_timers_sums(const struct frame *upstream)
{
    return (struct stop_sums){
        .safepoints = frame_number(upstream, "safepoint.count"),
        .stopped_time = frame_number(upstream, "safepoint.time"),
        .sync_time = frame_number(upstream, "safepoint.sync.time"),
        .pauses = scalars_number(&upstream->counters, "sun.gc.collector.2.invocations"),
    };
}

static bool is_stop(const struct event *event)
{
    return event->kind == EVENT_PAUSE || event->kind == EVENT_SAFEPOINT;
}

static bool is_timed_by(const struct event *event, enum timer timer)
{
    static const enum generation generations[TIMER_LIMIT] = {GENERATION_YOUNG, GENERATION_GLOBAL,
                                                             GENERATION_NONE};
    return event->kind == EVENT_PAUSE && event->generation == generations[timer];
}

/* Whether this is a stop, of one of these kinds, whose duration still includes the wait. */
static bool is_gross(const struct event *event, uint32_t kinds)
{
    return (kinds & EVENT_BIT(event->kind)) != 0 && isnan(event->to_safepoint) &&
           (event->kind == EVENT_SAFEPOINT || is_timed_by(event, TIMER_CYCLE));
}

static void trim_to(struct event *event, double start, double duration)
{
    const bool is_operation = is_gross(event, EVENT_BIT(event->kind));
    /* The threads are held between the heap's two records, whatever a timer leaves out. */
    if (!is_operation && event->duration - duration >= LEAST_AROUND_PAUSE) {
        return;
    }
    const double moved = (is_operation ? 0 : event->to_safepoint) + start - event->start;
    event->to_safepoint = round_to_microseconds(moved < 0 ? 0 : moved);
    event->start = round_to_microseconds(start);
    event->duration = round_to_microseconds(fmax(duration, 1e-6));
}

/* What the untrimmed stops of a frame add up to. */
struct shares {
    double gross;
    double net;
    double wait; /* the rest of the gross time went by after the threads were let go */
};

static void take_share(struct event *event, struct shares shares, bool narrows)
{
    if (shares.net > 0 && shares.gross > 0 && (shares.net <= shares.gross) == narrows) {
        const double share = event->duration / shares.gross;
        const double wait = fmin(shares.wait, fmax(0, shares.gross - shares.net));
        trim_to(event, event->start + share * wait, share * shares.net);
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

/* The counters hold the very bounds of the latest pause, and a sum for the others to share. */
bool pause_timers_fit_pauses(struct frame *part, const struct gc_reading *reading, enum timer timer,
                             struct timing *timing, double told_until, double sync_time)
{
    const struct counted_slot *slot = &reading->slots[timer];
    const double latest = slot->last_exit - slot->last_entry;
    struct total now = {slot->started, slot->time};
    if (slot_is_running(slot) || slot->last_entry > told_until) {
        now = (struct total){now.count - 1, now.time - fmax(latest, 0)};
    }
    double unseen = now.count - timing->told.count;
    struct shares shares = {.net = now.time - timing->told.time};
    const struct event *exact = NULL;
    timing->told = now;
    for (size_t i = 0; i < part->event_count; i++) {
        struct event *event = &part->events[i];
        if (!is_timed_by(event, timer)) {
            continue;
        }
        unseen--;
        const double shared =
            fmin(event_end(event), slot->last_exit) - fmax(event->start, slot->last_entry);
        if (latest > 0 && shared >= fmin(latest, event->duration) / 2) {
            if ((latest <= event->duration) == timing->is_wide) {
                trim_to(event, slot->last_entry, latest);
            }
            shares.net -= latest;
            exact = event;
        } else {
            shares.gross += event->duration;
        }
    }
    shares.wait = timer == TIMER_CYCLE ? unassigned_wait(part, sync_time) : 0;
    for (size_t i = 0; i < part->event_count && unseen == 0; i++) {
        if (is_timed_by(&part->events[i], timer) && &part->events[i] != exact) {
            take_share(&part->events[i], shares, timing->is_wide);
        }
    }
    return unseen == 0;
}

/* The VM thread may lose the CPU to those that it woke, before it writes that it is done. */
static void trim_by_safepoint_time(struct frame *part, const struct stop_sums *added,
                                   uint32_t kinds)
{
    struct shares shares = {.wait = unassigned_wait(part, added->sync_time)};
    double stopped = added->stopped_time - added->sync_time;
    for (size_t i = 0; i < part->event_count; i++) {
        const struct event *event = &part->events[i];
        if (is_gross(event, kinds)) {
            shares.gross += event->duration;
        } else if (is_stop(event)) {
            stopped -= event->duration;
        }
    }
    shares.net = shares.gross - shares.wait;
    shares.net = stopped > 0 && stopped < shares.net ? stopped : shares.net;
    for (size_t i = 0; i < part->event_count; i++) {
        if (is_gross(&part->events[i], kinds)) {
            take_share(&part->events[i], shares, true);
        }
    }
}

void pause_timers_fit_stops(struct frame *part, const struct frame *upstream,
                            const struct stop_sums *before, size_t operations, bool gross_pauses)
{
    struct stop_sums added = pause_timers_sums(upstream);
    added.safepoints -= before->safepoints;
    added.stopped_time -= before->stopped_time;
    added.sync_time -= before->sync_time;
    const uint32_t pauses = gross_pauses ? EVENT_BIT(EVENT_PAUSE) : 0;
    if (operations > 0 && added.safepoints == (double)operations) {
        trim_by_safepoint_time(part, &added, EVENT_BIT(EVENT_SAFEPOINT) | pauses);
    }
    for (size_t i = 0; i < part->event_count; i++) {
        part->events[i].exact &= !is_gross(&part->events[i], pauses);
    }
}
