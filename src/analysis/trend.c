#include "analysis/trend.h"

#include "analysis/statistics.h"

#include <math.h>

#define LEAST_CONFIDENCE 0.99
#define LEAST_RISING_PAIRS 0.85
#define LEAST_LATE_SLOPE 0.4 /* as a share of the whole slope */

/* A ramp must leave this much less unexplained than a line does, for its ends to count. */
#define RAMP_GAIN 0.7
#define LEAST_RISE 0.02
#define STEADY_SPREAD 0.5

enum { TESTED_POINTS = 12, MOST_POINTS = 48 };

struct points {
    double times[MOST_POINTS];
    double values[MOST_POINTS];
    size_t count;
};

static bool is_within(const struct slice_value *reading, double from, double to)
{
    return !isnan(reading->value) && reading->time >= from && reading->time <= to;
}

static size_t count_readings(const struct time_slices *over_time, enum track track, double from,
                             double to)
{
    size_t readings = 0;
    for (size_t i = 0; i < over_time->count; i++) {
        readings += is_within(&over_time->slices[i][track], from, to);
    }
    return readings;
}

size_t trend_readings_from(const struct time_slices *over_time, enum track track, double from)
{
    return count_readings(over_time, track, from, INFINITY);
}

/* Neighbouring readings are alike, so each run of them gives one point: its lowest. Runs are even
 * in time, or a short burst of collections would outvote all the rest. */
static struct points lowest_points(const struct time_slices *over_time, enum track track,
                                   double from, double to, size_t most)
{
    const size_t readings = count_readings(over_time, track, from, to);
    double first = NAN;
    double last = NAN;
    for (size_t i = 0; i < over_time->count; i++) {
        if (is_within(&over_time->slices[i][track], from, to)) {
            first = fmin(first, over_time->slices[i][track].time);
            last = fmax(last, over_time->slices[i][track].time);
        }
    }
    struct points points = {0};
    double run = -1;
    for (size_t i = 0; i < over_time->count; i++) {
        const struct slice_value *reading = &over_time->slices[i][track];
        if (!is_within(reading, from, to)) {
            continue;
        }
        const double own =
            fmin(floor((reading->time - first) / (last - first) * (double)most), (double)most - 1);
        const bool begins_run = (readings <= most || own > run) && points.count < most;
        points.count += begins_run;
        run = fmax(run, own);
        if (begins_run || reading->value < points.values[points.count - 1]) {
            points.times[points.count - 1] = reading->time;
            points.values[points.count - 1] = reading->value;
        }
    }
    return points;
}

/* Of the points before one. Times and values count from the first's, to keep their precision. */
struct sums {
    double x, y, xx, yy, xy;
};

static void add_up(const struct points *points, struct sums *before)
{
    before[0] = (struct sums){0};
    for (size_t i = 0; i < points->count; i++) {
        const double x = points->times[i] - points->times[0];
        const double y = points->values[i] - points->values[0];
        const struct sums *sums = &before[i];
        before[i + 1] = (struct sums){sums->x + x, sums->y + y, sums->xx + x * x, sums->yy + y * y,
                                      sums->xy + x * y};
    }
}

/* The share of the variance that a level, a rise between two points, and a level leave unexplained.
 */
static double misfit(const struct points *points, const struct sums *before, size_t first,
                     size_t last)
{
    const struct sums *head = &before[first];
    const struct sums *rise = &before[last];
    const struct sums *all = &before[points->count];
    const double from = points->times[first] - points->times[0];
    const double to = points->times[last] - points->times[0];
    const double count = (double)points->count;
    const double later = count - (double)last;
    const double x = (double)first * from + rise->x - head->x + later * to;
    const double xx = (double)first * from * from + rise->xx - head->xx + later * to * to;
    const double xy = from * head->y + rise->xy - head->xy + to * (all->y - rise->y);
    const double products = xy - x * all->y / count;
    const double squares = (xx - x * x / count) * (all->yy - all->y * all->y / count);
    return products > 0 && squares > 0 ? 1 - products * products / squares : 1;
}

