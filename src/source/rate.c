#include "source/rate.h"

#include "base/units.h"

#include <math.h>
#include <string.h>

#define WINDOW 1.0
#define POINT_SPACING 0.195
/* Frames carry milliseconds, so a shorter span would put over 2% of error into the rate. */
#define SHORTEST_SPAN 0.045

static void drop_oldest(struct rate *rate)
{
    rate->count--;
    memmove(rate->times, rate->times + 1, rate->count * sizeof *rate->times);
    memmove(rate->totals, rate->totals + 1, rate->count * sizeof *rate->totals);
}

double rate_update(struct rate *rate, double time, double total)
{
    if (isnan(total) || (rate->count > 0 && total < rate->totals[rate->count - 1])) {
        rate->count = 0;
    }
    if (isnan(total)) {
        return NAN;
    }
    while (rate->count > 1 && time - rate->times[1] >= WINDOW) {
        drop_oldest(rate);
    }
    const double span = rate->count > 0 ? time - rate->times[0] : 0;
    const double result = span >= SHORTEST_SPAN ? (total - rate->totals[0]) / span : (double)NAN;
    if (rate->count == 0 || time - rate->times[rate->count - 1] >= POINT_SPACING) {
        if (rate->count == RATE_POINTS) {
            drop_oldest(rate);
        }
        rate->times[rate->count] = time;
        rate->totals[rate->count++] = total;
    }
    return round_rate(result);
}

void rate_rest(struct rate *rate, double until)
{
    if (until == 0 || rate->count == 0) {
        return;
    }
    const double total = rate->totals[rate->count - 1];
    rate->count = RATE_POINTS;
    for (size_t i = 0; i < RATE_POINTS; i++) {
        rate->times[i] = until - POINT_SPACING * (double)(RATE_POINTS - 1 - i);
        rate->totals[i] = total;
    }
}
