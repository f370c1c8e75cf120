/* Stop-the-world collections: long ones, full ones, and too many short ones. */
#include "analysis/findings/detector.h"

#define FULL_GC_WARNING_SHARE 0.01
#define OVERHEAD_SHARE 0.1
#define CROWDED_HEAP 0.7
#define LEAST_OVERHEAD_PAUSES 10

bool detect_long_pause(const struct analysis *analysis, struct finding *finding)
{
    const struct incidents *pauses = &analysis->waits[WAIT_LONG_PAUSE];
    if (pauses->count == 0) {
        return false;
    }
    finding_from_waits(finding, analysis, pauses);
    finding_warn_if(finding, pauses->longest >= WARNING_WAIT ||
                                 (finding->cost >= WARNING_SHARE && pauses->count > 2));
    finding_blame(finding, "pauses", UNIT_SECONDS, &pauses->culprits);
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
    const struct incidents *throttling = &analysis->waits[WAIT_THROTTLE];
    if (analysis_share(analysis, throttling, throttling->total) >= WARNING_SHARE) {
        finding_say(&finding->inferred, "The CPU limit probably stretched them.");
        finding_say(&finding->advice, "Deal with cpu-throttled first.");
    } else if ((pauses->worst.type.flags & EVENT_EVACUATION_FAILED) != 0) {
        finding_say(&finding->inferred, "The collector had no room to copy survivors to.");
        finding_say(&finding->advice, "Raise -Xmx, or -XX:G1ReservePercent.");
    } else if (pauses->worst.type.phase == PHASE_UNKNOWN) {
        finding_say(&finding->inferred, "What the collector did in the longest is unknown.");
    } else if (pauses->worst.generation == GENERATION_YOUNG) {
        finding_say(&finding->inferred, "A young pause grows with what survives it: many objects "
                                        "were still alive, or the collector was short of CPU.");
        finding_say(&finding->advice, "Lower -XX:MaxGCPauseMillis or -Xmn, hold less data across "
                                      "collections, or move to ZGC or Shenandoah.");
    } else {
        finding_say(&finding->inferred, "Such a pause grows with threads, references and classes "
                                        "to unload, and when the collector is short of CPU.");
    }
    finding_say(&finding->advice, "Log with -Xlog:gc*,gc+phases=debug to see which step is slow, "
                                  "and check the host for swapping and busy CPUs.");
    return true;
}

static void explain_full_gc(const struct analysis *analysis, enum cause_class cause,
                            struct finding *finding)
{
    static const struct {
        enum cause_class cause;
        const char *inferred;
        const char *advice;
    } causes[] = {
        {CAUSE_SYSTEM_GC, "Code in the process, or a tool, asked for them.",
         "Find the call to System.gc(), or set -XX:+ExplicitGCInvokesConcurrent."},
        {CAUSE_HISTOGRAM, "A tool asked for a class histogram.",
         "Use 'jcmd PID GC.class_histogram -all', which does not collect."},
        {CAUSE_HEAP_DUMP, "A tool asked for a heap dump.", "Take dumps while out of service."},
        {CAUSE_COMMAND, "A tool asked for them, as 'jcmd PID GC.run' does.",
         "Find the job that runs it."},
        {CAUSE_METADATA, "Metaspace had to grow.", "Set -XX:MetaspaceSize above what it grows to."},
        {CAUSE_HUMONGOUS, "There was no free stretch for a huge object.",
         "Allocate smaller arrays, or raise -XX:G1HeapRegionSize or -Xmx."},
    };
    for (size_t i = 0; i < sizeof causes / sizeof causes[0]; i++) {
        if (cause == causes[i].cause) {
            finding_say(&finding->inferred, "%s", causes[i].inferred);
            finding_say(&finding->advice, "%s", causes[i].advice);
            return;
        }
    }
    finding_tell_pressure(finding, analysis);
    if (heap_occupancy(analysis) >= CROWDED_HEAP) {
        finding_say(&finding->inferred, "The heap is too small for what the application keeps.");
        finding_say(&finding->advice, "Raise -Xmx, or keep less.");
    } else {
        finding_say(&finding->inferred, "The heap filled before the collector had made room.");
        finding_say(&finding->advice, "Raise -Xms and -Xmx, allocate less, or give a concurrent "
                                      "collector more threads (-XX:ConcGCThreads).");
    }
}

bool detect_full_gc(const struct analysis *analysis, struct finding *finding)
{
    const struct incidents *full = &analysis->waits[WAIT_FULL_GC];
    if (full->count == 0) {
        return false;
    }
    /* These two have no other way to collect their old objects. */
    const char *collector = analysis_identity(analysis, IDENTITY_COLLECTOR);
    const bool is_routine = text_equals(collector, "Serial") || text_equals(collector, "Parallel");
    const char *cause = full->culprits.count > 0 ? full->culprits.items[0].name : "";
    finding_from_waits(finding, analysis, full);
    finding_warn_if(finding, !is_routine || full->longest >= WARNING_WAIT ||
                                 finding->cost >= FULL_GC_WARNING_SHARE);
    finding_blame(finding, "causes", UNIT_SECONDS, &full->culprits);
    finding_title(finding, "%s full%s collection%s stopped the application for %s",
                  AS_COUNT(full->count),
                  text_equals(collector, "Shenandoah") ? " or degenerated" : "",
                  PLURAL(full->count), AS_TIME(full->total));
    finding_tell_longest(finding, full);
    explain_full_gc(analysis, cause_class_of(cause), finding);
    return true;
}

bool detect_gc_overhead(const struct analysis *analysis, struct finding *finding)
{
    const struct incidents *pauses = &analysis->waits[WAIT_SHORT_PAUSE];
    if (pauses->count < LEAST_OVERHEAD_PAUSES ||
        analysis_share(analysis, pauses, pauses->total) < OVERHEAD_SHARE) {
        return false;
    }
    finding_from_waits(finding, analysis, pauses);
    finding->at = pauses->burst_at;
    finding->severity = FINDING_WARNING;
    finding_blame(finding, "pauses", UNIT_SECONDS, &pauses->culprits);
    finding_title(finding, "Short GC pauses add up to %s of the time", AS_SHARE(finding->cost));
    finding_say(&finding->measured, "%s pauses under %s%s took %s in all.", AS_COUNT(pauses->count),
                AS_TIME(LONG_WAIT), pauses->summed ? " on average" : "", AS_TIME(pauses->total));
    finding_tell_pressure(finding, analysis);
    finding_say(&finding->inferred, "The young generation is small for this rate of allocation.");
    finding_say(&finding->advice, "Raise -Xms and -Xmx, or -Xmn, or allocate less.");
    return true;
}
