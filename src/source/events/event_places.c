#include "source/events/event_places.h"

#include "base/memory.h"
#include "source/events/ownership.h"

#include <stdlib.h>

/* A time to safepoint from which a thread is blamed for it. */
#define SLOW_TO_STOP 0.01
#define LONG_OPERATION 0.05

void event_places_take(struct event_places *places, const struct sightings *sightings)
{
    if (places->ring == NULL && sightings->count > 0) {
        places->ring = memory_alloc(KEPT_SIGHTINGS, sizeof *places->ring);
    }
    for (size_t i = 0; i < sightings->count; i++) {
        places->ring[places->count++ % KEPT_SIGHTINGS] = sightings->items[i];
    }
}

/* The latest, which is as good as a random one: so sites get their fair shares. */
static const struct sighting *find(struct event_places *places, enum sighting_kind kind,
                                   double from, double to, const char *thread)
{
    places->wanted |= SIGHTING_BIT(kind);
    for (size_t back = 1; back <= places->count && back <= KEPT_SIGHTINGS; back++) {
        const struct sighting *sighting = &places->ring[(places->count - back) % KEPT_SIGHTINGS];
        if (sighting->at < from) {
            break;
        }
        if (sighting->kind == kind && sighting->at <= to &&
            (thread == NULL || text_equals(thread, sighting->thread))) {
            return sighting;
        }
    }
    return NULL;
}

/* Whoever happens to fill eden asks for a routine collection, and is not to blame for it. */
static const struct sighting *find_requester(struct event_places *places, const struct event *event)
{
    const enum cause_class cause = event->type.cause;
    const double from = event->start - fmax(event->to_safepoint, 0);
    const struct sighting *caller =
        cause == CAUSE_SYSTEM_GC ? find(places, SIGHTING_CALLS_GC, from, event_end(event), NULL)
                                 : NULL;
    const bool is_asked_for = cause == CAUSE_SYSTEM_GC || cause == CAUSE_HUMONGOUS ||
                              cause == CAUSE_HEAP_DUMP || event_is_full(event);
    const bool is_long_operation = event->kind == EVENT_SAFEPOINT &&
                                   event->duration >= LONG_OPERATION &&
                                   !event_is_around_pause(event);
    return caller == NULL && ((is_asked_for && event->kind == EVENT_PAUSE) || is_long_operation)
               ? find(places, SIGHTING_ASKS, from, event_end(event), NULL)
               : caller;
}

static const struct sighting *find_for_stop(struct event_places *places, struct event *event)
{
    if (event->type.phase == PHASE_DEGENERATED || event->type.cause == CAUSE_STALL ||
        event->type.cause == CAUSE_GC_LOCKER) {
        places->wanted |= SIGHTING_BIT(SIGHTING_STALLED);
    }
    const struct sighting *requester = find_requester(places, event);
    const struct sighting *laggard =
        event->to_safepoint >= SLOW_TO_STOP
            ? find(places, SIGHTING_LAGS, event->start - event->to_safepoint - STAMP_RESOLUTION,
                   event->start + STAMP_RESOLUTION, NULL)
            : NULL;
    if (laggard == NULL || (requester != NULL && event->duration > event->to_safepoint)) {
        return requester;
    }
    event_add_detail(event, DETAIL_HELD_UP);
    return laggard;
}

void event_places_annotate(struct event_places *places, struct event *event)
{
    const struct sighting *seen = NULL;
    if (event->kind == EVENT_PACING || event->kind == EVENT_STALL) {
        seen = find(places, event->kind == EVENT_PACING ? SIGHTING_PACED : SIGHTING_STALLED,
                    event->start - STAMP_RESOLUTION, event_end(event), event->thread);
    } else if (event->kind == EVENT_PAUSE || event->kind == EVENT_SAFEPOINT ||
               event->kind == EVENT_CYCLE) {
        seen = find_for_stop(places, event);
    }
    if (seen != NULL && event->stack == NO_STACK) {
        event->stack = seen->stack;
        text_copy(event->thread, sizeof event->thread, seen->thread);
    }
}

void event_places_free(struct event_places *places)
{
    free(places->ring);
}
