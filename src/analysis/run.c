#include "analysis/run.h"

#include "analysis/advice.h"
#include "analysis/sizing.h"
#include "analysis/trend.h"
#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHORT_RUN 2.0
#define LEAST_DOUBTFUL_RISE (32 * MIB)

struct run *run_new(const char *name)
{
    struct run *run = memory_alloc(1, sizeof *run);
    text_copy(run->name, sizeof run->name, name);
    run->judged = run->analysis = analysis_new(true);
    return run;
}

void run_free(struct run *run)
{
    if (run != NULL) {
        lives_free(&run->lives);
        analysis_free(run->analysis);
        free(run);
    }
}

void run_add(struct run *run, const struct frame *frame)
{
    lives_add(&run->lives, run->analysis, frame);
    analysis_add(run->analysis, frame);
}

void caveats_add(struct caveats *caveats, const char *format, ...)
{
    if (caveats->count == CAVEATS_MAX) {
        return;
    }
    char *line = caveats->items[caveats->count];
    TEXT_FORMAT(line, CAVEAT_SIZE, format);
    size_t same = 0;
    while (!text_equals(caveats->items[same], line)) {
        same++;
    }
    caveats->count += same == caveats->count;
}

enum track run_hidden_waits(const struct run *run)
{
    const struct collector_traits *collector = analysis_collector(run->judged);
    return collector->paces ? TRACK_PACED : collector->stalls ? TRACK_STALLED : TRACK_LIMIT;
}

static void doubt_leak(struct run *run)
{
    if (findings_find(&run->findings, "heap-leak") != NULL) {
        return;
    }
    const struct trend floor = trend_of(&run->judged->over_time, TRACK_FLOOR);
    if (floor.testable) {
        if (floor.last - floor.first >= fmax(floor.first, LEAST_DOUBTFUL_RISE)) {
            caveats_add(&run->caveats,
                        "A heap leak cannot be ruled out: heap after GC rose from %s to %s, though "
                        "not as a leak mostly does. Watch for longer.",
                        unit_format(floor.first, UNIT_BYTES).text,
                        unit_format(floor.last, UNIT_BYTES).text);
        }
    } else if (floor.points < TREND_LEAST_POINTS) {
        caveats_add(&run->caveats,
                    "A heap leak cannot be ruled out: that takes %d collections of the old "
                    "objects over %.0f s or more, and the data has %zu.",
                    TREND_LEAST_POINTS, TREND_LEAST_SECONDS, floor.points);
    } else {
        caveats_add(&run->caveats,
                    "A heap leak cannot be ruled out: that takes collections of the old objects "
                    "over %.0f s or more, and those in the data span %s.",
                    TREND_LEAST_SECONDS, unit_format(floor.to - floor.from, UNIT_SECONDS).text);
    }
}

static void doubt_length(struct run *run)
{
    const struct analysis *analysis = run->analysis;
    const double watched = analysis_watched(analysis);
    if (analysis->is_timeless) {
        caveats_add(&run->caveats,
                    "This log has no clock, so shares of the time, rates and trends are "
                    "unknown. Write it with the uptime decorator.");
    } else if (watched < SHORT_RUN) {
        caveats_add(&run->caveats,
                    "The data is too short (%s) to conclude anything about rates or trends. "
                    "Watch for a minute or more.",
                    unit_format(watched, UNIT_SECONDS).text);
    } else if (watched < TREND_LEAST_SECONDS) {
        caveats_add(&run->caveats,
                    "The data is too short (%s) to tell a leak or native growth. Watch for a "
                    "minute or more.",
                    unit_format(watched, UNIT_SECONDS).text);
    } else if (!isnan(analysis->gauges[GAUGE_HEAP_USED].last)) {
        doubt_leak(run);
    }
}

