#include "history/stops.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

void stops_add(struct stops *stops, double start, double end)
{
    double stopped_before = 0;
    if (stops->count > 0) {
        struct stop *last = &stops->items[stops->count - 1];
        if (start <= last->end) {
            last->end = fmax(last->end, end);
            return;
        }
        stopped_before = last->stopped_before + (last->end - last->start);
    }
    stops->items =
        memory_grow(stops->items, &stops->capacity, stops->count + 1, sizeof *stops->items);
    stops->items[stops->count++] = (struct stop){start, end, stopped_before};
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
