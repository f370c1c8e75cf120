/* A heap that keeps filling. */
#include "analysis/findings/heap.h"
#include "analysis/trend.h"

#define LEAST_GROWTH (16 * MIB)
#define LEAST_GROWTH_OF_MAX 0.05
#define LEAST_GROWTH_OF_FIRST 0.5
/* What a concurrent cycle leaves includes all that was allocated during it. */
#define FULL_CONCURRENT_HEAP 0.95
#define STANDSTILL 0.5
#define LATELY 5.0
#define RELEASED 0.75
/* Slopes within this factor are of one rise. */
#define ALIKE 2.0
/* Growth that may be garbage is ranked as harm that is this many times further away. */
#define DOUBT 10.0
/* Of the growth, how much a trace must reach. */
#define REACHED_SHARE 0.3
/* Less than this between two traces is what the threads happened to have in hand. */
#define LEAST_CHANGE (512 * KIB)

enum { LEAST_OLD_COLLECTIONS = 3 };

static bool struggled_at(const struct analysis *analysis, double time)
{
    const struct wait_stats *full = &analysis->waits[WAIT_FULL_GC];
    const double width = analysis->over_time.width;
    return full->count > 2 && detector_full_gcs_lack_room(analysis) &&
           time_slices_read_between(&analysis->over_time, TRACK_STOPPED, time - 1 - width,
                                    time + width) >= 2 * THRASHING;
}

static bool is_at_the_ceiling(const struct analysis *analysis, double level)
{
    const struct collector_traits *collector = analysis_collector(analysis);
    const double most = analysis->gauges[GAUGE_HEAP_MAX].last;
    const double stopped = time_slices_read_between(&analysis->over_time, TRACK_STOPPED,
                                                    analysis->end - LATELY, INFINITY);
    return level >= (collector->is_concurrent ? FULL_CONCURRENT_HEAP : FULL_HEAP) * most ||
           (stopped >= STANDSTILL && !(level < CROWDED_OLD_SPACE * most)) ||
           (level >= CROWDED_HEAP * most && struggled_at(analysis, analysis->end));
}

/*
 * A thread that dies of an OutOfMemoryError lets go of what it held. Returns when the heap was last
 * full, if it has been far emptier ever since; else INFINITY.
 */
static double full_until(const struct analysis *analysis)
{
    double later = NAN;
    for (size_t i = analysis->over_time.count; i-- > 0;) {
        const struct slice_value *floor = &analysis->over_time.slices[i][TRACK_FLOOR];
        if (later < RELEASED * floor->value &&
            (is_at_the_ceiling(analysis, floor->value) || struggled_at(analysis, floor->time))) {
            return floor->time;
        }
        later = fmax(later, floor->value);
    }
    return INFINITY;
}

/* What is allocated during a concurrent cycle outlasts it, and that grows with the load. */
static double floating_garbage(const struct analysis *analysis)
{
    const struct wait_stats *cycles = &analysis->waits[WAIT_CYCLE];
    return analysis_collector(analysis)->is_concurrent
               ? fmax(analysis_read(analysis, TRACK_ALLOCATED) * cycles->total / cycles->count, 0)
               : 0;
}

static bool is_large_rise(const struct analysis *analysis, double first, double last)
{
    const double most = analysis->gauges[GAUGE_HEAP_MAX].last;
    const double growth = last - first - floating_garbage(analysis);
    return growth >= LEAST_GROWTH &&
           (growth >= LEAST_GROWTH_OF_MAX * most || growth >= LEAST_GROWTH_OF_FIRST * first);
}

/* `end` is finite if the heap was full until then. */
static bool is_leak(const struct analysis *analysis, const struct trend *trend, double end)
{
    /* A leak levels off too, once it has filled the heap. */
    return is_large_rise(analysis, trend->first, trend->last) &&
           (trend->goes_on ||
            (trend->rises && (isfinite(end) || is_at_the_ceiling(analysis, trend->last))));
}

static double held_by_locals(const struct traced_heap *trace)
{
    double bytes = 0;
    for (size_t i = 0; i < trace->count; i++) {
        bytes += trace->holders[i].is_local ? trace->holders[i].bytes : 0;
    }
    return bytes;
}

/*
 * Garbage that waits for an old collection rises too, but a trace reaches it only from a stack's
 * leftovers, and there it does not grow.
 */
static bool was_traced(const struct suspects *suspects, const struct trend *trend)
{
    const struct traced_heap *first = &suspects->first_trace;
    const struct traced_heap *last = &suspects->last_trace;
    const double by_then = trend->slope * (fmin(last->at, trend->to) - trend->from);
    const double between = trend->slope * (last->at - fmax(first->at, trend->from));
    const bool has_grown =
        between > 0 && last->bytes - first->bytes >= fmax(REACHED_SHARE * between, LEAST_CHANGE);
    const double reached = last->bytes - (has_grown ? 0 : held_by_locals(last));
    return last->count > 0 &&
           ((by_then >= LEAST_GROWTH && reached - trend->first >= REACHED_SHARE * by_then) ||
            (between >= LEAST_GROWTH && has_grown));
}

