#include "recording/summary.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Names mostly come in the same order as last time, so `*likely` walks along with the caller. */
static void merge_metric(struct summary *summary, const char *name, uint32_t *likely,
                         const struct metric_summary *later)
{
    const size_t count = summary->names.count;
    const bool expected =
        *likely < count && later->key != 0 && summary->metrics[*likely].key == later->key;
    const uint32_t id = expected ? *likely : string_pool_intern(&summary->names, name);
    *likely = id + 1;
    if (id == count) {
        ARRAY_GROW(summary->metrics, summary->metric_capacity, count + 1);
        summary->metrics[id] = *later;
        return;
    }
    struct metric_summary *metric = &summary->metrics[id];
    metric->quality = later->quality < metric->quality ? later->quality : metric->quality;
    bucket_merge(&metric->values, later->values);
}

static void merge_events(struct event_summary *events, uint64_t count, double total,
                         const struct event *worst)
{
    const double longest = events->worst.duration;
    if (events->count == 0 || worst->duration > longest ||
        (isnan(longest) && !isnan(worst->duration))) {
        events->worst = *worst;
    }
    events->count += count;
    events->total += total;
}

static void merge_range(struct frame_range *range, struct frame_range later)
{
    if (range->count == 0) {
        *range = later;
    } else if (later.count > 0) {
        range->count = later.first + later.count - range->first;
        range->end = later.end;
    }
}

uint64_t summary_weight(const struct event *event)
{
    const bool is_counted = event->kind == EVENT_PAUSE_SUM && event->count >= 1;
    return is_counted ? (uint64_t)fmin(event->count, INT32_MAX) : 1;
}

void summary_add_events(struct summary *summary, const struct frame *frame)
{
    for (size_t i = 0; i < frame->event_count; i++) {
        const struct event *event = &frame->events[i];
        const double duration = isfinite(event->duration) ? event->duration : 0;
        merge_events(&summary->events[event->kind], summary_weight(event), duration, event);
    }
}

void summary_add_frame(struct summary *summary, const struct frame *frame, uint64_t number,
                       double position)
{
    merge_range(&summary->frames, (struct frame_range){number, 1, position, position});
    uint32_t likely = 0;
    for (size_t i = 0; i < frame->metrics.count; i++) {
        const struct scalar *item = &frame->metrics.items[i];
        const double value = item->number;
        if (!isnan(value)) {
            const struct metric_summary one = {item->unit, item->kind,       item->quality,
                                               value,      bucket_of(value), item->key};
            merge_metric(summary, item->name, &likely, &one);
        }
    }
    summary_add_events(summary, frame);
}

void summary_merge(struct summary *summary, const struct summary *later)
{
    merge_range(&summary->frames, later->frames);
    uint32_t likely = 0;
    for (uint32_t i = 0; i < later->names.count; i++) {
        merge_metric(summary, string_pool_get(&later->names, i), &likely, &later->metrics[i]);
    }
    for (size_t kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        const struct event_summary *events = &later->events[kind];
        if (events->count > 0) {
            merge_events(&summary->events[kind], events->count, events->total, &events->worst);
        }
    }
}

const struct metric_summary *summary_metric(const struct summary *summary, const char *name)
{
    uint32_t id = 0;
    return string_pool_find(&summary->names, name, &id) ? &summary->metrics[id] : NULL;
}

void summary_clear(struct summary *summary)
{
    summary->frames = (struct frame_range){0};
    string_pool_clear(&summary->names);
    memset(summary->events, 0, sizeof summary->events);
}

void summary_free(struct summary *summary)
{
    string_pool_free(&summary->names);
    free(summary->metrics);
    *summary = (struct summary){0};
}
