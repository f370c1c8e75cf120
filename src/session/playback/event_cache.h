/* The events that the frames up to a vantage's position brought, as far back as is asked for. */
#pragma once

#include "history/event_store.h"
#include "history/stops.h"
#include "session/playback/playhead.h"
#include "session/query/query.h"

struct filed_span {
    double from;   /* the frames from here to the position are filed; -INFINITY for all of them */
    double wanted; /* the longest lookback asked for lately, and the round in which it was */
    uint64_t wanted_in;
    size_t trim_at; /* the count at which the shelf is next cut back to that */
};

struct event_place {
    uint32_t kind;
    uint32_t index;
};

struct lane {
    struct lane_column *columns;
    size_t capacity;
    enum event_kind kind;
    struct axis axis; /* with the rest, what the columns were made from */
    uint64_t stamp;
    double known_from;
    double position;
    uint64_t asked_in;
};

struct event_cache {
    struct event_log log;
    struct filed_span coverage[EVENT_KIND_LIMIT];
    double jump_time;
    uint64_t jump_number; /* later frames with that same time were filed as they came */

    /* The latest answers. */
    struct event_place *listed;
    size_t listed_capacity;
    struct lane *lanes;
    size_t lane_count;
    size_t lane_capacity;
    struct pause_stats pauses;
    struct stops stops;
    uint64_t pauses_stamp; /* each summed over the shelves of stops */
    size_t first_pause;
};

struct event_cache *event_cache_new(void);
void event_cache_free(struct event_cache *cache);

/* The frame after the last one. */
void event_cache_add(struct event_cache *cache, const struct tape *tape);
/* From `left` to `time`, whose frame has that `number`. */
void event_cache_jump(struct event_cache *cache, double left, double time, uint64_t number);
/* Forgets what nobody asks for, where there is much of it. */
void event_cache_trim(struct vantage *vantage);

/* Files the events of `kinds` back to `from`, as far as the budget, frames and shelves allow. */
void event_cache_reach(struct vantage *vantage, uint32_t kinds, double from);
/* Goes back some minutes more for those kinds of which only a few are at hand. */
void event_cache_reach_for_few(struct vantage *vantage, uint32_t kinds);
/* Every event of that kind that starts from this time on is filed. */
double event_cache_known_from(const struct event_cache *cache, enum event_kind kind);
