#include "analysis/trend.h"

#include "analysis/statistics.h"

#include <math.h>

#define LEAST_CONFIDENCE 0.99
#define LEAST_RISING_PAIRS 0.85
#define LEAST_LATE_SLOPE 0.4 /* as a share of the whole slope */

enum { MOST_POINTS = 12 };

struct points {
    double times[MOST_POINTS];
    double values[MOST_POINTS];
    size_t count;
};

/* Neighbouring readings are alike, so each run of them gives one point: its lowest. */
static struct points lowest_points(const struct time_slices *over_time, enum track track)
{
    size_t readings = 0;
    for (size_t i = 0; i < over_time->count; i++) {
        readings += isnan(over_time->slices[i][track].value) ? 0 : 1;
    }
    const size_t wanted = readings < MOST_POINTS ? readings : MOST_POINTS;
    struct points points = {0};
    for (size_t i = 0, seen = 0; i < over_time->count && seen < readings; i++) {
        const struct slice_value *reading = &over_time->slices[i][track];
        if (isnan(reading->value)) {
            continue;
        }
        const size_t run = seen++ * wanted / readings;
        if (run == points.count || reading->value < points.values[run]) {
            points.times[run] = reading->time;
            points.values[run] = reading->value;
            points.count = run + 1;
        }
    }
    return points;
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

struct trend trend_of(const struct time_slices *over_time, enum track track)
{
    const struct points points = lowest_points(over_time, track);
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
    return trend;
}
