/* Stop-the-world collections: long ones, full ones, and too many short ones. */
#include "analysis/findings/detector.h"

#define FULL_GC_WARNING_SHARE 0.01
#define OVERHEAD_SHARE 0.1
#define STARTUP_SLACK 3.0
#define CROWDED_HEAP 0.7
#define EMPTY_HEAP 0.3
#define LEAST_OVERHEAD_PAUSES 10

bool detect_long_pause(const struct analysis *analysis, struct finding *finding)
{
    const struct wait_stats *pauses = &analysis->waits[WAIT_LONG_PAUSE];
    if (pauses->count == 0) {
        return false;
    }
    finding_from_waits(finding, analysis, pauses);
    finding_warn_if(finding, pauses->longest >= WARNING_WAIT ||
                                 (finding->cost >= WARNING_SHARE && pauses->count > 2));
    finding_blame(finding, "pauses", UNIT_SECONDS, &pauses->contributors);
    if (pauses->summed) {
        finding_title(finding, "Long GC pauses, the longest of %s or more",
                      AS_TIME(pauses->longest));
    } else {
        finding_title(finding, "%s long GC pause%s, %s %s", AS_COUNT(pauses->count),
                      PLURAL(pauses->count), pauses->count == 1 ? "of" : "up to",
                      AS_TIME(pauses->longest));
    }
    finding_say(&finding->measured, "%s of %s pauses took %s or more%s, %s in all.",
                AS_COUNT(pauses->count), AS_COUNT(analysis->pauses.count), AS_TIME(LONG_WAIT),
                pauses->summed ? " on average" : "", AS_TIME(pauses->total));
    finding_tell_longest(finding, pauses);
    finding_culprit(finding, "the pause %s", pauses->worst.name);
    const struct wait_stats *throttling = &analysis->waits[WAIT_THROTTLE];
    if (analysis_share(analysis, throttling, throttling->total) >= WARNING_SHARE) {
        finding_say(&finding->inferred, "The CPU limit probably stretched them.");
        finding_say(&finding->advice, "Deal with cpu-throttled first.");
    } else if ((pauses->worst.type.flags & EVENT_EVACUATION_FAILED) != 0) {
        finding_say(&finding->inferred, "The collector had no room to copy survivors to.");
        finding_advise_larger_heap(finding, analysis);
    } else if (pauses->worst.type.phase == PHASE_UNKNOWN) {
        finding_say(&finding->inferred, "What the collector did in the longest is unknown.");
    } else if (pauses->worst.generation == GENERATION_YOUNG &&
               !analysis_collector(analysis)->is_concurrent) {
        finding_blame_allocation(finding, analysis, NULL);
        finding_say(&finding->inferred, "A young pause grows with what survives it: many objects "
                                        "were still alive, or the collector was short of CPU.");
        finding_advise(finding, analysis, ADVICE_LONG_YOUNG_PAUSE);
    } else {
        finding_say(&finding->inferred, "Such a pause grows with threads, references and classes "
                                        "to unload, and when the collector is short of CPU.");
    }
    finding_advise(finding, analysis, ADVICE_LOG_PHASES);
    return true;
}

/* These collectors let the heap grow to its maximum before they collect it in full. */
static bool is_for_one_object(const struct analysis *analysis, const struct event *full)
{
    const struct collector_traits *collector = analysis_collector(analysis);
    return (collector->evacuates_regions || collector->is_concurrent) &&
           (cause_is_allocation(full->type.cause) || full->type.cause == CAUSE_HUMONGOUS) &&
           full->heap_before < EMPTY_HEAP * analysis->gauges[GAUGE_HEAP_MAX].last;
}

