/* The events that the frames up to a playhead's position brought, as far back as is asked for. */
#pragma once

#include "history/event_store.h"
#include "history/history.h"

/* This many of a kind are kept however old they are, so a mark or an alert lasts. */
enum { FEW_EVENTS = 256 };

struct filed_span {
    double from;   /* the frames from here to the position are filed; -INFINITY for all of them */
    double wanted; /* the longest lookback asked for lately, and the round in which it was */
    uint64_t wanted_in;
    size_t trim_at; /* the count at which the ring is next cut back to that */
};

struct event_cache {
    struct event_store log;
    struct filed_span coverage[EVENT_KIND_LIMIT];
    double jump_time;
    uint64_t jump_number; /* later frames with that same time were filed as they came */
};

struct event_cache *event_cache_new(void);
void event_cache_free(struct event_cache *cache);

/* The frame after the last one. */
void event_cache_add(struct event_cache *cache, const struct history_cursor *cursor);
/* From `left` to `time`, whose frame has that `number`. */
void event_cache_jump(struct event_cache *cache, double left, double time, uint64_t number);
/* Forgets what nobody has asked for since that round, where there is much of it. */
void event_cache_trim(struct event_cache *cache, double position, uint64_t oldest_round);

/* Every event of that kind that starts from this time on is filed. */
double event_cache_known_from(const struct event_cache *cache, enum event_kind kind);
