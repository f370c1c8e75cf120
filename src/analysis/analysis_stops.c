/* The time in which the application stood still, and what threads waited outside of it. */
#include "analysis/analysis_parts.h"

#include <math.h>

/* How many must be looked at for one that starts then. */
static size_t kept(const struct holds *holds, double start)
{
    return start >= holds->latest_end ? 0 : holds->added < KEPT_HOLDS ? holds->added : KEPT_HOLDS;
}

static void keep(struct holds *holds, struct hold hold)
{
    holds->latest_end =
        holds->added == 0 || hold.end > holds->latest_end ? hold.end : holds->latest_end;
    holds->items[holds->added++ % KEPT_HOLDS] = hold;
}

/* Here and below, a `sign` of -1 takes back what a stop added. */
static void take_out_shared(struct analysis *analysis, const struct hold *wait,
                            const struct hold *stop, double sign)
{
    if (stop->start < wait->end && wait->start < stop->end && stop->seconds > 0) {
        const double filled = fmin(1, stop->seconds / (stop->end - stop->start));
        analysis_add_amount(analysis, TRACK_HELD, fmax(wait->start, stop->start),
                            fmin(wait->end, stop->end),
                            -sign * filled * hold_within(wait, stop->start, stop->end));
    }
}

static void count_stop(struct analysis *analysis, const struct hold *stop, double sign)
{
    analysis_add_amount(analysis, TRACK_STOPPED, stop->start, stop->end, sign * stop->seconds);
    for (size_t i = 0; i < kept(&analysis->thread_waits, stop->start); i++) {
        take_out_shared(analysis, &analysis->thread_waits.items[i], stop, sign);
    }
}

void analysis_add_stop(struct analysis *analysis, const struct event *event)
{
    struct hold stop = stops_hold_of(event);
    analysis->has_exact_stop |= event->exact;
    /* A heap dump has a pause inside it, and the two become one stop. */
    for (size_t i = 0; i < kept(&analysis->stops, stop.start) && !stop.is_sum; i++) {
        struct hold *other = &analysis->stops.items[i];
        if (other->start < stop.end && stop.start < other->end && !other->is_sum) {
            count_stop(analysis, other, -1);
            stop.start = fmin(stop.start, other->start);
            stop.end = fmax(stop.end, other->end);
            stop.seconds = stop.end - stop.start;
            *other = (struct hold){-INFINITY, -INFINITY, 0, false};
        }
    }
    count_stop(analysis, &stop, 1);
    keep(&analysis->stops, stop);
}

void analysis_add_thread_wait(struct analysis *analysis, const struct event *event)
{
    const struct hold wait = stops_hold_of(event);
    analysis_add_amount(analysis, TRACK_HELD, wait.start, wait.end, wait.seconds);
    for (size_t i = 0; i < kept(&analysis->stops, wait.start); i++) {
        take_out_shared(analysis, &wait, &analysis->stops.items[i], 1);
    }
    keep(&analysis->thread_waits, wait);
}

void analysis_add_counted_stops(struct analysis *analysis)
{
    const struct followed *time = &analysis->gauges[GAUGE_SAFEPOINT_TIME];
    const double rest = time->last - time->first - analysis->pauses.total - analysis->counted_stops;
    if (!analysis->has_exact_stop && rest > 0) {
        analysis_add_amount(analysis, TRACK_STOPPED, analysis->start, analysis->end, rest);
        analysis->counted_stops += rest;
    }
}
