#include "history/rollup.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PERIOD_SECONDS 1.0
enum { LEVELS = 15, NO_CHANNEL = ROLLUP_MAX_CHANNELS + 1 };

/* A struct bucket in less memory. Seven digits are more than a chart shows. `last` gives rates, so
 * it keeps them all. */
struct packed_bucket {
    double last;
    float min;
    float max;
    float mean;
    uint32_t count;
};

struct period {
    double start;
    double end;
    struct period_events events[EVENT_KIND_LIMIT];
    struct packed_bucket *buckets; /* by channel */
    size_t packed_count;
};

/* Oldest first. */
struct level {
    struct period **periods;
    size_t count;
};

struct rollup {
    size_t detail;
    struct level levels[LEVELS];
    struct period *spare;
    struct string_pool names; /* an id is a channel */
    uint32_t *channels;       /* plus one, by a metric's index in the frame; a guess */
    size_t channel_capacity;
    size_t bytes;
};

struct rollup *rollup_new(size_t detail)
{
    struct rollup *rollup = memory_alloc(1, sizeof *rollup);
    rollup->detail = detail;
    for (size_t i = 0; i < LEVELS; i++) {
        rollup->levels[i].periods = memory_alloc(detail + 2, sizeof(struct period *));
    }
    return rollup;
}

static void period_free(struct rollup *rollup, struct period *period)
{
    if (period != NULL) {
        rollup->bytes -= sizeof *period + period->packed_count * sizeof *period->buckets;
        free(period->buckets);
        free(period);
    }
}

void rollup_free(struct rollup *rollup)
{
    for (size_t i = 0; i < LEVELS; i++) {
        for (size_t j = 0; j < rollup->levels[i].count; j++) {
            period_free(rollup, rollup->levels[i].periods[j]);
        }
        free(rollup->levels[i].periods);
    }
    period_free(rollup, rollup->spare);
    string_pool_free(&rollup->names);
    free(rollup->channels);
    free(rollup);
}

static struct packed_bucket *packed_of(struct rollup *rollup, struct period *period, size_t channel)
{
    if (channel >= period->packed_count) {
        struct packed_bucket *buckets = memory_alloc(rollup->names.count, sizeof *buckets);
        for (size_t i = 0; i < period->packed_count; i++) {
            buckets[i] = period->buckets[i];
        }
        free(period->buckets);
        rollup->bytes += (rollup->names.count - period->packed_count) * sizeof *buckets;
        period->buckets = buckets;
        period->packed_count = rollup->names.count;
    }
    return &period->buckets[channel];
}

static struct bucket unpack(const struct packed_bucket *packed)
{
    return (struct bucket){packed->min, packed->max, packed->mean, packed->last, packed->count};
}

static void packed_merge(struct packed_bucket *packed, struct bucket later)
{
    struct bucket all = unpack(packed);
    bucket_merge(&all, later);
    *packed = (struct packed_bucket){all.last, (float)all.min, (float)all.max, (float)all.mean,
                                     (uint32_t)all.count};
}

static void period_merge(struct rollup *rollup, struct period *period, const struct period *later)
{
    period->end = later->end;
    for (size_t kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        period_events_merge(&period->events[kind], &later->events[kind]);
    }
    for (size_t channel = 0; channel < later->packed_count; channel++) {
        if (later->buckets[channel].count > 0) {
            packed_merge(packed_of(rollup, period, channel), unpack(&later->buckets[channel]));
        }
    }
}

static void retire(struct rollup *rollup, struct period *period)
{
    period_free(rollup, rollup->spare);
    rollup->spare = period;
}

/* A level that is too full hands its oldest two, as one, to the next. The last one drops them. */
static void make_room(struct rollup *rollup)
{
    for (size_t i = 0; i < LEVELS && rollup->levels[i].count > rollup->detail; i++) {
        struct level *level = &rollup->levels[i];
        struct period *merged = level->periods[0];
        period_merge(rollup, merged, level->periods[1]);
        retire(rollup, level->periods[1]);
        level->count -= 2;
        memmove(level->periods, level->periods + 2, level->count * sizeof(struct period *));
        if (i + 1 < LEVELS) {
            struct level *next = level + 1;
            next->periods[next->count++] = merged;
        } else {
            retire(rollup, merged);
        }
    }
}

