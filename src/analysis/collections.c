#include "analysis/collections.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>

enum {
    LONGEST_SEARCH = 2048, /* collections that may run inside one old cycle */
    NEARBY = 8,
};

#define UNFILED (NO_OWNER - 1)

static bool is_wait(const struct event *event)
{
    return event->kind == EVENT_PACING || event->kind == EVENT_STALL;
}

static struct collection *find_by_id(struct collections *collections, double id)
{
    for (size_t back = 1; back <= collections->count && back <= LONGEST_SEARCH; back++) {
        struct collection *collection = &collections->items[collections->count - back];
        if (collection->id == id) {
            return collection;
        }
        /* Ids rise with time; by a few steps only are they out of order. */
        if (collection->id < id - NEARBY) {
            break;
        }
    }
    return NULL;
}

/* A polled cycle lags at both ends, so it is the collection that it overlaps. */
static bool is_whole_of(const struct event *cycle, const struct collection *collection)
{
    return (!collection->finished && collection->start == cycle->start) ||
           (!cycle->exact && collection->concurrent && !isnan(collection->id) &&
            cycle->start <= collection->end);
}

/* A minor collection may run inside an old one, and has no part in it. */
static bool is_beside(const struct event *event, const struct collection *collection)
{
    return event->generation == GENERATION_OLD && collection->generation == GENERATION_YOUNG;
}

static bool is_unknown_pause(const struct event *event)
{
    return event->kind == EVENT_PAUSE && event->type.phase == PHASE_UNKNOWN;
}

/* For an event with no id. A pause that is a whole collection belongs to no other. */
static struct collection *find_by_time(struct collections *collections, const struct event *event)
{
    const bool stands_alone = event_is_collection(event);
    if (event->kind == EVENT_CYCLE && collections->count > 0) {
        /* Its first part may be listed before it. */
        struct collection *last = &collections->items[collections->count - 1];
        return is_whole_of(event, last) ? last : NULL;
    }
    for (size_t back = 1; back <= collections->count && back <= NEARBY && !stands_alone; back++) {
        struct collection *collection = &collections->items[collections->count - back];
        /* Polling misses whole cycles, so a polled pause may be of a later one. */
        const bool may_go_on =
            event->kind != EVENT_PAUSE || (event->exact && !is_unknown_pause(event));
        const bool open = !collection->finished && back == 1 && may_go_on;
        if ((event->start <= collection->end || open) && collection->concurrent &&
            !is_beside(event, collection)) {
            return collection;
        }
    }
    return NULL;
}

static struct collection *begin_collection(struct collections *collections,
                                           const struct event *event)
{
    struct collection *collection =
        ARRAY_ADD(collections->items, collections->count, collections->capacity);
    *collection = (struct collection){
        .id = event->cycle,
        .start = event->start,
        .end = event->start,
        .exact = true,
        .paused = NAN,
        .waited = NAN,
        .heap_before = NAN,
        .heap_after = NAN,
    };
    return collection;
}

static double plus(double sum, double number)
{
    return isnan(number) ? sum : isnan(sum) ? number : sum + number;
}

static void add_part(struct collection *collection, const struct event *event)
{
    const bool whole = event->kind == EVENT_CYCLE;
    const bool stands_alone = event_is_collection(event);
    const bool latest = event_end(event) >= collection->end;
    collection->end = latest ? event_end(event) : collection->end;
    collection->exact = collection->exact && (event->exact || event->kind == EVENT_PHASE);
    collection->concurrent = collection->concurrent || (!stands_alone && !is_unknown_pause(event));
    collection->finished = collection->finished || whole || stands_alone;
    if (stands_alone && collection->worst != PHASE_FULL) {
        collection->worst = event_is_full(event) ? PHASE_FULL : event->type.phase;
    }
    if (event->kind == EVENT_PAUSE) {
        collection->paused = plus(collection->paused, event->duration);
    }
    if (event->generation > collection->generation) {
        collection->generation = event->generation;
    }
    if (event->cause[0] != '\0' && (whole || collection->cause[0] == '\0')) {
        text_copy(collection->cause, sizeof collection->cause, event->cause);
        collection->type.cause = event->type.cause;
    }
    collection->type.flags |= event->type.flags;
    if (!isnan(event->heap_before) && (whole || isnan(collection->heap_before))) {
        collection->heap_before = event->heap_before;
    }
    if (!isnan(event->heap_after) && (whole || !collection->has_whole_heap)) {
        collection->heap_after = event->heap_after;
        collection->has_whole_heap = whole;
    }
}

static uint32_t file_part(struct collections *collections, const struct event *event)
{
    struct collection *collection = isnan(event->cycle) ? find_by_time(collections, event)
                                                        : find_by_id(collections, event->cycle);
    collection = collection != NULL ? collection : begin_collection(collections, event);
    add_part(collection, event);
    return (uint32_t)(collection - collections->items);
}

/* The collection that overlaps most of the wait, among the last few that began before its end. */
static struct collection *find_awaited(struct collections *collections, const struct event *wait)
{
    size_t after = 0;
    for (size_t high = collections->count; after < high;) {
        const size_t middle = after + (high - after) / 2;
        if (collections->items[middle].start <= event_end(wait)) {
            after = middle + 1;
        } else {
            high = middle;
        }
    }
    struct collection *best = NULL;
    double most = 0;
    for (size_t back = 1; back <= after && back <= NEARBY; back++) {
        struct collection *collection = &collections->items[after - back];
        const double overlap =
            fmin(collection->end, event_end(wait)) - fmax(collection->start, wait->start);
        if (overlap > most || (best == NULL && overlap == 0)) {
            best = collection;
            most = overlap;
        }
    }
    return best;
}

static uint32_t file_wait(struct collections *collections, const struct event *wait)
{
    struct collection *collection =
        isnan(wait->cycle) ? find_awaited(collections, wait) : find_by_id(collections, wait->cycle);
    if (collection == NULL) {
        return NO_OWNER;
    }
    collection->waited = plus(collection->waited, wait->duration);
    collection->waits_polled = collection->waits_polled || !wait->exact;
    return (uint32_t)(collection - collections->items);
}

void collections_assemble(struct collections *collections, event_getter *get, const void *list,
                          size_t count)
{
    collections->event_count = count;
    collections->count = 0;
    ARRAY_GROW(collections->owners, collections->owner_capacity, count);
    for (size_t i = 0; i < count; i++) {
        const struct event event = get(list, i);
        collections->owners[i] = is_wait(&event) ? UNFILED : file_part(collections, &event);
    }
    /* Waits come last, since one may start before the collection that it waited for. */
    for (size_t i = 0; i < count; i++) {
        if (collections->owners[i] == UNFILED) {
            const struct event event = get(list, i);
            collections->owners[i] = file_wait(collections, &event);
        }
    }
}

void collections_free(struct collections *collections)
{
    free(collections->items);
    free(collections->owners);
}
