/* Start-up: the time until classes stop being loaded in numbers, and where it went. */
#pragma once

#include "frame/frame.h"

/* The JVM's totals at the end of start-up. Those that it does not count are NaN. */
struct startup_totals {
    double uptime;
    double classes;
    double class_time; /* loading, verification and initialisers together */
    double verification;
    double initialisers;
    double jars;
    double jar_time;
    double jit_time;
};

/* Zero-initialised, it has seen no frame. */
struct startup {
    bool known;   /* the JVM was young when it was first seen */
    bool watched; /* and still starting, so that the totals' `uptime` is the end of start-up */
    bool over;
    struct startup_totals totals;
    double step_at;
    double step_classes;
};

struct startup_part {
    const char *key;
    const char *label;
    double seconds;
};

enum { STARTUP_PARTS = 5 };

void startup_add(struct startup *startup, const struct frame *frame);
/* Part `index` of STARTUP_PARTS. */
struct startup_part startup_part(const struct startup *startup, size_t index);