static void doubt_waits(struct run *run)
{
    const struct analysis *analysis = run->analysis;
    const struct wait_stats *waits = analysis->waits;
    const enum track hidden = run_hidden_waits(run);
    if (analysis_why_no_pauses(analysis) != NULL) {
        caveats_add(&run->caveats, "GC pauses cannot be seen one by one: %s.",
                    analysis_why_no_pauses(analysis));
    } else if (analysis->pauses.count == 0 && !analysis_knows(analysis, TRACK_PAUSED)) {
        caveats_add(&run->caveats, "Nothing here tells of single GC pauses.");
    } else if (analysis->pauses.sums.count > 0) {
        caveats_add(&run->caveats,
                    "%s pauses are known only as sums, which hide their lengths; " SUMS_REMEDY ".",
                    unit_format(analysis->pauses.sums.count, UNIT_COUNT).text);
    } else if (waits[WAIT_SHORT_PAUSE].polled || waits[WAIT_LONG_PAUSE].polled) {
        caveats_add(&run->caveats, "Some pauses were measured by polling.");
    }
    if (hidden == TRACK_PACED && !analysis_knows(analysis, hidden)) {
        caveats_add(&run->caveats, "%s", advice_for(analysis, ADVICE_UNKNOWN_PACING, NAN).text);
    } else if (hidden == TRACK_STALLED && !analysis_knows(analysis, hidden)) {
        caveats_add(&run->caveats, "%s", advice_for(analysis, ADVICE_UNKNOWN_STALLS, NAN).text);
    }
}

static void doubt_sources(struct run *run)
{
    const struct analysis *analysis = run->analysis;
    if (isnan(analysis->gauges[GAUGE_RSS].last)) {
        caveats_add(&run->caveats, "Threads, CPU, throttling and memory outside the heap are not "
                                   "in this data. Report on the process, or on a recording of it.");
        return;
    }
    if (!analysis->allocators.begun) {
        caveats_add(&run->caveats, "Which threads allocate is unknown. It needs access to the "
                                   "JVM's memory: 'heaptop doctor PID' says how.");
    }
    if (!isnan(analysis->gauges[GAUGE_MOUNTED].last)) {
        caveats_add(&run->caveats,
                    "Virtual threads that wait off their carriers are not seen, nor "
                    "the locks that they want. 'jcmd PID Thread.dump_to_file' lists them.");
    }
    if (!analysis_knows(analysis, TRACK_THROTTLED)) {
        caveats_add(&run->caveats, "CPU throttling is unknown: no CPU cgroup could be read.");
    }
    const struct table *sources = analysis->sources;
    for (size_t row = 0; row < sources->row_count; row++) {
        const char *name = table_text_at(sources, "name", row);
        const char *state = table_text_at(sources, "state", row);
        const char *detail = table_text_at(sources, "detail", row);
        if (name != NULL && detail != NULL && state != NULL && text_equals(state, "lost") &&
            !analysis->exited) {
            caveats_add(&run->caveats, "The source '%s' was lost: %s.", name, detail);
        }
    }
}

static void list_unseen(struct run *run)
{
    const struct analysis *analysis = run->analysis;
    const double asked = fmax(analysis->from, 0);
    const double known = analysis->looks_back ? analysis->earliest : analysis->start;
    if (isfinite(analysis->from) && known > asked + SHORT_RUN) {
        caveats_add(&run->unseen, "The first %s of the span, up to %s: %s.",
                    unit_format(known - asked, UNIT_SECONDS).text, run_moment(run, known).text,
                    analysis->looks_back ? "there was no wait, or no GC log goes back that far"
                                         : "the data begins only then");
    }
    if (analysis->looks_back && analysis->start > asked + SHORT_RUN) {
        caveats_add(&run->unseen, "Memory, CPU and threads before %s, when the watch began.",
                    run_moment(run, analysis->start).text);
    }
    if (isfinite(analysis->to) && analysis->to > analysis->end + SHORT_RUN) {
        caveats_add(&run->unseen, "The last %s of the span, from %s: the data ends then.",
                    unit_format(analysis->to - analysis->end, UNIT_SECONDS).text,
                    run_moment(run, analysis->end).text);
    }
    if (analysis_identity(analysis, IDENTITY_UNREAD)[0] != '\0') {
        caveats_add(&run->unseen, "A part of the log: %s.",
                    analysis_identity(analysis, IDENTITY_UNREAD));
    }
    if (analysis->gaps.count > 0) {
        caveats_add(&run->unseen,
                    "Frames or events were lost for %s, first at %s, so counts may be too low.",
                    unit_format(analysis->gaps.total, UNIT_SECONDS).text,
                    run_moment(run, analysis->gaps.first).text);
    }
}

