#include "analysis/findings/detector.h"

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

void finding_advise(struct finding *finding, enum advice advice)
{
    finding_say(&finding->advice, "%s", advice_text(advice));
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
        finding_say(&finding->measured, "After the last collection %s of %s (%s) was in use.",
                    AS_SIZE(analysis->gauges[GAUGE_HEAP_LIVE].last),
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

bool finding_excuse_startup(struct finding *finding, const struct analysis *analysis,
                            double until_full)
{
    const double end = analysis->startup.totals.uptime;
    const bool is_within =
        end - finding->from >= LEAST_SHARE_IN_STARTUP * (finding->to - finding->from);
    if (!analysis->startup.watched || !is_within || end > LONGEST_EXCUSED_STARTUP ||
        until_full < end) {
        return false;
    }
    finding->severity = FINDING_NOTE;
    finding_say(&finding->inferred, "This was start-up, when memory grows even without a leak.");
    finding_say(&finding->advice, "Watch again once start-up is over.");
    return true;
}
