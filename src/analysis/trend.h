/* Whether a level keeps rising, and since when. It looks at the lowest points only, so a sawtooth
 * is no trend. */
#pragma once

#include "analysis/time_slices.h"

enum { TREND_LEAST_POINTS = 5 };
#define TREND_LEAST_SECONDS 8.0

struct trend {
    size_t points;
    bool testable; /* there are enough points, far enough apart; else the rest means nothing */
    double from;   /* its onset */
    double to;
    double first;
    double last;
    double slope;
    double confidence; /* that the slope is not noise */
    bool rises;        /* with confidence, and at nearly every step */
    bool goes_on;      /* in the later points too, so it is no step or warm-up */
    bool is_steady;    /* at much the same pace all along */
};

struct trend trend_of(const struct time_slices *over_time, enum track track);
/* Of the readings from `start` to `end`. */
struct trend trend_within(const struct time_slices *over_time, enum track track, double start,
                          double end);
/* In how many slices the track was read, from that time on. */
size_t trend_readings_from(const struct time_slices *over_time, enum track track, double from);