void run_conclude(struct run *run)
{
    analysis_add_counted_stops(run->analysis);
    run->judged = lives_conclude(&run->lives, run->analysis, &run->findings);
    run->caveats.count = run->unseen.count = 0;
    if (run->analysis->frames == 0) {
        const bool has_span = isfinite(run->analysis->from) || isfinite(run->analysis->to);
        caveats_add(&run->caveats, "There are no frames%s, so %s can be concluded.",
                    has_span ? " in the chosen span" : "",
                    isnan(run->analysis->earliest) ? "nothing" : "little");
        return;
    }
    list_unseen(run);
    doubt_length(run);
    if (run->untraced[0] != '\0') {
        caveats_add(&run->caveats, "Who holds the heap is unknown, as the trace failed: %s.",
                    run->untraced);
    }
    doubt_waits(run);
    doubt_sources(run);
}

struct phrase run_label(const struct run *run)
{
    struct phrase label;
    const char *name = analysis_identity(run->analysis, IDENTITY_NAME);
    const char *slash = strrchr(run->name, '/');
    if (run->name[0] != '\0') {
        text_copy(label.text, sizeof label.text, slash != NULL ? slash + 1 : run->name);
    } else {
        const size_t used = text_copy(label.text, NAME_MAX_SIZE, name);
        snprintf(label.text + used, sizeof label.text - used, used > 0 ? " (pid %d)" : "pid %d",
                 run->analysis->pid);
    }
    return label;
}

struct phrase run_platform(const struct run *run)
{
    const char *collector = analysis_identity(run->judged, IDENTITY_COLLECTOR);
    const char *jdk = analysis_identity(run->judged, IDENTITY_JDK);
    const bool names_mode =
        run_hidden_waits(run) != TRACK_LIMIT &&
        text_equals(analysis_identity(run->judged, IDENTITY_MODE), "generational");
    char whole[TEXT_MAX_SIZE];
    snprintf(whole, sizeof whole, "%s%s%s%s%s", names_mode ? "generational " : "", collector,
             collector[0] != '\0' && jdk[0] != '\0' ? " on " : "", jdk[0] != '\0' ? "JDK " : "",
             jdk);
    struct phrase platform;
    text_copy(platform.text, sizeof platform.text, whole);
    return platform;
}

struct phrase run_moment(const struct run *run, double time)
{
    struct phrase moment = {""};
    if (run->analysis->is_timeless) {
        return moment;
    }
    const char *clock = run->analysis->has_uptime ? "uptime " : "";
    if (analysis_date(run->analysis, time).text[0] == '\0') {
        snprintf(moment.text, sizeof moment.text, "%s%.1fs", clock, time);
    } else {
        snprintf(moment.text, sizeof moment.text, "%.32s (%s%.1fs)",
                 analysis_clock(run->analysis, time, 1).text, clock, time);
    }
    return moment;
}

struct phrase run_sizing_reach(const struct run *run)
{
    static const char *const leaks[] = {"heap-leak", "native-growth", "thread-leak",
                                        "direct-memory-full", "metaspace-full"};
    const struct analysis *analysis = run->judged;
    struct phrase reach;
    for (size_t i = 0; i < COUNT_OF(leaks); i++) {
        const struct finding *leak = findings_find(&run->findings, leaks[i]);
        if (leak != NULL && leak->severity != FINDING_NOTE) {
            snprintf(reach.text, sizeof reach.text, "now only: no size is enough while %s lasts",
                     leak->id);
            return reach;
        }
    }
    const struct sizing sizing = sizing_of(analysis);
    for (const struct finding *finding = run->findings.items;
         finding < run->findings.items + run->findings.count; finding++) {
        if (finding_number(finding, "advised_heap") > sizing.heap_max) {
            snprintf(reach.text, sizeof reach.text, "an even load; %s calls for more", finding->id);
            return reach;
        }
    }
    snprintf(reach.text, sizeof reach.text, "the load of these %s%s",
             unit_format(analysis_watched(analysis), UNIT_SECONDS).text,
             sizing.live_is_bound ? ", in which the old objects were not collected, so less may do"
                                  : "; a busier hour needs more");
    return reach;
}