static void describe_growth(const struct analysis *analysis, const struct trend *trend, double end,
                            double until_full, struct finding *finding)
{
    const double most = analysis->gauges[GAUGE_HEAP_MAX].last;
    finding_from_trend(finding, trend, until_full);
    finding_say(&finding->measured, "Heap after GC rose from %s to %s in %s.",
                AS_SIZE(trend->first), AS_SIZE(trend->last), AS_TIME(trend->to - trend->from));
    finding_say(&finding->measured, "A line through %zu low points rises %s, with %s%s confidence.",
                trend->points, AS_RATE(trend->slope), trend->confidence > 0.999 ? "over " : "",
                AS_SHARE(fmin(trend->confidence, 0.999)));
    if (isfinite(end)) {
        finding_say(&finding->inferred, "It filled the heap and was then freed, as when a thread "
                                        "dies of an OutOfMemoryError, or a large job ends.");
    } else if (until_full == 0) {
        finding_say(&finding->inferred,
                    "The heap is full: an OutOfMemoryError is near, or has come.");
    } else if (!isnan(until_full) && !analysis->exited) {
        finding_say(&finding->inferred, "At this rate the heap of %s is full in %s.", AS_SIZE(most),
                    AS_TIME(until_full));
    }
}

static struct trend heap_trend(const struct analysis *analysis, double start, double end)
{
    const struct time_slices *over_time = &analysis->over_time;
    struct trend floor = trend_within(over_time, TRACK_FLOOR, start, end);
    if (floor.testable && !floor.rises) {
        return floor;
    }
    const struct trend live = trend_within(over_time, TRACK_LIVE, start, end);
    if (!floor.testable || !is_leak(analysis, &floor, end)) {
        return live;
    }
    /* Old objects may first be collected long after the onset, which young collections show. */
    const double earlier_slope = (floor.first - live.first) / fmax(floor.from - live.from, 0);
    if (live.rises && earlier_slope > floor.slope / ALIKE && earlier_slope < floor.slope * ALIKE &&
        trend_readings_from(over_time, TRACK_FLOOR, start) <=
            trend_readings_from(over_time, TRACK_FLOOR, floor.from) + 1) {
        floor.from = live.from;
        floor.first = live.first;
    }
    return floor;
}

/* Every heap grows in start-up, through many old collections. Neither is evidence. */
static struct trend trend_since(const struct analysis *analysis, double ready, double end)
{
    const struct trend trend = heap_trend(analysis, ready, end);
    return trend.testable ? trend : heap_trend(analysis, -INFINITY, end);
}

static void doubt_growth(const struct analysis *analysis, const struct trend *trend,
                         struct finding *finding)
{
    const struct traced_heap *trace = &analysis->suspects.last_trace;
    const double local = held_by_locals(trace);
    const bool is_local = local >= HELD_SHARE * (trend->last - trend->first);
    finding->wants_trace = trace->count == 0 || is_local;
    finding->cost /= DOUBT;
    finding_title(finding, "Heap after GC grows %s; too few old collections to call it a leak",
                  AS_RATE(trend->slope));
    finding_say(&finding->inferred, "It may be garbage that waits for an old collection.");
    if (trace->count == 0) {
        finding_blame_what_stays(analysis, NULL, trace, trend->last - trend->first, true, finding);
    } else if (is_local) {
        finding_say(&finding->measured,
                    "A trace at %s found %s behind local variables, which may be out of use.",
                    analysis_clock(analysis, trace->at, 0).text, AS_SIZE(local));
    } else {
        finding_say(&finding->measured, "A trace at %s reached only %s.",
                    analysis_clock(analysis, trace->at, 0).text, AS_SIZE(trace->bytes));
    }
}

/* The larger may be a constant. */
static void name_both(const struct analysis *analysis, const struct holder *one,
                      const struct holder *other, struct finding *finding)
{
    finding_culprit(finding, "%s (%s) or %s (%s)", one->name, AS_SIZE(one->bytes), other->name,
                    AS_SIZE(other->bytes));
    finding->advice.count = 0;
    finding_say(&finding->advice, "%s",
                analysis->exited ? "See which of the two has no bound."
                                 : "Trace again, with 'heaptop heap PID --holders': the one that "
                                   "has grown is the leak.");
}

