/* What an analysis says of the run as a whole. */
#include "analysis/analysis.h"

#include <math.h>
#include <time.h>

#define DAY 86400.0
#define LATEST_DATE 1e11

double analysis_span_start(const struct analysis *analysis)
{
    return analysis->looks_back ? analysis->earliest : analysis->start;
}

const char *analysis_why_no_pauses(const struct analysis *analysis)
{
    const struct pause_record *pauses = &analysis->pauses;
    /* An exact count that stands still proves that there was none. */
    const bool had_none = pauses->sight.quality == QUALITY_EXACT && !pauses->sight.rose;
    return pauses->count > 0 || had_none ? NULL : pause_sight_why_not(&pauses->sight, INFINITY);
}

double analysis_watched(const struct analysis *analysis)
{
    return analysis->frames > 0 ? analysis->end - analysis->start : 0;
}

double analysis_share(const struct analysis *analysis, const struct wait_stats *waits,
                      double seconds)
{
    if (waits->count == 0 || analysis->is_timeless) {
        return 0;
    }
    const double from = waits->first < analysis->start ? analysis->earliest : analysis->start;
    const double span =
        fmax(analysis->end, waits->last) - fmin(from, waits->first) - analysis->missing;
    return span > 0 ? fmin(1, seconds / span) : 0;
}

bool analysis_knows(const struct analysis *analysis, enum track track)
{
    const struct followed *gauges = analysis->gauges;
    const struct wait_stats *waits = analysis->waits;
    switch (track) {
    case TRACK_LONGEST_PAUSE:
        return analysis->pauses.sums.at_most <= analysis->pauses.longest[0] &&
               analysis_knows(analysis, TRACK_PAUSED);
    case TRACK_PAUSED:
    case TRACK_PAUSES:
    case TRACK_STOPPED:
        return analysis->pauses.count > 0
                   ? !isnan(analysis->pauses.total)
                   : (!isnan(gauges[GAUGE_PAUSE_COUNT].last) && analysis_watched(analysis) > 0 &&
                      analysis_why_no_pauses(analysis) == NULL);
    case TRACK_PACED:
        return waits[WAIT_PACING].count > 0 || !isnan(gauges[GAUGE_PACING_TIME].last);
    case TRACK_STALLED:
        return waits[WAIT_STALL].count > 0 || !isnan(gauges[GAUGE_STALL_TIME].last);
    case TRACK_THROTTLED:
        return waits[WAIT_THROTTLE].count > 0 || !isnan(gauges[GAUGE_THROTTLED_TIME].last);
    default:
        return !isnan(time_slices_read(&analysis->over_time, track, 0, TIME_SLICES));
    }
}

double analysis_read(const struct analysis *analysis, enum track track)
{
    return analysis_knows(analysis, track)
               ? time_slices_read(&analysis->over_time, track, 0, TIME_SLICES)
               : (double)NAN;
}

const char *analysis_identity(const struct analysis *analysis, enum identity_text identity)
{
    return text_get(&analysis->identity[identity]);
}

bool analysis_died(const struct analysis *analysis)
{
    return analysis->exited && !event_is_clean_exit(&analysis->exit);
}

static double pause_percentile(const struct pause_record *pauses, double share)
{
    const double count = (double)pauses->durations.count;
    const double longer = count - fmax(1, ceil(share * count - 1e-9));
    return count > 0 && longer < KEPT_PAUSES ? pauses->longest[(size_t)longer]
                                             : histogram_percentile(&pauses->durations, share);
}

struct pause_summary analysis_pauses(const struct analysis *analysis)
{
    const struct pause_record *pauses = &analysis->pauses;
    if (pauses->count == 0 && !analysis_knows(analysis, TRACK_PAUSED)) {
        return (struct pause_summary){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    }
    const double span = analysis->end - analysis->earliest - analysis->missing;
    const struct summed_pauses *sums = &pauses->sums;
    const double longest = pause_percentile(pauses, 1);
    const double least = sums->count > 0 ? fmax(longest, sums->at_least) : longest;
    const double most = sums->count > 0 ? fmax(longest, sums->at_most) : longest;
    return (struct pause_summary){
        .count = pauses->count,
        .total = round_to_microseconds(pauses->total),
        .max = least == most ? round_to_microseconds(least) : (double)NAN,
        .max_at_least = round_to_microseconds(least),
        .max_at_most = round_to_microseconds(most),
        .p50 = sums->count > 0 ? (double)NAN : round_to_microseconds(pause_percentile(pauses, 0.5)),
        .p99 =
            sums->count > 0 ? (double)NAN : round_to_microseconds(pause_percentile(pauses, 0.99)),
        .share = span > 0 && pauses->total >= 0 && !analysis->is_timeless
                     ? round_rate(fmin(1, pauses->total / span))
                     : (double)NAN,
    };
}

const struct collector_traits *analysis_collector(const struct analysis *analysis)
{
    return collectors_find(analysis_identity(analysis, IDENTITY_COLLECTOR));
}

const char *analysis_hedge(const struct followed *gauge)
{
    return gauge->quality == QUALITY_ESTIMATE      ? "about "
           : gauge->quality == QUALITY_LOWER_BOUND ? "at least "
                                                   : "";
}

enum wall_form { WALL_TIME, WALL_DAY_AND_TIME, WALL_WITH_ZONE };

static bool format_wall(const struct analysis *analysis, double time, enum wall_form form,
                        struct phrase *out)
{
    const double wall = wall_clock_at(&analysis->wall, time);
    out->text[0] = '\0';
    if (!(wall >= 0 && wall < LATEST_DATE)) {
        return false;
    }
    const time_t whole = (time_t)wall;
    struct tm date;
    if (localtime_r(&whole, &date) == NULL) {
        return false;
    }
    switch (form) {
    case WALL_TIME:
        return strftime(out->text, sizeof out->text, "%H:%M:%S", &date) > 0;
    case WALL_DAY_AND_TIME:
        return strftime(out->text, sizeof out->text, "%Y-%m-%d %H:%M:%S", &date) > 0;
    default:
        return strftime(out->text, sizeof out->text, "%Y-%m-%d %H:%M:%S %Z", &date) > 0;
    }
}

struct phrase analysis_clock(const struct analysis *analysis, double time, int decimals)
{
    struct phrase clock;
    const double span = wall_clock_at(&analysis->wall, analysis->end) -
                        wall_clock_at(&analysis->wall, analysis->start);
    if (!format_wall(analysis, time, span >= DAY ? WALL_DAY_AND_TIME : WALL_TIME, &clock)) {
        snprintf(clock.text, sizeof clock.text, "%.*fs", decimals, time);
    } else if (decimals > 0) {
        const double fraction = fmod(wall_clock_at(&analysis->wall, time), 1);
        const size_t used = strlen(clock.text);
        snprintf(clock.text + used, sizeof clock.text - used, ".%0*.0f", decimals,
                 floor(fraction * pow(10, decimals)));
    }
    return clock;
}

struct phrase analysis_date(const struct analysis *analysis, double time)
{
    struct phrase date;
    format_wall(analysis, time, WALL_WITH_ZONE, &date);
    return date;
}
