#include "analysis/time_slices.h"

#include <math.h>
#include <string.h>

#define FIRST_WIDTH 0.25
#define SLIDING_WIDTH 0.5

enum { HALF = TIME_SLICES / 2 };

static bool is_amount(enum track track)
{
    return track < TRACK_LONGEST_PAUSE;
}

static struct slice_value combine(enum track track, struct slice_value a, struct slice_value b)
{
    if (is_amount(track)) {
        return (struct slice_value){a.value + b.value, a.time + b.time};
    }
    const bool b_wins = track < TRACK_LIVE ? b.value > a.value : b.value < a.value;
    return b_wins || isnan(a.value) ? b : a;
}

static struct slice_value blank(enum track track)
{
    return (struct slice_value){is_amount(track) ? 0 : (double)NAN, 0};
}

void time_slices_begin(struct time_slices *over_time, double origin, bool slides)
{
    over_time->slides = slides;
    over_time->origin = origin;
    over_time->width = slides ? SLIDING_WIDTH : FIRST_WIDTH;
    over_time->count = 0;
}

static void widen(struct time_slices *over_time)
{
    for (size_t i = 0; i < over_time->count; i++) {
        for (enum track track = 0; track < TRACK_LIMIT; track++) {
            const struct slice_value before =
                i % 2 == 0 ? blank(track) : over_time->slices[i / 2][track];
            over_time->slices[i / 2][track] = combine(track, before, over_time->slices[i][track]);
        }
    }
    over_time->count = (over_time->count + 1) / 2;
    over_time->width *= 2;
}

static void slide(struct time_slices *over_time, double time)
{
    const double steps = floor((time - over_time->origin) / over_time->width) - HALF;
    const size_t dropped = steps < (double)over_time->count ? (size_t)steps : over_time->count;
    over_time->count -= dropped;
    memmove(over_time->slices, over_time->slices + dropped,
            over_time->count * sizeof over_time->slices[0]);
    over_time->origin += steps * over_time->width;
}

static size_t index_of(const struct time_slices *over_time, double time)
{
    return (size_t)fmin(fmax(0, (time - over_time->origin) / over_time->width), TIME_SLICES - 1);
}

/* Makes room up to `time`. False when that is no time in its slices. */
static bool reach(struct time_slices *over_time, double time)
{
    if (!(time >= over_time->origin && isfinite(time - over_time->origin))) {
        return false;
    }
    if (over_time->slides && time - over_time->origin >= TIME_SLICES * over_time->width) {
        slide(over_time, time);
    }
    while (!over_time->slides && time - over_time->origin >= TIME_SLICES * over_time->width) {
        widen(over_time);
    }
    for (const size_t last = index_of(over_time, time); over_time->count <= last;
         over_time->count++) {
        for (enum track track = 0; track < TRACK_LIMIT; track++) {
            over_time->slices[over_time->count][track] = blank(track);
        }
    }
    return true;
}

/* Nearly all that is added falls into the latest slice. NULL when this does not. */
static struct slice_value *latest_slice(struct time_slices *over_time, double from, double to)
{
    const double start = over_time->origin + ((double)over_time->count - 1) * over_time->width;
    return over_time->count > 0 && from >= start && to >= from && to < start + over_time->width
               ? over_time->slices[over_time->count - 1]
               : NULL;
}

static void spread(struct time_slices *over_time, enum track first, enum track last, double from,
                   double to, struct slice_value whole)
{
    struct slice_value *latest = latest_slice(over_time, from, to);
    if (!(from <= to) || !isfinite(whole.value) || (latest == NULL && !reach(over_time, to))) {
        return;
    }
    const size_t end = latest != NULL ? over_time->count : index_of(over_time, to) + 1;
    for (size_t i = latest != NULL ? end - 1 : index_of(over_time, from); i < end; i++) {
        const double start = over_time->origin + (double)i * over_time->width;
        const double share =
            latest == NULL && to > from
                ? fmax(0, fmin(to, start + over_time->width) - fmax(from, start)) / (to - from)
                : 1;
        for (enum track track = first; track <= last; track++) {
            over_time->slices[i][track].value += whole.value * share;
            over_time->slices[i][track].time += whole.time * share;
        }
    }
}

void time_slices_add_amount(struct time_slices *over_time, enum track track, double from, double to,
                            double amount)
{
    spread(over_time, track, track, from, to, (struct slice_value){.value = amount});
}

void time_slices_add_watched(struct time_slices *over_time, enum track first, enum track last,
                             double from, double to)
{
    spread(over_time, first, last, from, to, (struct slice_value){.time = to - from});
}

void time_slices_add_level(struct time_slices *over_time, enum track track, double time,
                           double value)
{
    struct slice_value *latest = latest_slice(over_time, time, time);
    if (!isnan(value) && (latest != NULL || reach(over_time, time))) {
        struct slice_value *kept =
            &(latest != NULL ? latest : over_time->slices[index_of(over_time, time)])[track];
        *kept = combine(track, *kept, (struct slice_value){value, time});
    }
}

double time_slices_read(const struct time_slices *over_time, enum track track, size_t first,
                        size_t count)
{
    struct slice_value all = blank(track);
    for (size_t i = first; i < over_time->count && i - first < count; i++) {
        all = combine(track, all, over_time->slices[i][track]);
    }
    if (!is_amount(track)) {
        return all.value;
    }
    return all.time > 0 ? all.value / all.time : (double)NAN;
}

double time_slices_read_between(const struct time_slices *over_time, enum track track, double from,
                                double to)
{
    const double first = fmax(0, ceil((from - over_time->origin) / over_time->width));
    const double limit =
        fmin((double)over_time->count, ceil((to - over_time->origin) / over_time->width));
    return first < limit
               ? time_slices_read(over_time, track, (size_t)first, (size_t)(limit - first))
               : (double)NAN;
}
