/* Threads that wait for memory while the others run: pacing and allocation stalls. */
#include "analysis/findings/detector.h"

#define LEAST_PACING_SHARE 0.005
#define WARNING_BURST 0.5 /* of one second */
#define STALL_WARNING_SHARE 0.01

/*
 * The cost is that of the thread that lost most: many threads that each lose a little add up to a
 * large sum, and still to little harm. Returns that thread's part of the sum.
 */
static double describe(const struct analysis *analysis, const struct wait_stats *waits,
                       struct finding *finding)
{
    const struct top_contributors *threads = &waits->contributors;
    const double part = threads->count > 0 ? threads->items[0].amount / threads->total : 1;
    finding_from_waits(finding, analysis, waits);
    finding->cost = analysis_share(analysis, waits, waits->total * part);
    finding_blame(finding, "threads", UNIT_SECONDS, threads);
    finding_say(&finding->measured, "Threads waited %s in all, and %s in the worst second%s.",
                AS_TIME(waits->total), AS_TIME(fmin(waits->burst, waits->total)),
                waits->polled ? " (by polling)" : "");
    finding_tell_pressure(finding, analysis);
    finding_say(&finding->inferred, "The application allocates faster than the concurrent "
                                    "collector frees. No pause figure shows these waits.");
    finding_blame_allocation(finding, analysis, waits);
    finding_advise_larger_heap(finding, analysis);
    finding_advise(finding, analysis, ADVICE_COLLECTOR_TOO_SLOW);
    return part;
}

static const char *worst_thread(const struct wait_stats *waits)
{
    return waits->contributors.count > 0 ? waits->contributors.items[0].name : "threads";
}

bool detect_pacing(const struct analysis *analysis, struct finding *finding)
{
    const struct wait_stats *pacing = &analysis->waits[WAIT_PACING];
    if (pacing->count == 0) {
        return false;
    }
    const double burst = pacing->burst * describe(analysis, pacing, finding);
    finding->at = pacing->burst_at;
    const struct wait_stats *full = &analysis->waits[WAIT_FULL_GC];
    if (full->count > 0) {
        finding_say(&finding->inferred,
                    "A wait that a pause cuts into includes it, so up to %s a thread is also "
                    "counted under full-gc.",
                    AS_TIME(full->total));
    }
    finding_warn_if(finding, finding->cost >= WARNING_SHARE || burst >= WARNING_BURST);
    finding_title(finding, "The pacer held back %s for %s of the time%s%s", worst_thread(pacing),
                  AS_SHARE(finding->cost), pacing->stack != NO_STACK ? ", mostly at " : "",
                  stack_site(pacing->stack));
    finding_advise(finding, analysis, ADVICE_PACING);
    return finding->cost >= LEAST_PACING_SHARE || burst >= LONG_WAIT;
}

static bool detect_unmeasured_stall(const struct analysis *analysis, struct finding *finding)
{
    const struct wait_stats *cycles = &analysis->waits[WAIT_STALL_CYCLE];
    if (cycles->count == 0 || analysis_knows(analysis, TRACK_STALLED)) {
        return false;
    }
    finding->severity = FINDING_WARNING;
    finding->from = cycles->first;
    finding->to = cycles->last;
    finding->at = event_end(&cycles->worst);
    finding->cost_inferred = true;
    finding->cost = analysis_share(analysis, cycles, cycles->total);
    finding_figure(finding, "cycles", cycles->count);
    finding_title(finding, "%s collection%s began because threads had run out of memory",
                  AS_COUNT(cycles->count), PLURAL(cycles->count));
    finding_say(&finding->measured, "Collections with the cause 'Allocation Stall' ran for %s.",
                AS_TIME(cycles->total));
    finding_tell_pressure(finding, analysis);
    finding_say(&finding->inferred, "Threads probably waited for much of that time.");
    finding_blame_allocation(finding, analysis, NULL);
    finding_advise_larger_heap(finding, analysis);
    finding_advise(finding, analysis, ADVICE_COLLECTOR_TOO_SLOW);
    finding_advise(finding, analysis, ADVICE_LOG_STALLS);
    return true;
}

bool detect_allocation_stall(const struct analysis *analysis, struct finding *finding)
{
    const struct wait_stats *stalls = &analysis->waits[WAIT_STALL];
    if (stalls->count == 0) {
        return detect_unmeasured_stall(analysis, finding);
    }
    describe(analysis, stalls, finding);
    finding_warn_if(finding, stalls->longest >= LONG_WAIT || finding->cost >= STALL_WARNING_SHARE);
    finding_title(finding, "%s allocation stall%s held up %s for %s of the time%s%s",
                  AS_COUNT(stalls->count), PLURAL(stalls->count), worst_thread(stalls),
                  AS_SHARE(finding->cost), stalls->stack != NO_STACK ? ", mostly at " : "",
                  stack_site(stalls->stack));
    if (stalls->longest > 0) {
        finding_say(&finding->measured, "The longest stall lasted %s.", AS_TIME(stalls->longest));
    }
    finding_advise(finding, analysis, ADVICE_STALLS);
    return true;
}
