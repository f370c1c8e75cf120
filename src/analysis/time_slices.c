#include "analysis/time_slices.h"

#include <math.h>
#include <string.h>

#define FIRST_WIDTH 0.25
#define SLIDING_WIDTH 0.5

enum { HALF = COURSE_SLICES / 2 };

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

void course_begin(struct course *course, double origin, bool slides)
{
    course->slides = slides;
    course->origin = origin;
    course->width = slides ? SLIDING_WIDTH : FIRST_WIDTH;
    course->count = 0;
}

static void widen(struct course *course)
{
    for (size_t i = 0; i < course->count; i++) {
        for (enum track track = 0; track < TRACK_LIMIT; track++) {
            const struct slice_value before =
                i % 2 == 0 ? blank(track) : course->slices[i / 2][track];
            course->slices[i / 2][track] = combine(track, before, course->slices[i][track]);
        }
    }
    course->count = (course->count + 1) / 2;
    course->width *= 2;
}

static void slide(struct course *course, double time)
{
    const double steps = floor((time - course->origin) / course->width) - HALF;
    const size_t dropped = steps < (double)course->count ? (size_t)steps : course->count;
    course->count -= dropped;
    memmove(course->slices, course->slices + dropped, course->count * sizeof course->slices[0]);
    course->origin += steps * course->width;
}

static size_t index_of(const struct course *course, double time)
{
    return (size_t)fmin(fmax(0, (time - course->origin) / course->width), COURSE_SLICES - 1);
}

/* Makes room up to `time`. False when that is no time on the course. */
static bool reach(struct course *course, double time)
{
    if (!(time >= course->origin && isfinite(time - course->origin))) {
        return false;
    }
    if (course->slides && time - course->origin >= COURSE_SLICES * course->width) {
        slide(course, time);
    }
    while (!course->slides && time - course->origin >= COURSE_SLICES * course->width) {
        widen(course);
    }
    for (const size_t last = index_of(course, time); course->count <= last; course->count++) {
        for (enum track track = 0; track < TRACK_LIMIT; track++) {
            course->slices[course->count][track] = blank(track);
        }
    }
    return true;
}

static void spread(struct course *course, enum track track, double from, double to,
                   struct slice_value whole)
{
    if (!(from <= to) || !isfinite(whole.value) || !reach(course, to)) {
        return;
    }
    for (size_t i = index_of(course, from), last = index_of(course, to); i <= last; i++) {
        const double start = course->origin + (double)i * course->width;
        const double overlap = fmin(to, start + course->width) - fmax(from, start);
        const double share = to > from ? fmax(0, overlap) / (to - from) : 1;
        course->slices[i][track].value += whole.value * share;
        course->slices[i][track].time += whole.time * share;
    }
}

void course_add_amount(struct course *course, enum track track, double from, double to,
                       double amount)
{
    spread(course, track, from, to, (struct slice_value){.value = amount});
}

void course_add_watched(struct course *course, enum track track, double from, double to)
{
    spread(course, track, from, to, (struct slice_value){.time = to - from});
}

void course_add_level(struct course *course, enum track track, double time, double value)
{
    if (!isnan(value) && reach(course, time)) {
        struct slice_value *kept = &course->slices[index_of(course, time)][track];
        *kept = combine(track, *kept, (struct slice_value){value, time});
    }
}

double course_read(const struct course *course, enum track track, size_t first, size_t count)
{
    struct slice_value all = blank(track);
    for (size_t i = first; i < course->count && i - first < count; i++) {
        all = combine(track, all, course->slices[i][track]);
    }
    if (!is_amount(track)) {
        return all.value;
    }
    return all.time > 0 ? all.value / all.time : (double)NAN;
}

double course_read_between(const struct course *course, enum track track, double from, double to)
{
    const double first = fmax(0, ceil((from - course->origin) / course->width));
    const double limit = fmin((double)course->count, ceil((to - course->origin) / course->width));
    return first < limit ? course_read(course, track, (size_t)first, (size_t)(limit - first))
                         : (double)NAN;
}
