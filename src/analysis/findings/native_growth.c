/* Resident memory that grows outside the heap. */
#include "analysis/findings/detector.h"
#include "analysis/trend.h"

/* A JVM that warms up gains tens of megabytes of code and compiler memory. */
#define LEAST_GROWTH (64 * MIB)
#define LEAST_CLASS_GROWTH (24 * MIB)
/* With no limit known, the harm is taken to come when RSS is this many times what it is. */
#define GROWTH_THAT_HURTS 4.0

static const char *remedy_for(const struct analysis *analysis, const char *area)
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
    return isnan(analysis->gauges[GAUGE_DIRECT].last)
               ? "Look for direct buffers, Deflaters, Inflaters and JNI memory that are never "
                 "freed."
               : "It is not direct buffers. Look for Deflaters and Inflaters without end(), and "
                 "for JNI "
                 "or Unsafe memory. Try MALLOC_ARENA_MAX=2 if the C library merely holds on to it.";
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
    const struct top_contributors areas = suspects_growth(&analysis->suspects.resident, "heap");
    const struct top_contributors tracked =
        suspects_growth(&analysis->suspects.native, "Java Heap");
    finding_blame(finding, "areas", UNIT_BYTES, &areas);
    if (areas.count > 0 && text_equals(areas.items[0].name, "metaspace")) {
        finding_blame_classes(finding, analysis);
    } else if (areas.count > 0) {
        finding_culprit(finding, "%s, which grew by %s", areas.items[0].name,
                        AS_SIZE(areas.items[0].amount));
    }
    if (!is_startup) {
        finding_say(&finding->advice, "%s",
                    remedy_for(analysis, areas.count > 0 ? areas.items[0].name : ""));
    }
    if (tracked.count > 0) {
        finding_say(&finding->measured, "Native Memory Tracking saw %s of growth, %s of it in %s.",
                    AS_SIZE(tracked.total), AS_SIZE(tracked.items[0].amount),
                    tracked.items[0].name);
    } else if (analysis->suspects.native.last.count == 0) {
        finding_advise(finding, analysis, ADVICE_NATIVE_TRACKING);
    }
}

static struct trend trend_since_startup(const struct analysis *analysis, enum track track)
{
    const struct trend later = trend_within(
        &analysis->over_time, track, fmax(detector_startup_end(analysis), -INFINITY), INFINITY);
    return later.testable ? later : trend_of(&analysis->over_time, track);
}

bool detect_native_growth(const struct analysis *analysis, struct finding *finding)
{
    struct trend trend = trend_since_startup(analysis, TRACK_NATIVE);
    const bool by_areas = trend.testable;
    trend = by_areas ? trend : trend_since_startup(analysis, TRACK_OFF_HEAP);
    const struct trend classes = trend_of(&analysis->over_time, TRACK_METASPACE);
    const bool leaks_classes =
        classes.is_steady && classes.last - classes.first >= LEAST_CLASS_GROWTH;
    trend = leaks_classes && !trend.goes_on ? classes : trend;
    if (!trend.goes_on || (trend.last - trend.first < LEAST_GROWTH && !leaks_classes) ||
        (!by_areas && !outgrows_untouched_heap(analysis, &trend))) {
        return false;
    }
    const double rss = analysis->gauges[GAUGE_RSS].last;
    const double limit = analysis->gauges[GAUGE_MEMORY_LIMIT].last;
    const double room = limit - analysis->gauges[GAUGE_MEMORY_CHARGED].last;
    const double until_limit = (room < 0 ? 0 : room) / trend.slope;
    finding->severity = FINDING_WARNING;
    finding_foresee(finding, fmin(until_limit, (GROWTH_THAT_HURTS - 1) * rss / trend.slope));
    finding_from_trend(finding, &trend, until_limit);
    /* Start-up loads classes in bursts, and a leak of them is steady. */
    const bool is_startup =
        !leaks_classes && finding_excuse_startup(finding, analysis, until_limit);
    finding_say(&finding->measured, "%s rose by %s in %s, and RSS is now %s.",
                by_areas ? "Resident memory outside the heap" : "RSS less the committed heap",
                AS_SIZE(trend.last - trend.first), AS_TIME(trend.to - trend.from), AS_SIZE(rss));
    finding_say(&finding->inferred, "%s", advice_for(analysis, ADVICE_OUTSIDE_THE_HEAP, NAN).text);
    if (!isnan(until_limit)) {
        const bool is_soft = analysis->gauges[GAUGE_MEMORY_HIGH].last == limit;
        finding_say(&finding->inferred,
                    "At this rate it reaches its cgroup's limit of %s, and is %s, within %s.",
                    AS_SIZE(limit), is_soft ? "slowed down" : "killed", AS_TIME(until_limit));
    }
    tell_areas(analysis, finding, is_startup);
    finding_title(finding, "Memory outside the heap has grown %s %s%s%s%s", AS_RATE(trend.slope),
                  is_startup ? "during start-up" : "since ",
                  is_startup ? "" : analysis_clock(analysis, trend.from, 0).text,
                  finding->culprit[0] != '\0' ? ": " : "", finding->culprit);
    return true;
}