static void explain_full_gc(const struct analysis *analysis, const struct wait_stats *full,
                            struct finding *finding)
{
    static const struct {
        enum cause_class cause;
        const char *culprit;
        const char *remedy;
    } requests[] = {
        {CAUSE_SYSTEM_GC, "a call to System.gc()", "Remove that call."},
        {CAUSE_HISTOGRAM, "a class histogram", NULL},
        {CAUSE_HEAP_DUMP, "a heap dump", "Take dumps while out of service."},
        {CAUSE_COMMAND, "a diagnostic command, such as 'jcmd PID GC.run'",
         "Find the job that runs it."},
    };
    const enum cause_class cause = detector_full_gc_cause(analysis);
    const struct wait_stats *asked =
        cause == CAUSE_SYSTEM_GC ? &analysis->waits[WAIT_SYSTEM_GC] : full;
    for (size_t i = 0; i < sizeof requests / sizeof requests[0]; i++) {
        if (cause != requests[i].cause) {
            continue;
        }
        const bool is_placed = asked->stack != NO_STACK;
        finding->stack = asked->stack;
        finding_culprit(finding, "%s%s%s%s%s", requests[i].culprit, is_placed ? " at " : "",
                        stack_site(asked->stack), is_placed ? ", in " : "",
                        is_placed ? asked->thread : "");
        finding_say(&finding->inferred, "Code in the process, or a tool, asked for them.");
        if (requests[i].remedy != NULL) {
            finding_say(&finding->advice, "%s", requests[i].remedy);
        }
        if (cause != CAUSE_COMMAND) {
            finding_advise(finding, analysis,
                           cause == CAUSE_SYSTEM_GC ? ADVICE_SYSTEM_GC : ADVICE_HISTOGRAM);
        }
        return;
    }
    if (cause == CAUSE_METADATA) {
        finding_culprit(finding, "more room in metaspace");
        finding_say(&finding->inferred, "Metaspace had to grow.");
        finding_advise(finding, analysis, ADVICE_METASPACE);
        return;
    }
    if (is_for_one_object(analysis, &full->worst)) {
        finding->stack = full->stack;
        finding_culprit(finding, "one huge allocation%s%s", full->stack != NO_STACK ? " at " : "",
                        stack_site(full->stack));
        finding_say(&finding->inferred,
                    "Most of the heap of %s was free, so a single object "
                    "was too large for it.",
                    AS_SIZE(analysis->gauges[GAUGE_HEAP_MAX].last));
        finding_say(
            &finding->advice,
            "Look for an OutOfMemoryError in the program's output: its stack names the array.");
        return;
    }
    finding_blame_allocation(finding, analysis, cause == CAUSE_HUMONGOUS ? full : NULL);
    finding_tell_pressure(finding, analysis);
    if (finding->severity == FINDING_NOTE && !(detector_occupancy(analysis) >= CROWDED_HEAP)) {
        finding_say(&finding->inferred,
                    "This is how the collector frees old objects, and it costs little so far.");
        return;
    }
    finding_say(&finding->inferred, "%s",
                cause == CAUSE_HUMONGOUS ? "There was no free stretch for a huge object."
                : detector_occupancy(analysis) >= CROWDED_HEAP
                    ? "The heap is too small for what the application keeps."
                    : "The heap filled before the collector had made room.");
    finding_advise_larger_heap(finding, analysis);
    finding_advise(finding, analysis, ADVICE_HEAP_FILLED);
}

bool detect_full_gc(const struct analysis *analysis, struct finding *finding)
{
    const struct wait_stats *full = &analysis->waits[WAIT_FULL_GC];
    if (full->count == 0) {
        return false;
    }
    const struct collector_traits *collector = analysis_collector(analysis);
    /* Loading an application's classes takes a few of them. */
    const bool is_startup = detector_full_gc_cause(analysis) == CAUSE_METADATA &&
                            full->last <= detector_startup_end(analysis) + STARTUP_SLACK &&
                            analysis->last_ditches == 0;
    finding_from_waits(finding, analysis, full);
    finding_warn_if(finding, full->longest >= WARNING_WAIT ||
                                 (!is_startup && (!collector->full_is_routine ||
                                                  finding->cost >= FULL_GC_WARNING_SHARE)));
    finding_blame(finding, "causes", UNIT_SECONDS, &full->contributors);
    finding_tell_longest(finding, full);
    explain_full_gc(analysis, full, finding);
    const bool is_asked_for =
        !detector_full_gcs_lack_room(analysis) || is_for_one_object(analysis, &full->worst);
    finding_title(finding, "%s full%s collection%s stopped the application for %s%s%s",
                  AS_COUNT(full->count), collector->degenerates ? " or degenerated" : "",
                  PLURAL(full->count), AS_TIME(full->total), is_asked_for ? ", for " : "",
                  is_asked_for ? finding->culprit : "");
    return true;
}

bool detect_gc_overhead(const struct analysis *analysis, struct finding *finding)
{
    const struct wait_stats *pauses = &analysis->waits[WAIT_SHORT_PAUSE];
    if (pauses->count < LEAST_OVERHEAD_PAUSES ||
        analysis_share(analysis, pauses, pauses->total) < OVERHEAD_SHARE) {
        return false;
    }
    finding_from_waits(finding, analysis, pauses);
    finding->at = pauses->burst_at;
    finding->severity = FINDING_WARNING;
    finding_blame(finding, "pauses", UNIT_SECONDS, &pauses->contributors);
    finding_title(finding, "Short GC pauses add up to %s of the time", AS_SHARE(finding->cost));
    finding_say(&finding->measured, "%s pauses under %s%s took %s in all.", AS_COUNT(pauses->count),
                AS_TIME(LONG_WAIT), pauses->summed ? " on average" : "", AS_TIME(pauses->total));
    finding_tell_pressure(finding, analysis);
    finding_say(&finding->inferred, "The young generation is small for this rate of allocation.");
    finding_blame_allocation(finding, analysis, NULL);
    finding_advise_larger_heap(finding, analysis);
    finding_advise(finding, analysis, ADVICE_YOUNG_TOO_SMALL);
    return true;
}
