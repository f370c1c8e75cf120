/* Stop-the-world collections: long ones, full ones, and too many short ones. */
#include "analysis/findings/detector.h"

#define FULL_GC_WARNING_SHARE 0.01
#define OVERHEAD_SHARE 0.1
#define CROWDED_HEAP 0.7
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
    const struct wait_stats *throttling = &analysis->waits[WAIT_THROTTLE];
    if (analysis_share(analysis, throttling, throttling->total) >= WARNING_SHARE) {
        finding_say(&finding->inferred, "The CPU limit probably stretched them.");
        finding_say(&finding->advice, "Deal with cpu-throttled first.");
    } else if ((pauses->worst.type.flags & EVENT_EVACUATION_FAILED) != 0) {
        finding_say(&finding->inferred, "The collector had no room to copy survivors to.");
        finding_advise(finding, ADVICE_EVACUATION_FAILURE);
    } else if (pauses->worst.type.phase == PHASE_UNKNOWN) {
        finding_say(&finding->inferred, "What the collector did in the longest is unknown.");
    } else if (pauses->worst.generation == GENERATION_YOUNG) {
        finding_say(&finding->inferred, "A young pause grows with what survives it: many objects "
                                        "were still alive, or the collector was short of CPU.");
        finding_advise(finding, ADVICE_LONG_YOUNG_PAUSE);
    } else {
        finding_say(&finding->inferred, "Such a pause grows with threads, references and classes "
                                        "to unload, and when the collector is short of CPU.");
    }
    finding_advise(finding, ADVICE_LOG_PHASES);
    return true;
}

static void explain_full_gc(const struct analysis *analysis, enum cause_class cause,
                            struct finding *finding)
{
    static const struct {
        enum cause_class cause;
        const char *inferred;
        enum advice advice;
    } causes[] = {
        {CAUSE_SYSTEM_GC, "Code in the process, or a tool, asked for them.", ADVICE_SYSTEM_GC},
        {CAUSE_HISTOGRAM, "A tool asked for a class histogram.", ADVICE_HISTOGRAM},
        {CAUSE_HEAP_DUMP, "A tool asked for a heap dump.", ADVICE_HEAP_DUMP},
        {CAUSE_COMMAND, "A tool asked for them, as 'jcmd PID GC.run' does.", ADVICE_COMMAND},
        {CAUSE_METADATA, "Metaspace had to grow.", ADVICE_METASPACE},
        {CAUSE_HUMONGOUS, "There was no free stretch for a huge object.", ADVICE_HUMONGOUS},
    };
    for (size_t i = 0; i < sizeof causes / sizeof causes[0]; i++) {
        if (cause == causes[i].cause) {
            finding_say(&finding->inferred, "%s", causes[i].inferred);
            finding_advise(finding, causes[i].advice);
            return;
        }
    }
    finding_tell_pressure(finding, analysis);
    if (detector_occupancy(analysis) >= CROWDED_HEAP) {
        finding_say(&finding->inferred, "The heap is too small for what the application keeps.");
        finding_advise(finding, ADVICE_HEAP_TOO_SMALL);
    } else {
        finding_say(&finding->inferred, "The heap filled before the collector had made room.");
        finding_advise(finding, ADVICE_HEAP_FILLED);
    }
}

bool detect_full_gc(const struct analysis *analysis, struct finding *finding)
{
    const struct wait_stats *full = &analysis->waits[WAIT_FULL_GC];
    if (full->count == 0) {
        return false;
    }
    const struct collector_traits *collector = analysis_collector(analysis);
    const char *cause = full->contributors.count > 0 ? full->contributors.items[0].name : "";
    finding_from_waits(finding, analysis, full);
    finding_warn_if(finding, !collector->full_is_routine || full->longest >= WARNING_WAIT ||
                                 finding->cost >= FULL_GC_WARNING_SHARE);
    finding_blame(finding, "causes", UNIT_SECONDS, &full->contributors);
    finding_title(finding, "%s full%s collection%s stopped the application for %s",
                  AS_COUNT(full->count), collector->degenerates ? " or degenerated" : "",
                  PLURAL(full->count), AS_TIME(full->total));
    finding_tell_longest(finding, full);
    explain_full_gc(analysis, cause_class_of(cause), finding);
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
    finding_advise(finding, ADVICE_YOUNG_TOO_SMALL);
    return true;
}