/* When the rise began and, unless it goes on, when it ended. */
static void find_ramp(const struct points *points, double *from, double *to)
{
    const double *times = points->times;
    struct sums before[MOST_POINTS + 1];
    add_up(points, before);
    double least = RAMP_GAIN * misfit(points, before, 0, points->count - 1) - 1e-6;
    *from = -INFINITY;
    *to = INFINITY;
    for (size_t first = 0; first + 1 < points->count && least > 0; first++) {
        for (size_t last = first + 1; last < points->count; last++) {
            const double left = misfit(points, before, first, last);
            if (left < least) {
                least = left;
                *from = times[first];
                *to = last + 1 < points->count ? times[last] : (double)INFINITY;
            }
        }
    }
}

static bool is_steady(const struct points *points, double slope)
{
    for (size_t i = 2; i < points->count; i++) {
        const double own =
            (points->values[i] - points->values[i - 2]) / (points->times[i] - points->times[i - 2]);
        if (!(fabs(own - slope) <= STEADY_SPREAD * slope)) {
            return false;
        }
    }
    return true;
}

static double rising_pairs(const struct points *points)
{
    double rising = 0;
    double pairs = 0;
    for (size_t later = 1; later < points->count; later++) {
        for (size_t earlier = 0; earlier < later; earlier++) {
            const double step = points->values[later] - points->values[earlier];
            rising += step > 0 ? 1 : step == 0 ? 0.5 : 0;
            pairs++;
        }
    }
    return rising / pairs;
}

static bool rises_from(const struct points *points, size_t first, double slope)
{
    return statistics_fit_line(points->times + first, points->values + first, points->count - first)
               .slope >= LEAST_LATE_SLOPE * slope;
}

static struct trend trend_between(const struct time_slices *over_time, enum track track,
                                  double from, double to)
{
    const struct points points = lowest_points(over_time, track, from, to, TESTED_POINTS);
    struct trend trend = {.points = points.count};
    if (points.count < TREND_LEAST_POINTS) {
        return trend;
    }
    const size_t last = points.count - 1;
    trend.from = points.times[0];
    trend.to = points.times[last];
    trend.first = points.values[0];
    trend.last = points.values[last];
    trend.testable = trend.to - trend.from >= TREND_LEAST_SECONDS;
    if (!trend.testable || !(trend.last > trend.first)) {
        return trend;
    }
    const struct line_fit fit = statistics_fit_line(points.times, points.values, points.count);
    trend.slope = fit.slope;
    trend.confidence = 1 - fit.p_value;
    trend.rises = fit.slope > 0 && trend.confidence >= LEAST_CONFIDENCE &&
                  rising_pairs(&points) >= LEAST_RISING_PAIRS;
    trend.goes_on = trend.rises && rises_from(&points, points.count / 2, fit.slope) &&
                    rises_from(&points, points.count - points.count / 3 - 1, fit.slope);
    trend.is_steady = trend.goes_on && is_steady(&points, fit.slope);
    return trend;
}

struct trend trend_of(const struct time_slices *over_time, enum track track)
{
    return trend_within(over_time, track, -INFINITY, INFINITY);
}

struct trend trend_within(const struct time_slices *over_time, enum track track, double start,
                          double end)
{
    const struct trend whole = trend_between(over_time, track, start, end);
    const double lowest = time_slices_read(over_time, track, 0, TIME_SLICES);
    if (!whole.testable || !(whole.last > (1 + LEAST_RISE) * lowest)) {
        return whole;
    }
    const struct points points = lowest_points(over_time, track, start, end, MOST_POINTS);
    double from = NAN;
    double to = NAN;
    find_ramp(&points, &from, &to);
    from = fmax(from, start);
    const struct trend since = trend_between(over_time, track, from, end);
    if (since.goes_on) {
        return since;
    }
    /* It has levelled off: what is left to tell is how fast it rose. */
    struct trend ramp = trend_between(over_time, track, from, fmin(to, end));
    ramp.goes_on = ramp.is_steady = false;
    ramp.last = whole.last;
    return ramp.rises && !whole.goes_on ? ramp : whole;
}
