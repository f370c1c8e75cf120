#include "history/event_store.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 32, LEAST_SWEEP = 1024 };

static struct filed_event *slot(const struct event_ring *ring, size_t index)
{
    return &ring->items[(ring->first + index) & (ring->capacity - 1)];
}

const struct filed_event *event_store_at(const struct event_ring *ring, size_t index)
{
    return slot(ring, index);
}

size_t event_store_find(const struct event_ring *ring, double time)
{
    size_t low = 0;
    size_t high = ring->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (slot(ring, middle)->start < time) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

double filed_event_end(const struct filed_event *filed)
{
    const double length = isnan(filed->span) ? filed->duration : filed->span;
    return filed->start + (length > 0 ? length : 0);
}

static void event_ring_grow(struct event_ring *ring)
{
    const size_t capacity = ring->capacity == 0 ? FIRST_CAPACITY : 2 * ring->capacity;
    struct filed_event *items = memory_alloc(capacity, sizeof *items);
    for (size_t i = 0; i < ring->count; i++) {
        items[i] = *slot(ring, i);
    }
    free(ring->items);
    ring->items = items;
    ring->capacity = capacity;
    ring->first = 0;
}

static void event_ring_drop_oldest(struct event_ring *ring)
{
    ring->first = (ring->first + 1) & (ring->capacity - 1);
    ring->count--;
    ring->stamp++;
}

/* False when the ring is full of later events. */
static bool event_ring_make_room(struct event_ring *ring, size_t limit, double start)
{
    if (ring->count == limit) {
        const double oldest = slot(ring, 0)->start;
        ring->lost_until = fmax(ring->lost_until, fmin(start, oldest));
        if (start < oldest) {
            return false;
        }
        event_ring_drop_oldest(ring);
    } else if (ring->count == ring->capacity) {
        event_ring_grow(ring);
    }
    return true;
}

/* Shifts whichever side is shorter. */
static struct filed_event *event_ring_open_slot(struct event_ring *ring, double start)
{
    const size_t index = event_store_find(ring, nextafter(start, INFINITY));
    if (index < ring->count / 2) {
        ring->first = (ring->first - 1) & (ring->capacity - 1);
        for (size_t i = 0; i < index; i++) {
            *slot(ring, i) = *slot(ring, i + 1);
        }
    } else {
        for (size_t i = ring->count; i > index; i--) {
            *slot(ring, i) = *slot(ring, i - 1);
        }
    }
    ring->count++;
    ring->stamp++;
    return slot(ring, index);
}

/* Keeps only the strings that events still name. */
static void sweep_strings(struct event_store *log)
{
    string_pool_clear(&log->spare_strings);
    for (size_t kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        for (size_t i = 0; i < log->rings[kind].count; i++) {
            uint32_t *texts = slot(&log->rings[kind], i)->texts;
            for (size_t text = 0; text < EVENT_TEXTS; text++) {
                const char *kept = string_pool_get(&log->strings, texts[text]);
                texts[text] = string_pool_intern(&log->spare_strings, kept);
            }
        }
    }
    const struct string_pool swept = log->spare_strings;
    log->spare_strings = log->strings;
    log->strings = swept;
    log->sweep_at = 2 * swept.count + LEAST_SWEEP;
}

void event_store_add(struct event_store *log, const struct event *event, double delivered)
{
    struct event_ring *ring = &log->rings[event->kind];
    const double start = isfinite(event->start) ? event->start : delivered;
    const size_t limit = event_is_pause_time(event) ? PAUSE_RING_LIMIT : RING_LIMIT;
    if (!event_ring_make_room(ring, limit, start)) {
        return;
    }
    if (log->strings.count >= log->sweep_at) {
        sweep_strings(log);
    }
    struct filed_event *filed = event_ring_open_slot(ring, start);
    *filed = (struct filed_event){
        .delivered = delivered,
        .start = start,
        .duration = event->duration,
        .span = event->span,
        .count = event->count,
        .cycle = event->cycle,
        .to_safepoint = event->to_safepoint,
        .heap_before = event->heap_before,
        .heap_after = event->heap_after,
        .texts[TEXT_NAME] = string_pool_intern(&log->strings, event->name),
        .texts[TEXT_CAUSE] = string_pool_intern(&log->strings, event->cause),
        .texts[TEXT_THREAD] = string_pool_intern(&log->strings, event->thread),
        .texts[TEXT_DETAIL] = string_pool_intern(&log->strings, event->detail),
        .stack = event->stack,
        .kind = (uint8_t)event->kind,
        .generation = (uint8_t)event->generation,
        .exact = event->exact,
        .type = event->type,
    };
    ring->reach = fmax(ring->reach, filed_event_end(filed) - start);
}

void event_store_keep(struct event_store *log, enum event_kind kind, double from, double until)
{
    struct event_ring *ring = &log->rings[kind];
    size_t kept = 0;
    ring->reach = 0;
    for (size_t i = 0; i < ring->count; i++) {
        const struct filed_event *filed = slot(ring, i);
        if (filed->delivered >= from && filed->delivered < until) {
            ring->reach = fmax(ring->reach, filed_event_end(filed) - filed->start);
            *slot(ring, kept++) = *filed;
        }
    }
    ring->stamp += ring->count - kept;
    ring->count = kept;
    if (ring->lost_until < from) {
        ring->lost_until = -INFINITY;
    }
}

/* The text came from a field of this size, so it fits. */
static void restore_text(const struct event_store *log, uint32_t id, char *field)
{
    const char *text = string_pool_get(&log->strings, id);
    memcpy(field, text, strlen(text) + 1);
}

struct event event_store_expand(const struct event_store *log, const struct filed_event *filed)
{
    struct event event = {
        .kind = filed->kind,
        .generation = filed->generation,
        .exact = filed->exact,
        .type = filed->type,
        .start = filed->start,
        .duration = filed->duration,
        .span = filed->span,
        .count = filed->count,
        .cycle = filed->cycle,
        .to_safepoint = filed->to_safepoint,
        .heap_before = filed->heap_before,
        .heap_after = filed->heap_after,
        .stack = filed->stack,
    };
    restore_text(log, filed->texts[TEXT_NAME], event.name);
    restore_text(log, filed->texts[TEXT_CAUSE], event.cause);
    restore_text(log, filed->texts[TEXT_THREAD], event.thread);
    restore_text(log, filed->texts[TEXT_DETAIL], event.detail);
    return event;
}

void event_store_clear(struct event_store *log)
{
    for (size_t kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        struct event_ring *ring = &log->rings[kind];
        ring->count = 0;
        ring->lost_until = -INFINITY;
        ring->reach = 0;
        ring->stamp++;
    }
    string_pool_clear(&log->strings);
    log->sweep_at = LEAST_SWEEP;
}

void event_store_free(struct event_store *log)
{
    for (size_t kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        free(log->rings[kind].items);
    }
    string_pool_free(&log->strings);
    string_pool_free(&log->spare_strings);
}
