#include "analysis/findings.h"

#include "analysis/findings/detector.h"
#include "analysis/folding.h"
#include "analysis/trend.h"
#include "base/memory.h"

#include <stdlib.h>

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
    return trend_of(&analysis->over_time, TRACK_FLOOR).testable;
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

static bool tells_causes(const struct analysis *analysis)
{
    return tells_pauses(analysis) && analysis->pauses.sums.count == 0;
}

static bool tells_direct_memory(const struct analysis *analysis)
{
    return !isnan(analysis->gauges[GAUGE_DIRECT_MAX].last);
}

static bool tells_memory(const struct analysis *analysis)
{
    return !isnan(analysis->gauges[GAUGE_RSS].last);
}

static bool tells_thread_trend(const struct analysis *analysis)
{
    return trend_of(&analysis->over_time, TRACK_THREADS).testable;
}

static bool tells_locks(const struct analysis *analysis)
{
    return !isnan(analysis->gauges[GAUGE_LOCK_TIME].last);
}

static const struct {
    const char *id;
    const char *view;
    detector *detect;
    bool (*can_be_told)(const struct analysis *analysis);
} sorts[] = {
    {"long-pause", "gc", detect_long_pause, tells_long_pauses},
    {"full-gc", "gc", detect_full_gc, tells_pauses},
    {"pacing", "pacing", detect_pacing, tells_pacing},
    {"allocation-stall", "pacing", detect_allocation_stall, tells_stalls},
    {"slow-safepoint", "gc", detect_slow_safepoint, tells_safepoints},
    {"cpu-throttled", "threads", detect_cpu_throttled, tells_throttling},
    {"hot-allocator", "threads", detect_hot_allocator, tells_allocators},
    {"gc-overhead", "gc", detect_gc_overhead, tells_pauses},
    {"heap-leak", "heap", detect_heap_leak, tells_heap_trend},
    {"heap-full", "heap", detect_heap_full, tells_occupancy},
    {"native-growth", "native", detect_native_growth, tells_native_trend},
    {"evacuation-failure", "gc", detect_evacuation_failure, tells_causes},
    {"humongous", "regions", detect_humongous, tells_causes},
    {"constant-marking", "gc", detect_constant_marking, tells_pauses},
    {"metaspace-full", "runtime", detect_metaspace_full, tells_causes},
    {"direct-memory-full", "native", detect_direct_memory_full, tells_direct_memory},
    {"memory-limit", "native", detect_memory_limit, tells_memory},
    {"thread-leak", "threads", detect_thread_leak, tells_thread_trend},
    {"lock-contention", "pacing", detect_lock_contention, tells_locks},
    {"deadlock", "threads", detect_deadlock, tells_locks},
    {"crash", "overview", detect_crash, tells_memory},
    {"slow-start", "runtime", detect_slow_start, tells_startup},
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
    for (size_t i = 0; i < findings->total && id != NULL; i++) {
        if (text_equals(findings->items[i].id, id)) {
            return &findings->items[i];
        }
    }
    return NULL;
}

static int compare_ranks(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    if ((a->cause != NULL) != (b->cause != NULL) || a->severity != b->severity) {
        return (a->cause != NULL) != (b->cause != NULL) ? (a->cause != NULL ? 1 : -1)
                                                        : (int)b->severity - (int)a->severity;
    }
    return a->rank > b->rank ? -1 : a->rank < b->rank ? 1 : strcmp(a->id, b->id);
}

static void put_in_order(struct findings *findings)
{
    qsort(findings->items, findings->total, sizeof *findings->items, compare_ranks);
    findings->count = 0;
    while (findings->count < findings->total && findings->items[findings->count].cause == NULL) {
        findings->count++;
    }
}

bool findings_rank_below(const struct findings *findings, const struct findings *others)
{
    return others->total > 0 &&
           (findings->total == 0 || compare_ranks(findings->items, others->items) > 0);
}

/* Causes come first, so a symptom finds its own in place. */
void findings_merge(struct findings *findings, const struct findings *lesser)
{
    for (const struct finding *other = lesser->items; other < lesser->items + lesser->total;
         other++) {
        const struct finding *held = findings_find(findings, other->id);
        if (held != NULL && (held->severity != FINDING_NOTE || other->severity == FINDING_NOTE)) {
            continue;
        }
        const struct finding *cause = findings_find(findings, other->cause);
        struct finding *place =
            &findings->items[held != NULL ? (size_t)(held - findings->items) : findings->total++];
        *place = *other;
        place->cause = cause != NULL && cause->cause != NULL ? cause->cause : other->cause;
    }
    put_in_order(findings);
}

void findings_draw(struct findings *findings, const struct analysis *analysis)
{
    findings->count = findings->total = 0;
    for (size_t i = 0; i < COUNT_OF(sorts); i++) {
        struct finding *finding = &findings->items[findings->total];
        *finding = (struct finding){.id = sorts[i].id, .view = sorts[i].view};
        if (!sorts[i].detect(analysis, finding)) {
            continue;
        }
        if (finding->severity == FINDING_WARNING && finding->cost >= CRITICAL_COST) {
            finding->severity = FINDING_CRITICAL;
        }
        if (analysis->is_timeless) {
            finding->from = finding->to = finding->at = NAN;
            finding->cost_inferred = true;
            finding->cost =
                fmin(fmax(finding_number(finding, "total") / analysis->pauses.total, 0), 1);
        }
        finding->rank = finding->cost;
        findings->total++;
    }
    folding_link(findings, analysis);
    put_in_order(findings);
}
