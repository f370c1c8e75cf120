#include "analysis/findings.h"

#include "analysis/findings/detector.h"
#include "analysis/trend.h"
#include "base/memory.h"

#define CRITICAL_COST 0.25

static bool tells_pauses(const struct analysis *analysis)
{
    return analysis_knows(analysis, TRACK_PAUSED);
}

static bool tells_long_pauses(const struct analysis *analysis)
{
    return tells_pauses(analysis) && analysis->pauses.sums.at_most < LONG_WAIT;
}

static bool tells_pacing(const struct analysis *analysis)
{
    return analysis_knows(analysis, TRACK_PACED);
}

static bool tells_stalls(const struct analysis *analysis)
{
    return analysis_knows(analysis, TRACK_STALLED);
}

static bool tells_safepoints(const struct analysis *analysis)
{
    return !isnan(analysis->gauges[GAUGE_SYNC_TIME].last);
}

static bool tells_throttling(const struct analysis *analysis)
{
    return analysis_knows(analysis, TRACK_THROTTLED);
}

static bool tells_allocators(const struct analysis *analysis)
{
    return analysis->allocators.seconds > 0;
}

static bool tells_heap_trend(const struct analysis *analysis)
{
    return trend_of(&analysis->over_time, TRACK_FLOOR).testable && analysis->restarts == 0;
}

static bool tells_occupancy(const struct analysis *analysis)
{
    return !isnan(detector_occupancy(analysis));
}

static bool tells_native_trend(const struct analysis *analysis)
{
    return trend_of(&analysis->over_time, TRACK_NATIVE).testable ||
           trend_of(&analysis->over_time, TRACK_OFF_HEAP).testable;
}

static bool tells_startup(const struct analysis *analysis)
{
    return analysis->startup.known;
}

static const struct {
    const char *id;
    const char *view;
    detector *detect;
    bool (*can_be_told)(const struct analysis *analysis);
    const char *explained_by; /* an earlier row, whose warning would say the same and more */
} sorts[] = {
    {"long-pause", "gc", detect_long_pause, tells_long_pauses, NULL},
    {"full-gc", "gc", detect_full_gc, tells_pauses, NULL},
    {"pacing", "pacing", detect_pacing, tells_pacing, NULL},
    {"allocation-stall", "pacing", detect_allocation_stall, tells_stalls, NULL},
    {"slow-safepoint", "gc", detect_slow_safepoint, tells_safepoints, NULL},
    {"cpu-throttled", "threads", detect_cpu_throttled, tells_throttling, NULL},
    {"hot-allocator", "threads", detect_hot_allocator, tells_allocators, NULL},
    {"gc-overhead", "gc", detect_gc_overhead, tells_pauses, "hot-allocator"},
    {"heap-leak", "gc", detect_heap_leak, tells_heap_trend, NULL},
    {"heap-full", "gc", detect_heap_full, tells_occupancy, "heap-leak"},
    {"native-growth", "native", detect_native_growth, tells_native_trend, NULL},
    {"slow-start", "runtime", detect_slow_start, tells_startup, NULL},
};

_Static_assert(COUNT_OF(sorts) <= FINDINGS_MAX, "each sort needs a place");

const char *finding_id_at(size_t index)
{
    return index < COUNT_OF(sorts) ? sorts[index].id : NULL;
}

bool finding_can_be_told(size_t index, const struct analysis *analysis)
{
    return sorts[index].can_be_told(analysis);
}

const char *finding_severity_name(enum finding_severity severity)
{
    static const char *const names[] = {"note", "warning", "critical"};
    return names[severity];
}

const struct finding *findings_find(const struct findings *findings, const char *id)
{
    for (size_t i = 0; i < findings->count && id != NULL; i++) {
        if (text_equals(findings->items[i].id, id)) {
            return &findings->items[i];
        }
    }
    return NULL;
}

static bool outranks(const struct finding *a, const struct finding *b)
{
    return a->severity != b->severity ? a->severity > b->severity : a->cost > b->cost;
}

static void rank(struct findings *findings, const struct finding *finding)
{
    size_t index = findings->count++;
    for (; index > 0 && outranks(finding, &findings->items[index - 1]); index--) {
        findings->items[index] = findings->items[index - 1];
    }
    findings->items[index] = *finding;
}

void findings_draw(struct findings *findings, const struct analysis *analysis)
{
    findings->count = 0;
    for (size_t i = 0; i < COUNT_OF(sorts); i++) {
        const struct finding *explanation = findings_find(findings, sorts[i].explained_by);
        if (explanation != NULL && explanation->severity != FINDING_NOTE) {
            continue;
        }
        struct finding finding = {.id = sorts[i].id, .view = sorts[i].view};
        if (sorts[i].detect(analysis, &finding)) {
            if (finding.severity == FINDING_WARNING && finding.cost >= CRITICAL_COST) {
                finding.severity = FINDING_CRITICAL;
            }
            rank(findings, &finding);
        }
    }
}
