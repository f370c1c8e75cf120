/*
 * The sentences that name a collector or a JVM flag. No other file outside source/jvm/ may. Each is
 * given only to a JVM that it fits, and that does not have that setting already.
 */
#pragma once

#include "analysis/analysis.h"

enum advice {
    ADVICE_BLOCKED_LOG,
    ADVICE_CLASS_SHARING,
    ADVICE_COLLECTOR_TOO_SLOW,
    ADVICE_COUNTED_LOOPS,
    ADVICE_CPU_COUNT,
    ADVICE_DIRECT_LIMIT, /* takes a size */
    ADVICE_EVACUATION_FAILURE,
    ADVICE_FIT_THE_LIMIT, /* takes a size */
    ADVICE_HEAP_DUMP,
    ADVICE_HEAP_FILLED,
    ADVICE_HEAP_SIZE, /* takes a size */
    ADVICE_HISTOGRAM,
    ADVICE_LOG_PHASES,
    ADVICE_LOG_STALLS,
    ADVICE_LONG_YOUNG_PAUSE,
    ADVICE_MARKING,
    ADVICE_METASPACE,
    ADVICE_METASPACE_LIMIT,
    ADVICE_NATIVE_TRACKING,
    ADVICE_OUTSIDE_THE_HEAP,
    ADVICE_PACING,
    ADVICE_RAISE_THE_HEAP, /* takes a size */
    ADVICE_REGION_SIZE,    /* takes a size */
    ADVICE_REGION_UNKNOWN,
    ADVICE_SAFEPOINT_TIMEOUT,
    ADVICE_SHORT_LIVED,
    ADVICE_STALLS,
    ADVICE_SYSTEM_GC,
    ADVICE_UNKNOWN_PACING,
    ADVICE_UNKNOWN_STALLS,
    ADVICE_YOUNG_TOO_SMALL,
};

struct advice_line {
    char text[320];
};

/* The sentences that fit, one after the other; empty when none does. `bytes` is for a size. */
struct advice_line advice_for(const struct analysis *analysis, enum advice advice, double bytes);
/* The largest region that this JVM can be given. */
double advice_largest_region(const struct analysis *analysis);
