#include "session/playback/event_cache.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

static void start_afresh(struct event_cache *cache, double from)
{
    event_store_clear(&cache->log);
    for (size_t kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        cache->coverage[kind].from = from;
        cache->coverage[kind].trim_at = 0;
    }
}

struct event_cache *event_cache_new(void)
{
    struct event_cache *cache = memory_alloc(1, sizeof *cache);
    start_afresh(cache, -INFINITY);
    return cache;
}

void event_cache_free(struct event_cache *cache)
{
    event_store_free(&cache->log);
    free(cache);
}

void event_cache_add(struct event_cache *cache, const struct history_cursor *cursor)
{
    for (size_t i = 0; i < cursor->frame->event_count; i++) {
        event_store_add(&cache->log, &cursor->frame->events[i], cursor->time);
    }
}

void event_cache_jump(struct event_cache *cache, double left, double time, uint64_t number)
{
    cache->jump_time = time;
    cache->jump_number = number;
    if (!(time < left)) {
        start_afresh(cache, just_after(time));
        return;
    }
    for (enum event_kind kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        struct filed_span *coverage = &cache->coverage[kind];
        /* A ring that overflowed has lost events that would fit again now. */
        if (coverage->from > time || isfinite(cache->log.rings[kind].lost_until)) {
            coverage->from = just_after(time);
            event_store_keep(&cache->log, kind, INFINITY, INFINITY);
        } else {
            event_store_keep(&cache->log, kind, -INFINITY, just_after(time));
        }
        coverage->trim_at = 0;
    }
}

void event_cache_trim(struct event_cache *cache, double position, uint64_t oldest_round)
{
    for (enum event_kind kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        struct filed_span *coverage = &cache->coverage[kind];
        const struct event_ring *ring = &cache->log.rings[kind];
        if (ring->count <= FEW_EVENTS || ring->count < coverage->trim_at) {
            continue;
        }
        const bool wanted = coverage->wanted_in >= oldest_round;
        const double from = fmin(position - (wanted ? coverage->wanted : 0),
                                 event_store_at(ring, ring->count - FEW_EVENTS)->start);
        if (from > fmax(coverage->from, event_store_at(ring, 0)->start)) {
            coverage->from = from;
            event_store_keep(&cache->log, kind, from, INFINITY);
        }
        coverage->trim_at = ring->count + ring->count / 4;
    }
}

double event_cache_known_from(const struct event_cache *cache, enum event_kind kind)
{
    const double lost_until = cache->log.rings[kind].lost_until;
    return fmax(cache->coverage[kind].from,
                isinf(lost_until) ? lost_until : just_after(lost_until));
}
