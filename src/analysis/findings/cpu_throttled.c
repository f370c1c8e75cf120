#include "analysis/findings/detector.h"

#define LEAST_SHARE 0.01
#define WARNING_BURST 0.5 /* of one second */

bool detect_cpu_throttled(const struct analysis *analysis, struct finding *finding)
{
    const struct wait_stats *throttling = &analysis->waits[WAIT_THROTTLE];
    finding_from_waits(finding, analysis, throttling);
    if (finding->cost < LEAST_SHARE && throttling->burst < WARNING_WAIT) {
        return false;
    }
    finding->at = throttling->burst_at;
    finding_warn_if(finding, finding->cost >= WARNING_SHARE || throttling->burst >= WARNING_BURST);
    finding_culprit(finding, "the CPU limit of its cgroup");
    finding_title(finding, "The cgroup's CPU limit held the process back for %s",
                  AS_TIME(throttling->total));
    finding_say(&finding->measured, "It was throttled %s time%s, for about %s in all.",
                AS_COUNT(throttling->count), PLURAL(throttling->count), AS_TIME(throttling->total));
    const double cpu = analysis_read(analysis, TRACK_CPU);
    if (cpu > 0) {
        finding_say(&finding->measured, "It used %.2f cores on average.", cpu);
    }
    const double collector = analysis_read(analysis, TRACK_GC_CPU) / cpu;
    if (collector > 0 && collector <= 1) {
        finding_say(&finding->measured, "The collector's threads used %s of that.",
                    AS_SHARE(collector));
    }
    finding_say(&finding->inferred, "Its cgroup, or one above it, uses up its quota early in each "
                                    "period, and every thread then waits, the collector's too.");
    finding_say(&finding->advice, "Raise or remove the CPU limit.");
    finding_advise(finding, analysis, ADVICE_CPU_COUNT);
    return true;
}
