/* Memory outside the heap that is at a limit of its own: metaspace, direct buffers, and the
 * cgroup's. */
#include "analysis/findings/detector.h"
#include "analysis/sizing.h"
#include "analysis/trend.h"

#define AT_THE_LIMIT 0.9
/* A limit that is this near is worth a warning while the use of it still rises. */
#define WITHIN_REACH 0.25
#define LEAST_DIRECT_GROWTH (16 * MIB)
#define LARGE_DIRECT_GROWTH (64 * MIB)
#define LEAST_METASPACE_GROWTH (8 * MIB)
/* For a heap that may outgrow the limit, with no sign of when. */
#define SOME_DAY (3 * 3600.0)

static void mark_whole_span(struct finding *finding, const struct analysis *analysis)
{
    finding->severity = FINDING_WARNING;
    finding->from = analysis->start;
    finding->at = finding->to = analysis->end;
    finding_foresee(finding, 0);
}

bool detect_metaspace_full(const struct analysis *analysis, struct finding *finding)
{
    const struct followed *gauges = analysis->gauges;
    const double most = gauges[GAUGE_METASPACE_MAX].last;
    const double used =
        fmax(gauges[GAUGE_METASPACE].last,
             top_contributors_amount(&analysis->suspects.resident.last, "metaspace"));
    const struct trend trend = trend_of(&analysis->over_time, TRACK_METASPACE);
    const bool rises = trend.goes_on && trend.last - trend.first >= LEAST_METASPACE_GROWTH;
    const double until_full = fmax(most - trend.last, 0) / trend.slope;
    const bool is_full =
        analysis->last_ditches > 0 || gauges[GAUGE_METASPACE].last >= AT_THE_LIMIT * most;
    if (!is_full && !(rises && used >= WITHIN_REACH * most)) {
        return false;
    }
    mark_whole_span(finding, analysis);
    finding_figure(finding, "limit", most);
    finding_blame_classes(finding, analysis);
    if (is_full) {
        finding_title(finding, "Metaspace is at its limit%s%s", isnan(most) ? "" : " of ",
                      isnan(most) ? "" : AS_SIZE(most));
    } else {
        finding_from_trend(finding, &trend, until_full);
        finding_foresee(finding, until_full);
        finding_title(finding, "Metaspace grows %s, and is at its limit of %s in about %s",
                      AS_RATE(trend.slope), AS_SIZE(most), AS_TIME(until_full));
    }
    if (analysis->last_ditches > 0) {
        finding_say(&finding->measured,
                    "%s collection%s cleared soft references to make room for classes.",
                    AS_COUNT(analysis->last_ditches), PLURAL(analysis->last_ditches));
    }
    if (!isnan(most)) {
        finding_say(&finding->measured, "Classes take about %s of %s.", AS_SIZE(fmin(used, most)),
                    AS_SIZE(most));
    }
    finding_say(&finding->inferred,
                "Either classes leak with their loaders, or the limit is too low. "
                "At the limit, loading a class ends in an OutOfMemoryError.");
    if (!is_full && !trend.is_steady && finding_excuse_startup(finding, analysis, until_full)) {
        return true;
    }
    finding_say(&finding->advice,
                "Look for a class leak: class loaders that are made again and again, and kept.");
    finding_advise(finding, analysis, ADVICE_METASPACE_LIMIT);
    return true;
}

/* When direct memory runs out, the JDK calls System.gc() from here. */
static bool asks_for_direct_memory(const struct wait_stats *full)
{
    char room[TEXT_MAX_SIZE];
    return strstr(stack_text(full->stack, room), "java.nio.Bits.reserveMemory") != NULL;
}

