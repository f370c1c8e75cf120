/* Resident memory that grows outside the heap. */
#include "analysis/findings/detector.h"
#include "analysis/trend.h"

/* A JVM that warms up gains tens of megabytes of code and compiler memory. */
#define LEAST_GROWTH (64 * MIB)
/* With no limit known, the harm is taken to come when RSS is this many times what it is. */
#define GROWTH_THAT_HURTS 4.0

static struct top_contributors growth_of(const struct breakdown *breakdown, const char *heap)
{
    struct top_contributors growth = {0};
    for (size_t i = 0; i < breakdown->last.count; i++) {
        const struct contributor *area = &breakdown->last.items[i];
        if (!text_equals(area->name, heap)) {
            top_contributors_add(&growth, area->name,
                                 area->amount -
                                     top_contributors_amount(&breakdown->first, area->name));
        }
    }
    return growth;
}

static const char *advice_for(const char *area)
{
    static const struct {
        const char *area;
        const char *advice;
    } table[] = {
        {"metaspace",
         "Look for class loaders that are never freed: 'jcmd PID VM.classloader_stats'."},
        {"stacks", "Look for threads that never end, in the threads view."},
        {"code", "Look for code that is generated again and again: 'jcmd PID Compiler.codecache'."},
        {"files", "Look for mapped files that are never closed, in /proc/PID/maps."},
    };
    for (size_t i = 0; i < sizeof table / sizeof table[0]; i++) {
        if (text_equals(area, table[i].area)) {
            return table[i].advice;
        }
    }
    return "Look for direct buffers, Inflaters and JNI memory that are never freed. Try "
           "MALLOC_ARENA_MAX=2 if the C library merely holds on to it.";
}

/*
 * Heap that was committed early becomes resident only as it is touched, which also raises RSS less
 * the committed heap. So at first only the heap in use is known to have been resident.
 */
static bool outgrows_untouched_heap(const struct analysis *analysis, const struct trend *trend)
{
    const struct followed *gauges = analysis->gauges;
    const double most_at_first = gauges[GAUGE_RSS].first - fmax(gauges[GAUGE_HEAP_USED].first, 0);
    return trend->last - most_at_first >= LEAST_GROWTH;
}

static void tell_areas(const struct analysis *analysis, struct finding *finding, bool is_startup)
{
    const struct top_contributors areas = growth_of(&analysis->resident, "heap");
    const struct top_contributors tracked = growth_of(&analysis->native, "Java Heap");
    finding_blame(finding, "areas", UNIT_BYTES, &areas);
    if (!is_startup) {
        finding_say(&finding->advice, "%s", advice_for(areas.count > 0 ? areas.items[0].name : ""));
    }
    if (tracked.count > 0) {
        finding_say(&finding->measured, "Native Memory Tracking saw %s of growth, %s of it in %s.",
                    AS_SIZE(tracked.total), AS_SIZE(tracked.items[0].amount),
                    tracked.items[0].name);
    } else if (analysis->native.last.count == 0) {
        finding_advise(finding, ADVICE_NATIVE_TRACKING);
    }
}

bool detect_native_growth(const struct analysis *analysis, struct finding *finding)
{
    struct trend trend = trend_of(&analysis->over_time, TRACK_NATIVE);
    const bool by_areas = trend.testable;
    trend = by_areas ? trend : trend_of(&analysis->over_time, TRACK_OFF_HEAP);
    if (!trend.goes_on || trend.last - trend.first < LEAST_GROWTH ||
        (!by_areas && !outgrows_untouched_heap(analysis, &trend))) {
        return false;
    }
    const double rss = analysis->gauges[GAUGE_RSS].last;
    const double limit = analysis->gauges[GAUGE_MEMORY_LIMIT].last;
    const double room = limit - analysis->gauges[GAUGE_MEMORY_CHARGED].last;
    const double until_limit = (room < 0 ? 0 : room) / trend.slope;
    finding->severity = FINDING_WARNING;
    finding->from = trend.from;
    finding->at = finding->to = trend.to;
    finding_foresee(finding, fmin(until_limit, (GROWTH_THAT_HURTS - 1) * rss / trend.slope));
    finding_figure(finding, "rate", round(trend.slope));
    finding_figure(finding, "growth", trend.last - trend.first);
    finding_figure(finding, "confidence", trend.confidence);
    finding_figure(finding, "time_until_full", round(until_limit));
    const bool is_startup = finding_excuse_startup(finding, analysis, until_limit);
    finding_title(finding, "Memory outside the heap grows %s%s", AS_RATE(trend.slope),
                  is_startup ? " during start-up" : "");
    finding_say(&finding->measured, "%s rose by %s in %s, and RSS is now %s.",
                by_areas ? "Resident memory outside the heap" : "RSS less the committed heap",
                AS_SIZE(trend.last - trend.first), AS_TIME(trend.to - trend.from), AS_SIZE(rss));
    finding_say(&finding->inferred, "%s", advice_text(ADVICE_OUTSIDE_THE_HEAP));
    if (!isnan(until_limit)) {
        const bool is_soft = analysis->gauges[GAUGE_MEMORY_HIGH].last == limit;
        finding_say(&finding->inferred,
                    "At this rate it reaches its cgroup's limit of %s, and is %s, within %s.",
                    AS_SIZE(limit), is_soft ? "slowed down" : "killed", AS_TIME(until_limit));
    }
    tell_areas(analysis, finding, is_startup);
    return true;
}
