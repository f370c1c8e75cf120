#include "analysis/wall_clock.h"

#include <math.h>

#define LEAST_LEAP 0.5

void wall_clock_add(struct wall_clock *clock, double time, double wall)
{
    if (isnan(wall)) {
        return;
    }
    if (clock->count == 0 ||
        fabs(wall - time - clock->stretches[clock->count - 1].origin) >= LEAST_LEAP) {
        if (clock->count == WALL_CLOCK_STRETCHES) {
            clock->stretches[--clock->count - 1].origin = NAN;
        }
        clock->stretches[clock->count++].from = time;
    }
    clock->stretches[clock->count - 1].origin = wall - time;
}

double wall_clock_at(const struct wall_clock *clock, double time)
{
    size_t after = clock->count;
    while (after > 1 && time < clock->stretches[after - 1].from) {
        after--;
    }
    return after > 0 ? clock->stretches[after - 1].origin + time : (double)NAN;
}