bool detect_direct_memory_full(const struct analysis *analysis, struct finding *finding)
{
    const struct followed *gauges = analysis->gauges;
    const struct wait_stats *requests = &analysis->waits[WAIT_SYSTEM_GC];
    const double most = gauges[GAUGE_DIRECT_MAX].last;
    const struct trend trend = trend_of(&analysis->over_time, TRACK_DIRECT);
    const double growth = trend.last - trend.first;
    const bool is_asked = asks_for_direct_memory(requests);
    const bool is_full = gauges[GAUGE_DIRECT].last >= AT_THE_LIMIT * most || is_asked;
    const bool rises = trend.goes_on && growth >= LEAST_DIRECT_GROWTH &&
                       (growth >= LARGE_DIRECT_GROWTH || trend.last >= WITHIN_REACH * most);
    if (!is_full && !rises) {
        return false;
    }
    mark_whole_span(finding, analysis);
    finding_figure(finding, "limit", most);
    if (is_asked) {
        finding->stack = requests->stack;
        finding_culprit(finding, "direct buffers, allocated at %s", stack_site(requests->stack));
    } else {
        finding_culprit(finding, "%s direct buffers", AS_COUNT(gauges[GAUGE_DIRECT_COUNT].last));
    }
    if (is_full) {
        finding_title(finding, "Direct buffers are at their limit of %s%s%s", AS_SIZE(most),
                      is_asked ? ", at " : "", stack_site(finding->stack));
    } else {
        const double until_full = fmax(most - trend.last, 0) / trend.slope;
        finding_from_trend(finding, &trend, until_full);
        finding_foresee(finding, until_full);
        finding_title(finding,
                      "Direct buffers have grown %s since %s, and are at their limit in about %s",
                      AS_RATE(trend.slope), analysis_clock(analysis, trend.from, 0).text,
                      AS_TIME(until_full));
    }
    finding_say(&finding->measured, "%s direct buffers hold %s of %s.",
                AS_COUNT(gauges[GAUGE_DIRECT_COUNT].last), AS_SIZE(gauges[GAUGE_DIRECT].last),
                AS_SIZE(most));
    finding_say(&finding->inferred,
                "A buffer's memory is freed only when the buffer is collected. At the "
                "limit the JDK asks for a collection, and then gives an OutOfMemoryError.");
    finding_say(
        &finding->advice,
        "Find who keeps the DirectByteBuffers, with 'heaptop heap PID --holders', or pool them.");
    finding_advise_size(finding, analysis, ADVICE_DIRECT_LIMIT, 2 * ceil(most / MIB) * MIB);
    return true;
}

static void tell_parts(struct finding *finding, const struct analysis *analysis,
                       const struct sizing *sizing)
{
    const struct top_contributors *areas = &analysis->suspects.resident.last;
    const double heap = analysis->gauges[GAUGE_HEAP_MAX].last;
    finding_blame(finding, "areas", UNIT_BYTES, areas);
    if (sizing->cannot_fit) {
        finding_culprit(finding, "a heap of up to %s under a limit of %s", AS_SIZE(heap),
                        AS_SIZE(analysis->gauges[GAUGE_MEMORY_LIMIT].last));
    } else if (areas->count > 0) {
        finding_culprit(finding, "%s takes %s", areas->items[0].name,
                        AS_SIZE(areas->items[0].amount));
    }
    finding_say(
        &finding->measured, "The heap may grow to %s, the rest took up to %s, and RSS was last %s.",
        AS_SIZE(heap), AS_SIZE(sizing->outside_heap), AS_SIZE(analysis->gauges[GAUGE_RSS].last));
}

bool detect_memory_limit(const struct analysis *analysis, struct finding *finding)
{
    const struct followed *gauges = analysis->gauges;
    const struct sizing sizing = sizing_of(analysis);
    const double limit = gauges[GAUGE_MEMORY_LIMIT].last;
    const bool was_killed = analysis->exited && event_is_oom_kill(&analysis->exit);
    const bool is_near = gauges[GAUGE_RSS].last >= AT_THE_LIMIT * limit;
    if (!was_killed && !sizing.cannot_fit && !is_near) {
        return false;
    }
    mark_whole_span(finding, analysis);
    finding_foresee(finding, was_killed || is_near ? 0 : SOME_DAY);
    finding_figure(finding, "limit", limit);
    tell_parts(finding, analysis, &sizing);
    if (was_killed) {
        finding_title(finding, KILLED_TITLE "%s%s", finding->culprit[0] != '\0' ? ": " : "",
                      finding->culprit);
    } else if (sizing.cannot_fit) {
        finding_title(finding,
                      "A heap of %s and the JVM's other memory cannot fit in the limit of %s",
                      AS_SIZE(gauges[GAUGE_HEAP_MAX].last), AS_SIZE(limit));
    } else {
        finding_title(finding, "RSS is %s of the memory limit of %s",
                      AS_SHARE(gauges[GAUGE_RSS].last / limit), AS_SIZE(limit));
    }
    finding_say(&finding->inferred,
                "The collector lets the heap grow without regard to the limit. There "
                "the process is %s, with no OutOfMemoryError.",
                gauges[GAUGE_MEMORY_HIGH].last == limit ? "slowed down" : "killed");
    const double needed = sizing_limit_for(&sizing, gauges[GAUGE_HEAP_MAX].last);
    if (needed > limit) {
        finding_say(&finding->advice, "Raise the limit to %s.", AS_SIZE(needed));
    } else {
        finding_say(&finding->advice, "Give it more memory, or look at what shares it.");
    }
    if (sizing.cannot_fit && !(sizing.most_that_fits < 1.5 * sizing.live_set)) {
        finding_advise_size(finding, analysis, ADVICE_FIT_THE_LIMIT, sizing.most_that_fits);
    }
    return true;
}
