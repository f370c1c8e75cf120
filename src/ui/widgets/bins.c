#include "ui/widgets/bins.h"

#include "base/memory.h"

#include <math.h>

#define LARGEST 1e100

static void make_linear(struct bins *bins, double least, double greatest, enum unit unit, int most)
{
    const double range = fmax(greatest - least, fmax(fabs(greatest) * 0.02, 1e-9));
    const bool whole = unit == UNIT_COUNT || unit == UNIT_BYTES;
    double step = fmax(scale_round_up(range / most, unit), whole && range >= 1 ? 1 : 0);
    /* Rounding both ends outwards may take one bucket more than there is room for. */
    if (floor(greatest / step) - floor(least / step) >= most) {
        step = scale_round_up(step * 1.5, unit);
    }
    const double first = floor(least / step);
    bins->count = (int)fmin(floor(greatest / step) - first + 1, most);
    for (int i = 0; i < bins->count; i++) {
        bins->edges[i] = (first + i) * step;
    }
    bins->edges[bins->count] = (floor(greatest / step) + 1) * step;
}

static void make_log(struct bins *bins, double least, double greatest, enum unit unit, int most)
{
    double rounds[BINS_MAX] = {scale_round_up(fmax(least, greatest * 1e-9) / 2.5, unit)};
    int count = 1;
    while (count < BINS_MAX && (count < 2 || rounds[count - 1] <= greatest)) {
        const double next = scale_round_up(rounds[count - 1] * 1.5, unit);
        count -= next <= least;
        rounds[count++] = next;
    }
    const int stride = (count - 2) / most + 1;
    bins->count = (count - 2) / stride + 1;
    for (int i = 0; i <= bins->count; i++) {
        bins->edges[i] = rounds[int_min(i * stride, count - 1)];
    }
}

void bins_make(struct bins *bins, const double *values, size_t count, enum unit unit, bool log,
               int most)
{
    double least = LARGEST;
    double least_positive = LARGEST;
    double greatest = -LARGEST;
    for (size_t i = 0; i < count; i++) {
        const double value = fmax(fmin(values[i], LARGEST), -LARGEST);
        least = fmin(least, value);
        least_positive = value > 0 ? fmin(least_positive, value) : least_positive;
        greatest = fmax(greatest, value);
    }
    most = int_clamp(most, 1, BINS_MAX);
    if (log && greatest > 1 / LARGEST) {
        make_log(bins, least_positive, greatest, unit, most);
        bins->edges[0] = least < bins->edges[0] ? fmin(least, 0) : bins->edges[0];
    } else {
        make_linear(bins, least, greatest, unit, most);
    }
}

int bins_find(const struct bins *bins, double value)
{
    int bucket = 0;
    while (bucket + 1 < bins->count && value >= bins->edges[bucket + 1]) {
        bucket++;
    }
    return bucket;
}

void numbers_add(struct numbers *numbers, double number)
{
    *ARRAY_ADD(numbers->items, numbers->count, numbers->capacity) = number;
}

const char *numbers_from_events(const struct widget_context *context, double from, double to,
                                struct numbers *durations, struct numbers *starts)
{
    const struct panel *panel = context->panel;
    uint32_t kinds = panel->kind_count == 0 ? PAUSE_KINDS : 0;
    for (size_t i = 0; i < panel->kind_count; i++) {
        kinds |= panel->kinds[i] == EVENT_PAUSE ? PAUSE_KINDS : EVENT_BIT(panel->kinds[i]);
    }
    const struct event_list list = session_events(context->session, kinds, from, to);
    const char *missing = list.complete ? NULL : "the oldest are missing";
    durations->count = 0;
    if (starts != NULL) {
        starts->count = 0;
    }
    for (size_t i = 0; i < list.count; i++) {
        const struct event event = session_event(context->session, i);
        if (event.kind == EVENT_PAUSE_SUM) {
            missing = SUMS_NOTE;
        } else if (event.start >= from && isfinite(event.duration)) {
            numbers_add(durations, event.duration);
            if (starts != NULL) {
                numbers_add(starts, event.start);
            }
        }
    }
    const bool lacks_pauses = missing == NULL && list.count == 0 && (kinds & PAUSE_KINDS) != 0;
    return lacks_pauses ? session_why_no_pauses(context->session) : missing;
}
