#include "history/stops.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

struct hold stops_hold_of(const struct event *event)
{
    const double reaching = fmax(event->to_safepoint, 0);
    return (struct hold){event->start - reaching, event_end(event),
                         fmax(event->duration, 0) + reaching,
                         event->kind == EVENT_PAUSE_SUM || !isnan(event->span)};
}

double hold_within(const struct hold *hold, double from, double to)
{
    if (hold->end < from || hold->start > to) {
        return 0;
    }
    const double length = hold->end - hold->start;
    return length > 0 ? hold->seconds * (fmin(hold->end, to) - fmax(hold->start, from)) / length
                      : 0;
}

double stops_of_event(const struct event *event)
{
    const bool stops = (EVENT_BIT(event->kind) & STOP_KINDS) != 0 && !isnan(event->duration);
    return stops ? stops_hold_of(event).seconds : (double)NAN;
}

void stops_add(struct stops *stops, double start, double end)
{
    /* The wait for a safepoint may reach back over several. */
    for (; stops->count > 0 && start <= stops->items[stops->count - 1].end; stops->count--) {
        start = fmin(start, stops->items[stops->count - 1].start);
        end = fmax(end, stops->items[stops->count - 1].end);
    }
    const struct stop *last = stops->count > 0 ? &stops->items[stops->count - 1] : NULL;
    const double before = last != NULL ? last->stopped_before + (last->end - last->start) : 0;
    *ARRAY_ADD(stops->items, stops->count, stops->capacity) = (struct stop){start, end, before};
}

void stops_free(struct stops *stops)
{
    free(stops->items);
    *stops = (struct stops){0};
}

/* Seconds stopped before `time`. `*begun` counts the stops before it, and only ever advances. */
static double stopped_until(const struct stops *stops, double time, size_t *begun)
{
    while (*begun < stops->count && stops->items[*begun].start < time) {
        ++*begun;
    }
    if (*begun == 0) {
        return 0;
    }
    const struct stop *stop = &stops->items[*begun - 1];
    return stop->stopped_before + ((time < stop->end ? time : stop->end) - stop->start);
}

double stops_between(const struct stops *stops, double from, double to)
{
    size_t begun = 0;
    const double before = stopped_until(stops, from, &begun);
    return stopped_until(stops, to, &begun) - before;
}

/* Some worst window starts where a stop does, or else lies against an end of the range. */
double stops_least_utilisation(const struct stops *stops, double from, double to, double window)
{
    if (!(window > 0 && window <= to - from)) {
        return NAN;
    }
    double worst = 0;
    size_t left = 0;
    size_t right = 0;
    for (size_t i = 0; i < stops->count; i++) {
        const double start = fmax(from, fmin(stops->items[i].start, to - window));
        const double before = stopped_until(stops, start, &left);
        worst = fmax(worst, stopped_until(stops, start + window, &right) - before);
    }
    return fmax(0, 1 - worst / window);
}
