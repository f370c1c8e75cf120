/* The events of a stretch of frames, filed by kind and start, in bounded memory. */
#pragma once

#include "base/string_pool.h"
#include "frame/event.h"

#include <stddef.h>

/* Powers of two. Pauses get more room, because their statistics come from here. */
enum { RING_LIMIT = 4096, PAUSE_RING_LIMIT = 32768 };

enum event_text { TEXT_NAME, TEXT_CAUSE, TEXT_THREAD, TEXT_DETAIL, EVENT_TEXTS };

/* A fifth of the size of a struct event. */
struct filed_event {
    double delivered; /* the time of the frame that brought it */
    double start;
    double duration;
    double span;
    double count;
    double cycle;
    double to_safepoint;
    double heap_before;
    double heap_after;
    uint32_t texts[EVENT_TEXTS];
    uint32_t stack;
    uint8_t kind;
    uint8_t generation;
    bool exact;
    struct event_type type;
};

/* The events of one kind, in order of start. When it is full, the oldest are dropped. */
struct event_ring {
    struct filed_event *items;
    size_t capacity;
    size_t first;
    size_t count;
    double lost_until; /* the latest start among those dropped; -INFINITY for none */
    double reach;      /* no event on it lasts longer */
    uint64_t stamp;    /* grows with each change */
};

struct event_store {
    struct event_ring rings[EVENT_KIND_LIMIT];
    struct string_pool strings;
    struct string_pool spare_strings;
    size_t sweep_at; /* the number of strings at which the unused ones are dropped */
};

/* Also makes a zeroed log ready for use. */
void event_store_clear(struct event_store *log);
void event_store_free(struct event_store *log);

/* Quick near either end. An event with no start is filed at `delivered`. */
void event_store_add(struct event_store *log, const struct event *event, double delivered);
/* Keeps, of one kind, only what the frames from `from` up to `until` brought. */
void event_store_keep(struct event_store *log, enum event_kind kind, double from, double until);

struct event event_store_expand(const struct event_store *log, const struct filed_event *filed);

const struct filed_event *event_store_at(const struct event_ring *ring, size_t index);
/* The index of the first event that starts at or after `time`. */
size_t event_store_find(const struct event_ring *ring, double time);
double filed_event_end(const struct filed_event *filed);
