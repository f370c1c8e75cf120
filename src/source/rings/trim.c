#include "source/rings/trim.h"

#include "source/hsperf/gc_reading.h"

#include <math.h>

#define ROUNDING 2e-6

#define CYCLE_PAUSES "sun.gc.collector.2."

struct stop_sums stop_sums_of(const struct frame *so_far)
{
    const struct scalars *counters = &so_far->counters;
    const bool running = counter_seconds(counters, CYCLE_PAUSES "lastEntryTime") >
                         counter_seconds(counters, CYCLE_PAUSES "lastExitTime");
    return (struct stop_sums){
        .safepoints = frame_number(so_far, "safepoint.count"),
        .stopped_time = frame_number(so_far, "safepoint.time"),
        .sync_time = frame_number(so_far, "safepoint.sync.time"),
        .pauses = scalars_number(counters, CYCLE_PAUSES "invocations") - running,
        .pause_time = counter_seconds(counters, CYCLE_PAUSES "time"),
    };
}

static bool is_stop(const struct event *event)
{
    return event->kind == EVENT_PAUSE || event->kind == EVENT_SAFEPOINT;
}

/* A young or full collection has its own bounds, even where its operation was lost. */
static bool is_cycle_pause(const struct event *event)
{
    return event->kind == EVENT_PAUSE && event->generation == GENERATION_NONE;
}

/* Whether this is a stop, of one of these kinds, whose duration still includes the wait. */
static bool is_gross(const struct event *event, uint32_t kinds)
{
    return (kinds & EVENT_BIT(event->kind)) != 0 && isnan(event->to_safepoint) &&
           (event->kind == EVENT_SAFEPOINT || is_cycle_pause(event));
}

static void trim_to(struct event *event, double start, double duration)
{
    event->to_safepoint = round_to_microseconds(fmax(0, start - event->start));
    event->start = round_to_microseconds(start);
    event->duration = round_to_microseconds(fmax(duration, 1e-6));
}

/* The counters hold the very bounds of the latest pause. */
static void trim_to_latest(struct frame *part, const struct scalars *counters)
{
    const double entry = counter_seconds(counters, CYCLE_PAUSES "lastEntryTime");
    const double exit = counter_seconds(counters, CYCLE_PAUSES "lastExitTime");
    for (size_t i = 0; i < part->event_count && entry < exit; i++) {
        struct event *event = &part->events[i];
        if (is_gross(event, EVENT_BIT(EVENT_PAUSE)) && event->start <= entry + ROUNDING &&
            exit <= event_end(event) + ROUNDING) {
            trim_to(event, entry, exit - entry);
        }
    }
}

/* What the untrimmed stops of a frame add up to. */
struct shares {
    uint32_t kinds;
    double gross;
    double net;
    double wait; /* the rest of the gross time went by after the threads were let go */
};

static void share_out(struct frame *part, struct shares shares)
{
    for (size_t i = 0; i < part->event_count && shares.net > 0 && shares.net <= shares.gross; i++) {
        struct event *event = &part->events[i];
        if (is_gross(event, shares.kinds)) {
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
    struct shares shares = {EVENT_BIT(EVENT_PAUSE), 0, added->pause_time,
                            unassigned_wait(part, added->sync_time)};
    double unseen = added->pauses;
    for (size_t i = 0; i < part->event_count; i++) {
        const struct event *event = &part->events[i];
        if (is_cycle_pause(event)) {
            unseen--;
            shares.gross += is_gross(event, shares.kinds) ? event->duration : 0;
            shares.net -= is_gross(event, shares.kinds) ? 0 : event->duration;
        }
    }
    if (unseen == 0) {
        share_out(part, shares);
    }
}

/* The VM thread may lose the CPU to those that it woke, before it writes that it is done. */
static void trim_by_safepoint_time(struct frame *part, const struct stop_sums *added,
                                   uint32_t kinds)
{
    struct shares shares = {.kinds = kinds, .wait = unassigned_wait(part, added->sync_time)};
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
    share_out(part, shares);
}

void trim_stops(struct frame *part, const struct frame *so_far, const struct stop_sums *before,
                size_t operations, bool gross_pauses)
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
    if (gross_pauses) {
        trim_to_latest(part, &so_far->counters);
        trim_by_pause_time(part, &added);
    }
    if (added.safepoints == (double)operations) {
        trim_by_safepoint_time(
            part, &added, EVENT_BIT(EVENT_SAFEPOINT) | (gross_pauses ? EVENT_BIT(EVENT_PAUSE) : 0));
    }
}
