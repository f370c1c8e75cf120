/* The troubles of a heap of regions: no room to copy to, huge objects, and marking with no rest. */
#include "analysis/findings/detector.h"

#define FAILURE_WARNING_SHARE 0.01
/* Of the pauses, and of them a second. */
#define HUMONGOUS_WARNING_SHARE 0.2
#define HUMONGOUS_WARNING_RATE 0.2
#define MARKING_SHARE 0.5

enum { LEAST_FAILURES = 2, LEAST_HUMONGOUS = 5, LEAST_MARKINGS = 5, LEAST_REGIONS = 16 };

static void tell_promotion(struct finding *finding, const struct analysis *analysis)
{
    const double promoted = analysis_read(analysis, TRACK_PROMOTED);
    if (promoted >= MIB) {
        finding_figure(finding, "promotion_rate", round(promoted));
        finding_say(&finding->measured,
                    "About %s lived long enough to be moved to the old generation.",
                    AS_RATE(promoted));
    }
}

bool detect_evacuation_failure(const struct analysis *analysis, struct finding *finding)
{
    const struct wait_stats *failures = &analysis->waits[WAIT_EVACUATION_FAILURE];
    if (failures->count == 0) {
        return false;
    }
    finding_from_waits(finding, analysis, failures);
    finding_warn_if(finding, failures->count >= LEAST_FAILURES ||
                                 failures->longest >= WARNING_WAIT ||
                                 finding->cost >= FAILURE_WARNING_SHARE);
    finding_blame_allocation(finding, analysis, NULL);
    finding_title(finding,
                  "%s of %s pauses had an evacuation failure: no room to copy survivors to",
                  AS_COUNT(failures->count), AS_COUNT(analysis->pauses.count));
    finding_tell_longest(finding, failures);
    tell_promotion(finding, analysis);
    finding_tell_pressure(finding, analysis);
    finding_say(&finding->inferred,
                "The old generation fills faster than marking frees it, or more "
                "survives a young collection than there is room for.");
    finding_advise_larger_heap(finding, analysis);
    finding_advise(finding, analysis, ADVICE_EVACUATION_FAILURE);
    return true;
}

/* Their sizes are known only to a region, so twice that is sure to be enough. */
static void advise_on_size(struct finding *finding, const struct analysis *analysis, double size)
{
    const double region = analysis->gauges[GAUGE_REGION_SIZE].last;
    const double wanted = exp2(ceil(log2(2 * size)));
    const double needed = wanted < 2 * size + KIB && size > region ? 2 * wanted : wanted;
    finding_say(&finding->advice, "Allocate them in smaller pieces, or reuse them.");
    if (isnan(needed)) {
        finding_advise(finding, analysis, ADVICE_REGION_UNKNOWN);
    } else if (needed <= advice_largest_region(analysis)) {
        finding_figure(finding, "advised_region_size", needed);
        finding_advise_size(finding, analysis, ADVICE_REGION_SIZE, needed);
        if (analysis->gauges[GAUGE_HEAP_MAX].last < LEAST_REGIONS * needed) {
            finding_advise_size(finding, analysis, ADVICE_RAISE_THE_HEAP, LEAST_REGIONS * needed);
        }
    } else {
        finding_advise_larger_heap(finding, analysis);
    }
}

bool detect_humongous(const struct analysis *analysis, struct finding *finding)
{
    const struct wait_stats *pauses = &analysis->waits[WAIT_HUMONGOUS];
    if (pauses->count < LEAST_HUMONGOUS) {
        return false;
    }
    const double region = analysis->gauges[GAUGE_REGION_SIZE].last;
    const double size = analysis->humongous_bytes / analysis->humongous_objects;
    const double span = analysis->end - analysis->earliest;
    finding_from_waits(finding, analysis, pauses);
    finding_warn_if(finding, pauses->count >= HUMONGOUS_WARNING_SHARE * analysis->pauses.count &&
                                 pauses->count >= HUMONGOUS_WARNING_RATE * span);
    finding_blame_allocation(finding, analysis, pauses);
    finding_figure(finding, "region_size", region);
    finding_figure(finding, "object_size", round(size));
    finding_title(finding, "Humongous objects set off %s of %s pauses%s%s", AS_COUNT(pauses->count),
                  AS_COUNT(analysis->pauses.count), finding->culprit[0] != '\0' ? ": " : "",
                  finding->culprit);
    if (!isnan(size + region)) {
        finding_say(
            &finding->measured,
            "Each takes about %s. A region is %s, and from half of that an object is humongous.",
            AS_SIZE(size), AS_SIZE(region));
    } else if (!isnan(region)) {
        finding_say(&finding->measured, "A region is %s, so each is %s or more.", AS_SIZE(region),
                    AS_SIZE(region / 2));
    } else {
        finding_say(&finding->measured, "Each is half a region or more; the data lacks that size.");
    }
    finding_tell_longest(finding, pauses);
    finding_say(&finding->inferred, "Each takes whole regions of the old generation, which starts "
                                    "markings and leaves gaps.");
    advise_on_size(finding, analysis, size);
    return true;
}

bool detect_constant_marking(const struct analysis *analysis, struct finding *finding)
{
    const struct wait_stats *cycles = &analysis->waits[WAIT_CYCLE];
    const double share = analysis_share(analysis, cycles, cycles->total);
    if (analysis_collector(analysis)->is_concurrent || cycles->count < LEAST_MARKINGS ||
        share < MARKING_SHARE) {
        return false;
    }
    finding_from_waits(finding, analysis, cycles);
    finding->severity = FINDING_WARNING;
    /* It takes CPU from the application, and no time. */
    finding->cost_inferred = true;
    finding->cost = FAILURE_WARNING_SHARE * share;
    finding_figure(finding, "share", share);
    finding_blame_allocation(finding, analysis, NULL);
    finding_title(finding, "The collector marks the old generation for %s of the time",
                  AS_SHARE(share));
    finding_say(&finding->measured, "%s markings ran for %s in all.", AS_COUNT(cycles->count),
                AS_TIME(cycles->total));
    tell_promotion(finding, analysis);
    finding_tell_pressure(finding, analysis);
    finding_say(&finding->inferred, "What stays alive is above the level that starts a marking.");
    finding_advise_larger_heap(finding, analysis);
    finding_advise(finding, analysis, ADVICE_MARKING);
    return true;
}
