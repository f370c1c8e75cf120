#include "session/playback/event_cache.h"

#include "base/clock.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* This many of a kind are kept however old they are, so a mark or an alert lasts. */
enum { FEW_EVENTS = 256, SLICES_FOR_FEW = 5 };

static void start_afresh(struct event_cache *cache, double from)
{
    event_log_clear(&cache->log);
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
    for (size_t i = 0; i < cache->lane_count; i++) {
        free(cache->lanes[i].columns);
    }
    free(cache->lanes);
    free(cache->listed);
    stops_free(&cache->stops);
    event_log_free(&cache->log);
    free(cache);
}

void event_cache_add(struct event_cache *cache, const struct tape *tape)
{
    for (size_t i = 0; i < tape->frame->event_count; i++) {
        event_log_add(&cache->log, &tape->frame->events[i], tape->time);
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
        /* A shelf that overflowed has lost events that would fit again now. */
        if (coverage->from > time || isfinite(cache->log.shelves[kind].lost_until)) {
            coverage->from = just_after(time);
            event_log_keep(&cache->log, kind, INFINITY, INFINITY);
        } else {
            event_log_keep(&cache->log, kind, -INFINITY, just_after(time));
        }
        coverage->trim_at = 0;
    }
}

void event_cache_trim(struct vantage *vantage)
{
    struct event_cache *cache = vantage->events;
    for (enum event_kind kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        struct filed_span *coverage = &cache->coverage[kind];
        const struct shelf *shelf = &cache->log.shelves[kind];
        if (shelf->count <= FEW_EVENTS || shelf->count < coverage->trim_at) {
            continue;
        }
        const bool wanted = !vantage_is_forgotten(vantage, coverage->wanted_in);
        const double from = fmin(vantage->position - (wanted ? coverage->wanted : 0),
                                 shelf_at(shelf, shelf->count - FEW_EVENTS)->start);
        if (from > fmax(coverage->from, shelf_at(shelf, 0)->start)) {
            coverage->from = from;
            event_log_keep(&cache->log, kind, from, INFINITY);
        }
        coverage->trim_at = shelf->count + shelf->count / 4;
    }
}

double event_cache_known_from(const struct event_cache *cache, enum event_kind kind)
{
    const double lost_until = cache->log.shelves[kind].lost_until;
    return fmax(cache->coverage[kind].from,
                isinf(lost_until) ? lost_until : just_after(lost_until));
}

/* Those of `kinds` that do not reach back to `from` and could; `*latest` is where they begin. */
static uint32_t falling_short(const struct vantage *vantage, uint32_t kinds, double from,
                              double *latest)
{
    const struct event_cache *cache = vantage->events;
    uint32_t short_kinds = 0;
    *latest = -INFINITY;
    for (unsigned kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        const double covered = cache->coverage[kind].from;
        if ((kinds & EVENT_BIT(kind)) != 0 && covered > from && covered > vantage->frames.start &&
            covered > cache->log.shelves[kind].lost_until) {
            short_kinds |= EVENT_BIT(kind);
            *latest = fmax(*latest, covered);
        }
    }
    return short_kinds;
}

static void file_earlier_frame(struct event_cache *cache, uint32_t kinds, const struct tape *tape)
{
    if (tape->time == cache->jump_time && tape->number > cache->jump_number) {
        return;
    }
    for (size_t i = 0; i < tape->frame->event_count; i++) {
        const struct event *event = &tape->frame->events[i];
        if ((kinds & EVENT_BIT(event->kind)) != 0 &&
            tape->time < cache->coverage[event->kind].from) {
            event_log_add(&cache->log, event, tape->time);
        }
    }
}

/* Other kinds that are on screen, and would want the same frames next, share the pass. */
static uint32_t also_wanting(const struct vantage *vantage, double to)
{
    uint32_t kinds = 0;
    for (unsigned kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        const struct filed_span *coverage = &vantage->events->coverage[kind];
        const bool few = vantage->events->log.shelves[kind].count < FEW_EVENTS;
        if (coverage->from == to && (few || vantage->position - coverage->wanted < to)) {
            kinds |= EVENT_BIT(kind);
        }
    }
    return kinds;
}

static void file_slice(struct vantage *vantage, uint32_t kinds, double from, double to)
{
    const double began = clock_monotonic();
    struct event_cache *cache = vantage->events;
    struct tape *scan = vantage->scan;
    from = fmax(from, fmin(to - vantage_slice(vantage), just_before(to)));
    kinds |= also_wanting(vantage, to);
    for (bool more = vantage_scan_from(vantage, from); more;
         more = tape_advance(scan, just_before(to))) {
        if (scan->time >= from) {
            file_earlier_frame(cache, kinds, scan);
        }
    }
    if (from <= vantage->frames.start) {
        from = vantage->frames.first == 0 ? (double)-INFINITY : vantage->frames.start;
    }
    for (unsigned kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        if ((kinds & EVENT_BIT(kind)) != 0) {
            cache->coverage[kind].from = fmin(cache->coverage[kind].from, from);
        }
    }
    vantage_spend(vantage, began);
}

void event_cache_reach(struct vantage *vantage, uint32_t kinds, double from)
{
    vantage_note_query(vantage);
    /* The margin covers the sway of a column axis, and a few steps back. */
    const double lookback = 1.05 * (vantage->position - from);
    for (unsigned kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        struct filed_span *coverage = &vantage->events->coverage[kind];
        if ((kinds & EVENT_BIT(kind)) != 0 && (lookback >= 0.95 * coverage->wanted ||
                                               !vantage_is_recent(vantage, coverage->wanted_in))) {
            coverage->wanted = lookback;
            coverage->wanted_in = vantage->round;
        }
    }
    double to = 0;
    while ((kinds = falling_short(vantage, kinds, from, &to)) != 0 && vantage_may_fill(vantage)) {
        file_slice(vantage, kinds, vantage->position - lookback, to);
    }
}

static uint32_t with_few(const struct event_cache *cache, uint32_t kinds)
{
    for (unsigned kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        if (cache->log.shelves[kind].count >= FEW_EVENTS) {
            kinds &= ~EVENT_BIT(kind);
        }
    }
    return kinds;
}

void event_cache_reach_for_few(struct vantage *vantage, uint32_t kinds)
{
    const double from = vantage->position - SLICES_FOR_FEW * vantage_slice(vantage);
    double to = 0;
    while ((kinds = falling_short(vantage, with_few(vantage->events, kinds), from, &to)) != 0 &&
           vantage_may_fill(vantage)) {
        file_slice(vantage, kinds, -INFINITY, to);
    }
}
