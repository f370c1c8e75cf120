/*
 * The time in which the application stood still: GC pauses, other safepoints, and the wait for the
 * last thread before each. Panels, reports and exports all take it from here.
 */
#pragma once

#include "frame/event.h"

#include <stddef.h>

#define PAUSE_KINDS (EVENT_BIT(EVENT_PAUSE) | EVENT_BIT(EVENT_PAUSE_SUM))
#define STOP_KINDS (PAUSE_KINDS | EVENT_BIT(EVENT_SAFEPOINT))

/* `seconds` of waiting within start..end. */
struct hold {
    double start;
    double end;
    double seconds;
    bool is_sum; /* so they do not fill it, and where they lie is unknown */
};

/* Of a stop, or of one thread's wait. */
struct hold stops_hold_of(const struct event *event);
/* Its seconds within from..to. Those of a sum are taken to be spread evenly. */
double hold_within(const struct hold *hold, double from, double to);
/* The seconds for which it stopped the application; NaN for a kind that does not. */
double stops_of_event(const struct event *event);

struct stop {
    double start;
    double end;
    double stopped_before; /* the sum of all earlier stops */
};

/* Zero-initialised, it is empty. Set `count` to 0 to empty it. */
struct stops {
    struct stop *items;
    size_t count;
    size_t capacity;
};

/* In order of start, or of end. Time that two stops share counts once. */
void stops_add(struct stops *stops, double start, double end);
void stops_free(struct stops *stops);

/* Seconds stopped within from..to. */
double stops_between(const struct stops *stops, double from, double to);
/* The least share not stopped of any `window` within from..to. NaN when it does not fit. */
double stops_least_utilisation(const struct stops *stops, double from, double to, double window);
