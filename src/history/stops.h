/* The times at which a program was stopped, and how much of any stretch they left to it. */
#pragma once

#include <stddef.h>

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

/* In order of start. Time that two stops share counts once. */
void stops_add(struct stops *stops, double start, double end);
void stops_free(struct stops *stops);

/* Seconds stopped within from..to. */
double stops_between(const struct stops *stops, double from, double to);
/* The least share not stopped of any `window` within from..to. NaN when it does not fit. */
double stops_least_utilisation(const struct stops *stops, double from, double to, double window);