static struct period *newest(const struct rollup *rollup)
{
    const struct level *level = &rollup->levels[0];
    return level->count > 0 ? level->periods[level->count - 1] : NULL;
}

static struct period *open_period(struct rollup *rollup, double time)
{
    make_room(rollup);
    struct period *period = rollup->spare;
    rollup->spare = NULL;
    if (period == NULL) {
        period = memory_alloc(1, sizeof *period);
        rollup->bytes += sizeof *period;
    }
    period->start = time;
    memset(period->events, 0, sizeof period->events);
    for (size_t i = 0; i < period->packed_count; i++) {
        period->buckets[i].count = 0;
    }
    rollup->levels[0].periods[rollup->levels[0].count++] = period;
    return period;
}

static uint32_t channel_named(struct rollup *rollup, const char *name)
{
    uint32_t channel = 0;
    if (string_pool_find(&rollup->names, name, &channel)) {
        return channel;
    }
    return rollup->names.count < ROLLUP_MAX_CHANNELS ? string_pool_intern(&rollup->names, name)
                                                     : NO_CHANNEL;
}

/* Metrics keep their places from frame to frame, which saves hashing their names. */
static uint32_t channel_of_metric(struct rollup *rollup, size_t index, const char *name)
{
    const uint32_t guess = rollup->channels[index] - 1;
    if (guess >= rollup->names.count || strcmp(string_pool_get(&rollup->names, guess), name) != 0) {
        rollup->channels[index] = channel_named(rollup, name) + 1;
    }
    return rollup->channels[index] - 1;
}

static void add_number(struct rollup *rollup, uint32_t channel, double number)
{
    if (channel != NO_CHANNEL) {
        packed_merge(packed_of(rollup, newest(rollup), channel), bucket_of(number));
    }
}

void rollup_add_frame(struct rollup *rollup, const struct frame *frame, double time)
{
    struct period *period = newest(rollup);
    if (period == NULL || floor(time / PERIOD_SECONDS) != floor(period->start / PERIOD_SECONDS)) {
        period = open_period(rollup, time);
    }
    period->end = time;
    for (size_t i = 0; i < frame->event_count; i++) {
        period_events_add(&period->events[frame->events[i].kind], &frame->events[i]);
    }
    ARRAY_GROW(rollup->channels, rollup->channel_capacity, frame->metrics.count);
    for (size_t i = 0; i < frame->metrics.count; i++) {
        const struct scalar *metric = &frame->metrics.items[i];
        if (!isnan(metric->number)) {
            add_number(rollup, channel_of_metric(rollup, i, metric->name), metric->number);
        }
    }
}

void rollup_add_number(struct rollup *rollup, const char *name, double number)
{
    if (isfinite(number) && newest(rollup) != NULL) {
        add_number(rollup, channel_named(rollup, name), number);
    }
}

static struct period_summary summary_of(const struct period *period, uint32_t channel)
{
    const bool has_values = channel < period->packed_count && period->buckets[channel].count > 0;
    struct period_summary summary = {.start = period->start,
                                     .end = period->end,
                                     .values = has_values ? unpack(&period->buckets[channel])
                                                          : NO_VALUES};
    memcpy(summary.events, period->events, sizeof summary.events);
    return summary;
}

void rollup_summarise(const struct rollup *rollup, const struct period_query *query)
{
    uint32_t channel = 0;
    if (query->metric == NULL || !string_pool_find(&rollup->names, query->metric, &channel)) {
        channel = NO_CHANNEL;
    }
    for (size_t i = LEVELS; i-- > 0;) {
        for (size_t j = 0; j < rollup->levels[i].count; j++) {
            const struct period *period = rollup->levels[i].periods[j];
            if (period->end < query->from || period->start > query->to) {
                continue;
            }
            const struct period_summary summary = summary_of(period, channel);
            if (!query->visit(&summary, query->context)) {
                return;
            }
        }
    }
}

size_t rollup_bytes(const struct rollup *rollup)
{
    return rollup->bytes;
}
