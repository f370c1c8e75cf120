#include "analysis/findings/detector.h"

#include "analysis/sizing.h"

#include <stdio.h>

/* Harm this far away ranks with the loss of half the application's time. */
#define HALF_COST_HORIZON 600.0
/* A leak of class loaders looks like a start-up that never ends. */
#define LONGEST_EXCUSED_STARTUP 120.0
#define LEAST_SHARE_IN_STARTUP 0.75

void finding_title(struct finding *finding, const char *format, ...)
{
    TEXT_FORMAT(finding->title, FINDING_LINE_SIZE, format);
}

void finding_say(struct finding_lines *lines, const char *format, ...)
{
    if (lines->count < FINDING_LINES) {
        TEXT_FORMAT(lines->items[lines->count++], FINDING_LINE_SIZE, format);
    }
}

void finding_culprit(struct finding *finding, const char *format, ...)
{
    TEXT_FORMAT(finding->culprit, FINDING_LINE_SIZE, format);
}

void finding_advise_size(struct finding *finding, const struct analysis *analysis,
                         enum advice advice, double bytes)
{
    const struct advice_line line = advice_for(analysis, advice, bytes);
    if (line.text[0] != '\0') {
        finding_say(&finding->advice, "%s", line.text);
    }
}

void finding_advise(struct finding *finding, const struct analysis *analysis, enum advice advice)
{
    finding_advise_size(finding, analysis, advice, NAN);
}

void finding_advise_larger_heap(struct finding *finding, const struct analysis *analysis)
{
    const struct sizing sizing = sizing_of(analysis);
    const double heap = sizing_larger_heap(analysis);
    const double needed = fmax(sizing_limit_for(&sizing, heap), heap);
    const double limit = analysis->gauges[GAUGE_MEMORY_LIMIT].last;
    finding_figure(finding, "advised_heap", heap);
    finding_advise_size(finding, analysis, ADVICE_RAISE_THE_HEAP, heap);
    if (isnan(heap)) {
        finding_say(&finding->advice, "Give it a larger heap, or allocate less.");
    } else if (needed > limit) {
        finding_say(&finding->advice, "That needs a memory limit of %s, and it is %s.",
                    AS_SIZE(needed), AS_SIZE(limit));
    }
}

double finding_number(const struct finding *finding, const char *key)
{
    for (size_t i = 0; i < finding->figure_count; i++) {
        if (text_equals(finding->figures[i].key, key)) {
            return finding->figures[i].number;
        }
    }
    return NAN;
}

void finding_figure(struct finding *finding, const char *key, double number)
{
    if (finding->figure_count < FINDING_FIGURES && isfinite(number)) {
        finding->figures[finding->figure_count++] =
            (struct finding_figure){key, round_to_microseconds(number)};
    }
}

void finding_blame(struct finding *finding, const char *sort, enum unit unit,
                   const struct top_contributors *contributors)
{
    finding->contributor_sort = sort;
    finding->contributor_unit = unit;
    finding->contributor_count = 0;
    for (size_t i = 0; i < contributors->count && i < FINDING_CONTRIBUTORS; i++) {
        if (contributors->items[i].amount >= contributors->items[0].amount / 100) {
            finding->contributors[finding->contributor_count++] = contributors->items[i];
        }
    }
}

void finding_warn_if(struct finding *finding, bool condition)
{
    finding->severity = condition ? FINDING_WARNING : FINDING_NOTE;
}

void finding_from_waits(struct finding *finding, const struct analysis *analysis,
                        const struct wait_stats *waits)
{
    finding->from = waits->first;
    finding->to = waits->last;
    finding->at = event_end(&waits->worst);
    finding->cost = analysis_share(analysis, waits, waits->total);
    finding_figure(finding, "count", waits->count);
    finding_figure(finding, "total", waits->total);
    finding_figure(finding, waits->summed ? "max_at_least" : "max",
                   waits->longest > 0 ? waits->longest : (double)NAN);
}

void finding_from_trend(struct finding *finding, const struct trend *trend, double until_full)
{
    finding->from = trend->from;
    finding->at = finding->to = trend->to;
    finding_figure(finding, "rate", round_rate(trend->slope));
    finding_figure(finding, "growth", trend->last - trend->first);
    finding_figure(finding, "confidence", trend->confidence);
    finding_figure(finding, "time_until_full", round(until_full));
}

void finding_blame_allocation(struct finding *finding, const struct analysis *analysis,
                              const struct wait_stats *waits)
{
    const struct suspects *suspects = &analysis->suspects;
    const struct top_contributors *classes = &suspects->allocated_classes;
    const struct top_contributors *pools = &analysis->allocators.pools;
    if (waits != NULL && waits->stack != NO_STACK) {
        finding->stack = waits->stack;
        finding_culprit(finding, "%s, in %s", stack_site(waits->stack), waits->thread);
    } else if (suspects->busy_site.amount > 0) {
        finding->stack = suspects->busy_stack;
        finding_culprit(finding, "%s", suspects->busy_site.name);
    } else if (classes->count > 0) {
        finding_culprit(finding, "%s, which is %s of what is allocated%s%s", classes->items[0].name,
                        AS_SHARE(classes->items[0].amount / classes->total),
                        pools->count > 0 ? ", most of it by " : "",
                        pools->count > 0 ? pools->items[0].name : "");
    } else if (pools->count > 0) {
        finding_culprit(finding, "%s, which allocates most", pools->items[0].name);
    }
}

