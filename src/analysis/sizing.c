#include "analysis/sizing.h"

#include "analysis/trend.h"

/* A marking may start at 45%, and the young objects may have a third of the heap. */
#define LIVE_FACTOR 3.0
/* Routine collections are a second apart at the most often, and some cycles fit in the free room.
 */
#define BURST_SECONDS 1.0
#define BURST_CYCLES 4.0
#define LEAST_HEAP (64 * MIB)
#define LEAST_RAISE 1.5
/* The collector's tables grow with the heap, and the rest is given room to vary. */
#define TABLES_SHARE 0.05
#define OUTSIDE_MARGIN 1.25

static double step_for(double bytes)
{
    return bytes > 8 * GIB ? GIB : bytes > 2 * GIB ? 256 * MIB : 32 * MIB;
}

static double round_up(double bytes)
{
    return ceil(bytes / step_for(bytes)) * step_for(bytes);
}

static double highest(const struct time_slices *over_time, enum track track, double from)
{
    double most = NAN;
    for (size_t i = 0; i < over_time->count; i++) {
        const struct slice_value *slice = &over_time->slices[i][track];
        most = slice->time >= from ? fmax(most, slice->value) : most;
    }
    return most;
}

/*
 * A concurrent collector's figure includes what was allocated during its cycle, so its least is the
 * truest, unless that keeps rising. A pause's is the live set of that moment, so its greatest
 * counts.
 */
static double floor_since(const struct analysis *analysis, double from)
{
    const struct time_slices *over_time = &analysis->over_time;
    if (!analysis_collector(analysis)->is_concurrent) {
        return highest(over_time, TRACK_FLOOR, from);
    }
    const struct trend trend = trend_of(over_time, TRACK_FLOOR);
    return trend.goes_on ? trend.last
                         : time_slices_read_between(over_time, TRACK_FLOOR, from, INFINITY);
}

static void find_live_set(const struct analysis *analysis, struct sizing *sizing)
{
    const double later_half = (analysis->start + analysis->end) / 2;
    const double floor = floor_since(analysis, later_half);
    const double traced = analysis->suspects.last_trace.bytes;
    sizing->live_set = fmax(floor, traced > 0 ? traced : (double)NAN);
    sizing->live_is_bound = isnan(sizing->live_set);
    if (sizing->live_is_bound) {
        sizing->live_set = analysis->gauges[GAUGE_HEAP_LIVE].last;
    }
}

double sizing_limit_for(const struct sizing *sizing, double heap_max)
{
    return round_up((1 + TABLES_SHARE) * heap_max + OUTSIDE_MARGIN * sizing->outside_heap);
}

struct sizing sizing_of(const struct analysis *analysis)
{
    const struct wait_stats *cycles = &analysis->waits[WAIT_CYCLE];
    const bool is_concurrent = analysis_collector(analysis)->is_concurrent && cycles->count > 0;
    struct sizing sizing = {
        .factor = LIVE_FACTOR,
        .burst_seconds =
            fmax(BURST_SECONDS, is_concurrent ? BURST_CYCLES * cycles->total / cycles->count : 0),
        .outside_heap = highest(&analysis->over_time, TRACK_NATIVE, -INFINITY),
    };
    find_live_set(analysis, &sizing);
    sizing.burst = sizing.burst_seconds * analysis_read(analysis, TRACK_ALLOCATED);
    const double wanted = fmax(LIVE_FACTOR * sizing.live_set, 2 * sizing.live_set + sizing.burst);
    sizing.heap_max = isnan(wanted) ? wanted : round_up(fmax(wanted, LEAST_HEAP));
    sizing.memory_limit = sizing_limit_for(&sizing, sizing.heap_max);
    const double limit = analysis->gauges[GAUGE_MEMORY_LIMIT].last;
    const double fitting = (limit - OUTSIDE_MARGIN * sizing.outside_heap) / (1 + TABLES_SHARE);
    sizing.most_that_fits = floor(fitting / step_for(fitting)) * step_for(fitting);
    sizing.cannot_fit =
        analysis->gauges[GAUGE_HEAP_MAX].last + fmax(sizing.outside_heap, 0) > limit;
    return sizing;
}

double sizing_larger_heap(const struct analysis *analysis)
{
    const double now = fmax(
        fmax(analysis->gauges[GAUGE_HEAP_MAX].last, analysis->gauges[GAUGE_HEAP_COMMITTED].last),
        analysis_read(analysis, TRACK_HEAP_USED));
    return fmax(sizing_of(analysis).heap_max, round_up(LEAST_RAISE * now));
}
