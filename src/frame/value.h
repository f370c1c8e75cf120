/* What every scalar and every table column says about itself. */
#pragma once

#include "base/units.h"

#include <math.h>

/* Worst first, so that the better of two compares greater. Recordings store these numbers. */
enum quality {
    QUALITY_ABSENT,
    QUALITY_STALE,
    QUALITY_ESTIMATE,
    QUALITY_LOWER_BOUND,
    QUALITY_EXACT,
    QUALITY_LIMIT,
};

/* Recordings store these numbers. */
enum kind {
    KIND_GAUGE,
    KIND_COUNTER, /* never falls */
    KIND_TEXT,
    KIND_LIMIT,
};

enum { NAME_MAX_SIZE = 256 };

/* "absent", "stale", "estimate", "lower_bound", "exact". */
const char *quality_name(enum quality quality);
const char *kind_name(enum kind kind);

/* As ==, but absent is the same as absent. */
static inline bool same_number(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}