void finding_blame_classes(struct finding *finding, const struct analysis *analysis)
{
    const struct followed *loaded = &analysis->gauges[GAUGE_CLASSES_LOADED];
    const struct followed *unloaded = &analysis->gauges[GAUGE_CLASSES_UNLOADED];
    const struct traced_heap *trace = &analysis->suspects.last_trace;
    const double added = loaded->last - loaded->first - fmax(unloaded->last - unloaded->first, 0);
    finding->wants_trace = true;
    finding_culprit(finding, "metaspace");
    if (added >= 0) {
        finding_culprit(finding, "metaspace, with %s classes, of which %s are new",
                        AS_COUNT(loaded->last - fmax(unloaded->last, 0)), AS_COUNT(added));
        finding_say(&finding->measured, "%s classes were loaded and not unloaded.",
                    AS_COUNT(added));
    }
    for (size_t i = trace->count; i-- > 0;) {
        if (strstr(trace->holders[i].class, "Loader") != NULL) {
            finding_culprit(finding, "metaspace, for the classes of each %s",
                            suspects_short_class(trace->holders[i].class));
        }
    }
}

enum cause_class detector_full_gc_cause(const struct analysis *analysis)
{
    const struct top_contributors *causes = &analysis->waits[WAIT_FULL_GC].contributors;
    /* Where only some causes were seen, those stand for the rest. */
    for (size_t i = 0; i < causes->count; i++) {
        if (cause_class_of(causes->items[i].name) != CAUSE_OTHER) {
            return cause_class_of(causes->items[i].name);
        }
    }
    return CAUSE_UNKNOWN;
}

bool detector_full_gcs_lack_room(const struct analysis *analysis)
{
    const enum cause_class cause = detector_full_gc_cause(analysis);
    return cause != CAUSE_SYSTEM_GC && cause != CAUSE_HISTOGRAM && cause != CAUSE_HEAP_DUMP &&
           cause != CAUSE_COMMAND && cause != CAUSE_METADATA;
}

void finding_tell_longest(struct finding *finding, const struct wait_stats *waits)
{
    const struct event *worst = &waits->worst;
    char heap[96] = "";
    if (!isnan(worst->heap_before + worst->heap_after)) {
        snprintf(heap, sizeof heap, ", and took the heap from %s to %s",
                 AS_SIZE(worst->heap_before), AS_SIZE(worst->heap_after));
    }
    const bool has_cause = worst->cause[0] != '\0';
    finding_say(&finding->measured, "The longest, %s%s%s%s, lasted %s%s%s.", worst->name,
                has_cause ? " (" : "", worst->cause, has_cause ? ")" : "",
                worst->count > 1 || waits->summed ? "at least " : "", AS_TIME(waits->longest),
                heap);
}

double detector_occupancy(const struct analysis *analysis)
{
    const double most = analysis->gauges[GAUGE_HEAP_MAX].last;
    return most > 0 ? analysis->gauges[GAUGE_HEAP_LIVE].last / most : (double)NAN;
}

void finding_tell_pressure(struct finding *finding, const struct analysis *analysis)
{
    if (!isnan(detector_occupancy(analysis))) {
        finding_say(&finding->measured, "After the last collection %s of %s%s (%s) was in use.",
                    AS_SIZE(analysis->gauges[GAUGE_HEAP_LIVE].last),
                    analysis_hedge(&analysis->gauges[GAUGE_HEAP_MAX]),
                    AS_SIZE(analysis->gauges[GAUGE_HEAP_MAX].last),
                    AS_SHARE(detector_occupancy(analysis)));
    }
    const double rate = analysis_read(analysis, TRACK_ALLOCATED);
    const struct top_contributors *pools = &analysis->allocators.pools;
    if (rate > 0 && pools->count > 0) {
        finding_say(&finding->measured, "The application allocated %s, %s of it in %s.",
                    AS_RATE(rate), AS_SHARE(pools->items[0].amount / pools->total),
                    pools->items[0].name);
    } else if (rate > 0) {
        finding_say(&finding->measured, "The application allocated %s.", AS_RATE(rate));
    }
}

void finding_foresee(struct finding *finding, double seconds)
{
    finding->cost_inferred = true;
    finding->cost = seconds >= 0 ? HALF_COST_HORIZON / (HALF_COST_HORIZON + seconds) : 0;
}

/* A log counts no classes, but it has the collections that metaspace asks for as it grows. */
double detector_startup_end(const struct analysis *analysis)
{
    const bool is_log = isnan(analysis->gauges[GAUGE_CLASSES_LOADED].last) && analysis->has_uptime;
    const double end = analysis->startup.watched                   ? analysis->startup.totals.uptime
                       : is_log && analysis->metaspace_grew_at > 0 ? analysis->metaspace_grew_at
                                                                   : (double)NAN;
    return end - analysis->born_at <= LONGEST_EXCUSED_STARTUP ? end : (double)NAN;
}

bool finding_excuse_startup(struct finding *finding, const struct analysis *analysis,
                            double until_full)
{
    const double end = detector_startup_end(analysis);
    const bool is_within =
        end - finding->from >= LEAST_SHARE_IN_STARTUP * (finding->to - finding->from);
    if (!is_within || until_full < end - analysis->born_at) {
        return false;
    }
    finding->severity = FINDING_NOTE;
    finding_say(&finding->inferred, "This was start-up, when memory grows even without a leak.");
    finding_say(&finding->advice, "Watch again once start-up is over.");
    return true;
}
