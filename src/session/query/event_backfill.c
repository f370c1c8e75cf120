#include "session/query/event_backfill.h"

#include "base/clock.h"

#include <math.h>

enum { SLICES_FOR_FEW = 5 };

/* Those of `kinds` that do not reach back to `from` and could; `*latest` is where they begin. */
static uint32_t falling_short(const struct playhead *playhead, uint32_t kinds, double from,
                              double *latest)
{
    const struct event_cache *cache = playhead->events;
    uint32_t short_kinds = 0;
    *latest = -INFINITY;
    for (unsigned kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        const double covered = cache->coverage[kind].from;
        if ((kinds & EVENT_BIT(kind)) != 0 && covered > from && covered > playhead->frames.start &&
            covered > cache->log.rings[kind].lost_until) {
            short_kinds |= EVENT_BIT(kind);
            *latest = fmax(*latest, covered);
        }
    }
    return short_kinds;
}

static void file_earlier_frame(struct event_cache *cache, uint32_t kinds,
                               const struct history_cursor *cursor)
{
    if (cursor->time == cache->jump_time && cursor->number > cache->jump_number) {
        return;
    }
    for (size_t i = 0; i < cursor->frame->event_count; i++) {
        const struct event *event = &cursor->frame->events[i];
        if ((kinds & EVENT_BIT(event->kind)) != 0 &&
            cursor->time < cache->coverage[event->kind].from) {
            event_store_add(&cache->log, event, cursor->time);
        }
    }
}

/* Other kinds that are on screen, and would want the same frames next, share the pass. */
static uint32_t also_wanting(const struct playhead *playhead, double to)
{
    uint32_t kinds = 0;
    for (unsigned kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        const struct filed_span *coverage = &playhead->events->coverage[kind];
        const bool few = playhead->events->log.rings[kind].count < FEW_EVENTS;
        if (coverage->from == to && (few || playhead->position - coverage->wanted < to)) {
            kinds |= EVENT_BIT(kind);
        }
    }
    return kinds;
}

static void file_slice(struct playhead *playhead, uint32_t kinds, double from, double to)
{
    const double began = clock_monotonic();
    struct event_cache *cache = playhead->events;
    struct history_cursor *scan = playhead->scan;
    from = fmax(from, fmin(to - playhead_slice(playhead), just_before(to)));
    kinds |= also_wanting(playhead, to);
    for (bool more = playhead_scan_from(playhead, from); more;
         more = history_cursor_advance(scan, just_before(to))) {
        if (scan->time >= from) {
            file_earlier_frame(cache, kinds, scan);
        }
    }
    if (from <= playhead->frames.start) {
        from = playhead->frames.first == 0 ? (double)-INFINITY : playhead->frames.start;
    }
    for (unsigned kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        if ((kinds & EVENT_BIT(kind)) != 0) {
            cache->coverage[kind].from = fmin(cache->coverage[kind].from, from);
        }
    }
    playhead_spend(playhead, began);
}

void event_backfill(struct playhead *playhead, uint32_t kinds, double from)
{
    playhead_note_query(playhead);
    /* The margin covers the sway of a column axis, and a few steps back. */
    const double lookback = 1.05 * (playhead->position - from);
    for (unsigned kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        struct filed_span *coverage = &playhead->events->coverage[kind];
        if ((kinds & EVENT_BIT(kind)) != 0 &&
            (lookback >= 0.95 * coverage->wanted ||
             !playhead_is_recent(playhead, coverage->wanted_in))) {
            coverage->wanted = lookback;
            coverage->wanted_in = playhead->round;
        }
    }
    double to = 0;
    while ((kinds = falling_short(playhead, kinds, from, &to)) != 0 &&
           playhead_may_fill(playhead)) {
        file_slice(playhead, kinds, playhead->position - lookback, to);
    }
}

static uint32_t with_few(const struct event_cache *cache, uint32_t kinds)
{
    for (unsigned kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        if (cache->log.rings[kind].count >= FEW_EVENTS) {
            kinds &= ~EVENT_BIT(kind);
        }
    }
    return kinds;
}

void event_backfill_few(struct playhead *playhead, uint32_t kinds)
{
    const double from = playhead->position - SLICES_FOR_FEW * playhead_slice(playhead);
    double to = 0;
    while ((kinds = falling_short(playhead, with_few(playhead->events, kinds), from, &to)) != 0 &&
           playhead_may_fill(playhead)) {
        file_slice(playhead, kinds, -INFINITY, to);
    }
}
