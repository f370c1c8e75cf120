#include "history/event_store.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 32, LEAST_SWEEP = 1024 };

static struct filed_event *slot(const struct shelf *shelf, size_t index)
{
    return &shelf->ring[(shelf->first + index) & (shelf->capacity - 1)];
}

const struct filed_event *shelf_at(const struct shelf *shelf, size_t index)
{
    return slot(shelf, index);
}

size_t shelf_find(const struct shelf *shelf, double time)
{
    size_t low = 0;
    size_t high = shelf->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (slot(shelf, middle)->start < time) {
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

static void shelf_grow(struct shelf *shelf)
{
    const size_t capacity = shelf->capacity == 0 ? FIRST_CAPACITY : 2 * shelf->capacity;
    struct filed_event *ring = memory_alloc(capacity, sizeof *ring);
    for (size_t i = 0; i < shelf->count; i++) {
        ring[i] = *slot(shelf, i);
    }
    free(shelf->ring);
    shelf->ring = ring;
    shelf->capacity = capacity;
    shelf->first = 0;
}

static void shelf_drop_oldest(struct shelf *shelf)
{
    shelf->first = (shelf->first + 1) & (shelf->capacity - 1);
    shelf->count--;
    shelf->stamp++;
}

/* False when the shelf is full of later events. */
static bool shelf_make_room(struct shelf *shelf, size_t limit, double start)
{
    if (shelf->count == limit) {
        const double oldest = slot(shelf, 0)->start;
        shelf->lost_until = fmax(shelf->lost_until, fmin(start, oldest));
        if (start < oldest) {
            return false;
        }
        shelf_drop_oldest(shelf);
    } else if (shelf->count == shelf->capacity) {
        shelf_grow(shelf);
    }
    return true;
}

/* Shifts whichever side is shorter. */
static struct filed_event *shelf_open_slot(struct shelf *shelf, double start)
{
    const size_t index = shelf_find(shelf, nextafter(start, INFINITY));
    if (index < shelf->count / 2) {
        shelf->first = (shelf->first - 1) & (shelf->capacity - 1);
        for (size_t i = 0; i < index; i++) {
            *slot(shelf, i) = *slot(shelf, i + 1);
        }
    } else {
        for (size_t i = shelf->count; i > index; i--) {
            *slot(shelf, i) = *slot(shelf, i - 1);
        }
    }
    shelf->count++;
    shelf->stamp++;
    return slot(shelf, index);
}

/* Keeps only the strings that events still name. */
static void sweep_strings(struct event_log *log)
{
    string_pool_clear(&log->spare_strings);
    for (size_t kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        for (size_t i = 0; i < log->shelves[kind].count; i++) {
            uint32_t *texts = slot(&log->shelves[kind], i)->texts;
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

void event_log_add(struct event_log *log, const struct event *event, double delivered)
{
    struct shelf *shelf = &log->shelves[event->kind];
    const double start = isfinite(event->start) ? event->start : delivered;
    const size_t limit = event_is_pause_time(event) ? PAUSE_SHELF_LIMIT : SHELF_LIMIT;
    if (!shelf_make_room(shelf, limit, start)) {
        return;
    }
    if (log->strings.count >= log->sweep_at) {
        sweep_strings(log);
    }
    struct filed_event *filed = shelf_open_slot(shelf, start);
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
        .kind = (uint8_t)event->kind,
        .generation = (uint8_t)event->generation,
        .exact = event->exact,
        .type = event->type,
    };
    shelf->reach = fmax(shelf->reach, filed_event_end(filed) - start);
}

void event_log_keep(struct event_log *log, enum event_kind kind, double from, double until)
{
    struct shelf *shelf = &log->shelves[kind];
    size_t kept = 0;
    shelf->reach = 0;
    for (size_t i = 0; i < shelf->count; i++) {
        const struct filed_event *filed = slot(shelf, i);
        if (filed->delivered >= from && filed->delivered < until) {
            shelf->reach = fmax(shelf->reach, filed_event_end(filed) - filed->start);
            *slot(shelf, kept++) = *filed;
        }
    }
    shelf->stamp += shelf->count - kept;
    shelf->count = kept;
    if (shelf->lost_until < from) {
        shelf->lost_until = -INFINITY;
    }
}

/* The text came from a field of this size, so it fits. */
static void restore_text(const struct event_log *log, uint32_t id, char *field)
{
    const char *text = string_pool_get(&log->strings, id);
    memcpy(field, text, strlen(text) + 1);
}

struct event event_log_expand(const struct event_log *log, const struct filed_event *filed)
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
    };
    restore_text(log, filed->texts[TEXT_NAME], event.name);
    restore_text(log, filed->texts[TEXT_CAUSE], event.cause);
    restore_text(log, filed->texts[TEXT_THREAD], event.thread);
    restore_text(log, filed->texts[TEXT_DETAIL], event.detail);
    return event;
}

void event_log_clear(struct event_log *log)
{
    for (size_t kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        struct shelf *shelf = &log->shelves[kind];
        shelf->count = 0;
        shelf->lost_until = -INFINITY;
        shelf->reach = 0;
        shelf->stamp++;
    }
    string_pool_clear(&log->strings);
    log->sweep_at = LEAST_SWEEP;
}

void event_log_free(struct event_log *log)
{
    for (size_t kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        free(log->shelves[kind].ring);
    }
    string_pool_free(&log->strings);
    string_pool_free(&log->spare_strings);
}
