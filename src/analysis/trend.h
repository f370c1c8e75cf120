/* Whether a level keeps rising. It looks at the lowest points only, so a sawtooth is no trend. */
#pragma once

#include "analysis/time_slices.h"

enum { TREND_LEAST_POINTS = 5 };
#define TREND_LEAST_SECONDS 8.0

struct trend {
    size_t points;
    bool testable; /* there are enough points, far enough apart; else the rest means nothing */
    double from;
    double to;
    double first;
    double last;
    double slope;
    double confidence; /* that the slope is not noise */
    bool rises;        /* with confidence, and at nearly every step */
    bool goes_on;      /* in the later points too, so it is no step or warm-up */
};

struct trend trend_of(const struct time_slices *over_time, enum track track);
