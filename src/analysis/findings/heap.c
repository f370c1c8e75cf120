/* A heap that keeps filling, or is full. */
#include "analysis/findings/detector.h"
#include "analysis/trend.h"

#define LEAST_GROWTH (16 * MIB)
#define LEAST_GROWTH_OF_MAX 0.05
#define LEAST_GROWTH_OF_FIRST 0.5
#define FULL_HEAP 0.9
#define NEAR_THE_CEILING 0.8
/* Growth that may be garbage is ranked as harm that is this many times further away. */
#define DOUBT 10.0

enum { LEAST_OLD_COLLECTIONS = 3 };

static bool is_leak(const struct trend *trend, double most)
{
    const double growth = trend->last - trend->first;
    const bool is_large =
        growth >= LEAST_GROWTH &&
        (growth >= LEAST_GROWTH_OF_MAX * most || growth >= LEAST_GROWTH_OF_FIRST * trend->first);
    /* A leak levels off too, once it has filled the heap. */
    return is_large && (trend->goes_on || (trend->rises && trend->last >= NEAR_THE_CEILING * most));
}

static void describe_growth(const struct trend *trend, double most, double until_full,
                            struct finding *finding)
{
    finding->from = trend->from;
    finding->at = finding->to = trend->to;
    finding_figure(finding, "rate", round(trend->slope));
    finding_figure(finding, "growth", trend->last - trend->first);
    finding_figure(finding, "confidence", trend->confidence);
    finding_figure(finding, "time_until_full", round(until_full));
    finding_say(&finding->measured, "Heap after GC rose from %s to %s in %s.",
                AS_SIZE(trend->first), AS_SIZE(trend->last), AS_TIME(trend->to - trend->from));
    finding_say(&finding->measured, "A line through %zu low points rises %s, with %s%s confidence.",
                trend->points, AS_RATE(trend->slope), trend->confidence > 0.999 ? "over " : "",
                AS_SHARE(fmin(trend->confidence, 0.999)));
    if (!isnan(until_full)) {
        finding_say(&finding->inferred, "At this rate the heap of %s is full in %s.", AS_SIZE(most),
                    AS_TIME(until_full));
    }
}

bool detect_heap_leak(const struct analysis *analysis, struct finding *finding)
{
    const double most = analysis->gauges[GAUGE_HEAP_MAX].last;
    struct trend trend = trend_of(&analysis->over_time, TRACK_FLOOR);
    /* A few old collections are enough where none of them broke the rise of all the others. */
    const bool confirmed = trend.points >= LEAST_OLD_COLLECTIONS;
    if (!trend.testable || (trend.rises && !is_leak(&trend, most))) {
        trend = trend_of(&analysis->over_time, TRACK_LIVE);
    }
    if (!is_leak(&trend, most) || analysis->restarts > 0) {
        return false;
    }
    const double until_full = most > 0 ? fmax(0, most - trend.last) / trend.slope : (double)NAN;
    describe_growth(&trend, most, until_full, finding);
    finding_warn_if(finding, confirmed);
    finding_foresee(finding, isnan(until_full) ? trend.last / trend.slope : until_full);
    if (finding_excuse_startup(finding, analysis, until_full)) {
        finding_title(finding, "Heap after GC grows %s during start-up", AS_RATE(trend.slope));
        return true;
    }
    if (!confirmed) {
        finding->cost /= DOUBT;
        finding_title(finding, "Heap after GC grows %s; too few old collections to call it a leak",
                      AS_RATE(trend.slope));
        finding_say(&finding->inferred, "It may be garbage that waits for an old collection.");
        finding_say(&finding->advice, "Watch until the old generation has been collected %d times.",
                    LEAST_OLD_COLLECTIONS);
        return true;
    }
    if (isnan(until_full)) {
        finding_title(finding, "Heap after GC grows %s", AS_RATE(trend.slope));
    } else {
        finding_title(finding, "Heap after GC grows %s, and is full in about %s",
                      AS_RATE(trend.slope), AS_TIME(until_full));
    }
    finding_say(&finding->inferred,
                "Old objects were collected too, so this is a leak, or a cache that still fills.");
    finding_say(
        &finding->advice,
        "See which field holds it with 'heaptop heap PID --holders', which does not stop the JVM.");
    finding_say(&finding->advice,
                "Or see what stays alive, and who allocated it, with 'heaptop PID "
                "--agent --view allocations'.");
    return true;
}

bool detect_heap_full(const struct analysis *analysis, struct finding *finding)
{
    const double most = analysis->gauges[GAUGE_HEAP_MAX].last;
    const double later_half = (analysis->start + analysis->end) / 2;
    const double lately =
        time_slices_read_between(&analysis->over_time, TRACK_FLOOR, later_half, INFINITY);
    /* A heap that has not been collected lately is as full as it was left. */
    const double least = isnan(lately) && analysis->floor.is_latest
                             ? analysis->gauges[GAUGE_HEAP_LIVE].last
                             : lately;
    if (!(most > 0 && least >= FULL_HEAP * most)) {
        return false;
    }
    finding->severity = FINDING_WARNING;
    finding->from = later_half;
    finding->at = finding->to = analysis->end;
    /* What it has cost so far is in the findings about waits. */
    finding->cost_inferred = true;
    finding->cost = WARNING_SHARE;
    finding_figure(finding, "live", least);
    finding_figure(finding, "share", least / most);
    finding_title(finding, "The heap stays %s full after collection", AS_SHARE(least / most));
    finding_say(&finding->measured, "No collection in the last %s left less than %s of %s in use.",
                AS_TIME(analysis->end - later_half), AS_SIZE(least), AS_SIZE(most));
    finding_say(&finding->inferred, "A little more will end in an OutOfMemoryError.");
    finding_advise(finding, ADVICE_HEAP_TOO_SMALL);
    return true;
}
