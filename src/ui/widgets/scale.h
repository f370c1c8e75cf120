/* An axis of values: round ends, round ticks and short labels. */
#pragma once

#include "ui/widgets/draw.h"

#include <math.h>

enum { SCALE_LABEL_WIDTH = 6, SCALE_MAX_TICKS = 16 };

struct value_scale {
    double low;
    double high; /* always above `low` */
    bool log;
    enum unit unit;
    double ticks[SCALE_MAX_TICKS]; /* rising */
    size_t tick_count;
};

/* What a scale must hold. A bound that is set is kept as it is, unless the data go beyond it. */
struct scale_request {
    double least; /* of the data; for a log scale, of those above 0. NaN when there are none */
    double most;
    double low; /* NaN: 0, or a round number below the data */
    double high;
    bool log;
    enum unit unit;
    int intervals; /* at most so many between ticks */
};

/* Widens `least` and `most`, which start as NaN, to hold `value`. NaN is ignored. */
static inline void scale_include(struct scale_request *request, double value)
{
    if (!isnan(value)) {
        const bool counts = value > 0 || !request->log;
        request->least = counts && !(value >= request->least) ? value : request->least;
        request->most = value <= request->most ? request->most : value;
    }
}

struct value_scale scale_make(const struct scale_request *request);
/* From 0 at `low` to 1 at `high`, and held to that. */
double scale_share(const struct value_scale *scale, double value);

/* The least round number in `unit` that is not below `value`, which is above 0. */
double scale_round_up(double value, enum unit unit);
/* "256M", "1.5G", "50ms": within SCALE_LABEL_WIDTH for all but extreme values. */
struct shown scale_label(double value, enum unit unit);
