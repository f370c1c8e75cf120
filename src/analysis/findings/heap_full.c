/* A heap that is full. */
#include "analysis/findings/heap.h"

static bool thrashes(const struct analysis *analysis, double occupancy)
{
    const struct collector_traits *collector = analysis_collector(analysis);
    const struct wait_stats *full = &analysis->waits[WAIT_FULL_GC];
    return !collector->is_concurrent && full->count > 2 && detector_full_gcs_lack_room(analysis) &&
           occupancy >= (collector->full_is_routine ? CROWDED_OLD_SPACE : CROWDED_HEAP) &&
           analysis_share(analysis, full, full->total) >=
               (collector->full_is_routine ? THRASHING : WARNING_SHARE);
}

static bool tell_of_errors(const struct analysis *analysis, struct finding *finding)
{
    const struct event *first = &analysis->first_error;
    finding->severity = FINDING_CRITICAL;
    finding->from = finding->to = finding->at = first->start;
    finding->cost_inferred = true;
    finding->cost = 1;
    finding_figure(finding, "errors", analysis->errors);
    finding_title(finding, "The heap ran out: %s OutOfMemoryError%s, %sin %s",
                  AS_COUNT(analysis->errors), PLURAL(analysis->errors),
                  analysis->errors > 1 ? "the first " : "", first->thread);
    finding_tell_pressure(finding, analysis);
    finding_say(&finding->inferred, "The heap is too small for what the application keeps, or for "
                                    "a single object that it asked for.");
    finding_say(&finding->advice,
                "The error's stack, in the program's output, shows what was asked for.");
    finding_advise_larger_heap(finding, analysis);
    return true;
}

bool detect_heap_full(const struct analysis *analysis, struct finding *finding)
{
    const double most = analysis->gauges[GAUGE_HEAP_MAX].last;
    const double later_half = (analysis->start + analysis->end) / 2;
    const double lately =
        time_slices_read_between(&analysis->over_time, TRACK_FLOOR, later_half, INFINITY);
    /* A heap that has not been collected lately is as full as it was left. */
    const double least = isnan(lately) && analysis->floor.is_latest
                             ? analysis->gauges[GAUGE_HEAP_LIVE].last
                             : lately;
    if (!(most > 0 && (least >= FULL_HEAP * most || thrashes(analysis, least / most)))) {
        return analysis->errors > 0 && tell_of_errors(analysis, finding);
    }
    finding->severity = FINDING_WARNING;
    finding->from = later_half;
    finding->at = finding->to = analysis->end;
    /* What it has cost so far comes with its symptoms. */
    finding->cost_inferred = true;
    finding->cost = WARNING_SHARE;
    finding_figure(finding, "live", least);
    finding_figure(finding, "share", least / most);
    finding_say(&finding->measured, "No collection in the last %s left less than %s of %s in use.",
                AS_TIME(analysis->end - later_half), AS_SIZE(least), AS_SIZE(most));
    if (analysis->errors > 0) {
        finding_say(&finding->measured, "The log tells of %s OutOfMemoryError%s.",
                    AS_COUNT(analysis->errors), PLURAL(analysis->errors));
    }
    finding_say(&finding->inferred, "The heap is too small for what the application keeps.");
    finding_advise_larger_heap(finding, analysis);
    const struct traced_heap *trace = &analysis->suspects.last_trace;
    const struct holder *holder =
        suspects_likely_holders(&analysis->suspects, trace, HELD_SHARE * least, HELD_SHARE * least)
            .best;
    finding->wants_trace = trace->count == 0;
    finding_blame_what_stays(analysis, holder, trace, least, false, finding);
    finding_title(finding, "The heap stays %s full after collection%s%s", AS_SHARE(least / most),
                  finding->culprit[0] != '\0' ? ": " : "", finding->culprit);
    return true;
}