static void name_leak(const struct analysis *analysis, const struct trend *trend, double end,
                      double until_full, struct finding *finding)
{
    const struct suspects *suspects = &analysis->suspects;
    const struct traced_heap *trace =
        isfinite(end) ? &suspects->fullest_trace : &suspects->last_trace;
    const double growth = trend->last - trend->first;
    const double between = REACHED_SHARE * trend->slope * (trace->at - suspects->first_trace.at);
    const struct likely_holders likely =
        suspects_likely_holders(suspects, trace, HELD_SHARE * growth,
                                fmax(fmin(HELD_SHARE * growth, between), LEAST_CHANGE));
    finding_blame_what_stays(analysis, likely.best, trace, growth, true, finding);
    /* The classes are of what is left. */
    finding->contributor_count = isfinite(end) ? 0 : finding->contributor_count;
    /* Their samples take in garbage, and may cover only a part of the rise. */
    const double sampled = finding->contributor_count > 0 ? finding->contributors[0].amount : 0;
    if (likely.best != NULL && (sampled > growth || sampled < growth / ALIKE)) {
        finding->contributor_count = 0;
    }
    finding->wants_trace = !isfinite(end) && (likely.best == NULL || likely.rival != NULL);
    if (likely.best != NULL && likely.rival != NULL) {
        name_both(analysis, likely.best, likely.rival, finding);
    }
    char ending[64] = "";
    if (isfinite(end)) {
        snprintf(ending, sizeof ending, "; the heap was full at %.24s",
                 analysis_clock(analysis, end, 0).text);
    } else if (until_full == 0) {
        snprintf(ending, sizeof ending,
                 analysis->exited ? "; the heap was full when the JVM ended"
                                  : "; the heap is full");
    } else if (!isnan(until_full) && !analysis->exited) {
        snprintf(ending, sizeof ending, "; full in about %s", AS_TIME(until_full));
    }
    if (likely.rival != NULL) {
        finding_title(finding, "Heap after GC has grown %s since %s, in %s%s",
                      AS_RATE(trend->slope), analysis_clock(analysis, trend->from, 0).text,
                      finding->culprit, ending);
        return;
    }
    /* The rate is not the holder's: the heap's takes in garbage, and the unused ends of pages. */
    finding_title(finding, "%s%s has grown %s since %s%s", finding->culprit,
                  finding->culprit[0] != '\0' ? ", and the heap" : "Heap after GC",
                  AS_RATE(trend->slope), analysis_clock(analysis, trend->from, 0).text, ending);
}

/* From the end of the data, which may lie well after the last low point. */
static double time_until_full(const struct analysis *analysis, const struct trend *trend)
{
    const double most = analysis->gauges[GAUGE_HEAP_MAX].last;
    const double level = fmin(trend->last + trend->slope * (analysis->end - trend->to),
                              fmax(analysis->gauges[GAUGE_HEAP_LIVE].last, trend->last));
    return is_at_the_ceiling(analysis, level) ? 0
           : most > 0                         ? fmax(0, most - level) / trend->slope
                                              : (double)NAN;
}

bool detect_heap_leak(const struct analysis *analysis, struct finding *finding)
{
    const double ready = fmax(detector_startup_end(analysis), -INFINITY);
    double end = INFINITY;
    struct trend trend = trend_since(analysis, ready, end);
    if (!is_leak(analysis, &trend, end)) {
        end = full_until(analysis);
        trend = isfinite(end) ? trend_since(analysis, ready, end) : trend;
    }
    if (!is_leak(analysis, &trend, end)) {
        return false;
    }
    const double until_full = isfinite(end) ? 0 : time_until_full(analysis, &trend);
    /* A few old collections are enough where none of them broke the rise of all the others. */
    const double counted_from =
        until_full < ready - analysis->born_at ? trend.from : fmax(trend.from, ready);
    const double level_then =
        counted_from > trend.from
            ? time_slices_read_between(&analysis->over_time, TRACK_FLOOR, counted_from, end)
            : trend.first;
    const bool was_collected = trend_readings_from(&analysis->over_time, TRACK_FLOOR,
                                                   counted_from) >= LEAST_OLD_COLLECTIONS &&
                               is_large_rise(analysis, level_then, trend.last);
    const bool confirmed = was_collected || was_traced(&analysis->suspects, &trend);
    /* Garbage will not fill the heap. */
    const bool is_refuted = !confirmed && analysis->suspects.last_trace.count > 0;
    describe_growth(analysis, &trend, end, is_refuted ? (double)NAN : until_full, finding);
    finding_warn_if(finding, confirmed);
    finding_foresee(finding, isnan(until_full) ? trend.last / trend.slope : until_full);
    if (finding_excuse_startup(finding, analysis, until_full)) {
        finding_title(finding, "Heap after GC grows %s during start-up", AS_RATE(trend.slope));
        return true;
    }
    if (!confirmed) {
        doubt_growth(analysis, &trend, finding);
        return true;
    }
    name_leak(analysis, &trend, end, until_full, finding);
    finding_say(&finding->inferred, "%s, so this is a leak, or a cache that still fills.",
                was_collected ? "Old objects were collected too"
                              : "The trace reached what was added");
    return true;
}
