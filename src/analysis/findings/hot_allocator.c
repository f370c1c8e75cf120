/* One thread, or one pool, that does most of the allocation, where that costs time. */
#include "analysis/findings/detector.h"

#define LEAST_PART 0.5
#define LEAST_RATE (64 * MIB)
#define LEAST_PAUSE_SHARE 0.05
#define WARNING_PAUSE_SHARE 0.1
#define LEAST_SECONDS 1.0

static double busiest_moment(const struct analysis *analysis)
{
    const struct time_slices *over_time = &analysis->over_time;
    size_t busiest = 0;
    for (size_t i = 1; i < over_time->count; i++) {
        if (over_time->slices[i][TRACK_ALLOCATED].value >
            over_time->slices[busiest][TRACK_ALLOCATED].value) {
            busiest = i;
        }
    }
    return fmin(analysis->end, over_time->origin + (double)(busiest + 1) * over_time->width);
}

static void blame_threads(const struct allocators *allocators, struct finding *finding)
{
    finding_blame(finding, "threads", UNIT_BYTES_PER_SECOND, &allocators->threads);
    for (size_t i = 0; i < finding->contributor_count; i++) {
        finding->contributors[i].amount =
            round(finding->contributors[i].amount / allocators->seconds);
    }
}

bool detect_hot_allocator(const struct analysis *analysis, struct finding *finding)
{
    const struct allocators *allocators = &analysis->allocators;
    if (allocators->seconds < LEAST_SECONDS || allocators->threads.count == 0 ||
        allocators->pools.count == 0) {
        return false;
    }
    /* Threads that began and ended between two looks are in the JVM's total only. */
    const double all = fmax(allocators->threads.total / allocators->seconds,
                            analysis_read(analysis, TRACK_ALLOCATED));
    const struct contributor *thread = &allocators->threads.items[0];
    const struct contributor *hot = thread->amount / allocators->seconds > LEAST_PART * all
                                        ? thread
                                        : &allocators->pools.items[0];
    const double rate = hot->amount / allocators->seconds;
    const double part = rate / all;
    if (rate < LEAST_RATE || part < LEAST_PART) {
        return false;
    }
    const struct wait_stats *pauses = &analysis->waits[WAIT_SHORT_PAUSE];
    const double paused = analysis_share(analysis, pauses, pauses->total);
    if (paused < LEAST_PAUSE_SHARE) {
        return false;
    }
    finding->from = analysis->start;
    finding->to = analysis->end;
    finding->at = busiest_moment(analysis);
    finding->cost = paused * part;
    finding_warn_if(finding, paused >= WARNING_PAUSE_SHARE);
    blame_threads(allocators, finding);
    finding_figure(finding, "rate", round(rate));
    finding_figure(finding, "share", part);
    const struct top_contributors *classes = &analysis->suspects.allocated_classes;
    finding_blame_allocation(finding, analysis, NULL);
    finding_title(finding, "%s allocates %s%s%s, and pauses take %s of the time", hot->name,
                  AS_RATE(rate), classes->count > 0 ? ", mostly " : "",
                  classes->count > 0 ? classes->items[0].name : "", AS_SHARE(paused));
    finding_say(&finding->measured, "It allocated %s in %s.", AS_SIZE(hot->amount),
                AS_TIME(allocators->seconds));
    finding_say(&finding->measured, "Routine GC pauses took %s of the time.", AS_SHARE(paused));
    finding_say(&finding->inferred, "It causes about %s of the collections.", AS_SHARE(part));
    finding_say(&finding->advice, "%s",
                finding->stack != NO_STACK
                    ? "Reuse or avoid those objects."
                    : "See where with 'heaptop PID --agent --view allocations', "
                      "and reuse or avoid those objects.");
    finding_advise_larger_heap(finding, analysis);
    return true;
}
