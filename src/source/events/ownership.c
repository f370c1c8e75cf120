#include "source/events/ownership.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define EACH_OFFER(ownership, offer)                                                               \
    struct offer *offer = (ownership)->offers;                                                     \
    (offer) < (ownership)->offers + MOST_SOURCES;                                                  \
    (offer)++

static double end_of_coverage(const struct offer *offer)
{
    const struct coverages *list = &offer->coverages;
    return list->count > 0 ? list->items[list->count - 1].until : (double)NAN;
}

void ownership_take(struct ownership *ownership, size_t rank, const struct frame *part)
{
    struct offer *offer = &ownership->offers[rank];
    const double covered = end_of_coverage(offer);
    offer->coverages.count = 0;
    for (size_t i = 0; i < part->coverages.count; i++) {
        const struct coverage *coverage = &part->coverages.items[i];
        if ((coverage->kinds & EVENT_BIT(ownership->kind)) != 0) {
            coverages_extend(&offer->coverages, 0, coverage->from, coverage->until);
        }
    }
    offer->is_late &= end_of_coverage(offer) == covered;
    offer->count = offer->coverages.count > 0 ? offer->count - offer->first : 0;
    if (offer->count > 0) {
        memmove(offer->events, offer->events + offer->first, offer->count * sizeof *offer->events);
    }
    offer->first = 0;
    for (size_t i = 0; i < part->event_count && offer->coverages.count > 0; i++) {
        const struct event *event = &part->events[i];
        if ((event_is_pause_time(event) ? EVENT_PAUSE : event->kind) == ownership->kind) {
            *ARRAY_ADD(offer->events, offer->count, offer->capacity) = *event;
        }
    }
}

/* The interval that goes on from `time`; the last one may yet do so. NULL when there is none. */
static const struct coverage *coverage_at(const struct offer *offer, double time)
{
    for (size_t i = offer->coverages.count; i-- > 0;) {
        const struct coverage *coverage = &offer->coverages.items[i];
        const bool may_grow = i + 1 == offer->coverages.count && !offer->is_late;
        if (coverage->from <= time && (time < coverage->until || may_grow)) {
            return coverage;
        }
    }
    return NULL;
}

/* When an offer from `worst` on next begins to cover; INFINITY for never. */
static double next_start(const struct ownership *ownership, const struct offer *worst)
{
    double next = INFINITY;
    for (const struct offer *offer = worst; offer < ownership->offers + MOST_SOURCES; offer++) {
        for (size_t i = 0; i < offer->coverages.count; i++) {
            const double from = offer->coverages.items[i].from;
            next = from > ownership->until && from < next ? from : next;
        }
    }
    return next;
}

static const struct event *next_event(const struct offer *offer)
{
    return offer->first < offer->count ? &offer->events[offer->first] : NULL;
}

static void drop_ended(struct ownership *ownership, double time, const struct offer *spared)
{
    for (EACH_OFFER(ownership, offer)) {
        while (offer != spared && next_event(offer) != NULL &&
               !(event_end(next_event(offer)) > time)) {
            offer->first++;
        }
    }
}

/* Another source's pause at the same time may know its cause, and its time to safepoint. */
static void fill_in(const struct ownership *ownership, const struct offer *own, struct event *pause)
{
    for (const struct offer *offer = ownership->offers + MOST_SOURCES;
         offer-- > ownership->offers;) {
        for (size_t i = offer->first; offer != own && i < offer->count; i++) {
            const struct event *other = &offer->events[i];
            const double shared =
                fmin(event_end(other), event_end(pause)) - fmax(other->start, pause->start);
            if (other->start > event_end(pause) + STAMP_RESOLUTION) {
                break;
            }
            if (isnan(pause->to_safepoint) && shared > -STAMP_RESOLUTION) {
                pause->to_safepoint = other->to_safepoint;
            }
            if (pause->cause[0] == '\0' && pause->generation != GENERATION_NONE &&
                shared > pause->duration / 2) {
                event_set_cause(pause, other->cause);
            }
        }
    }
}

static void deliver_next(struct ownership *ownership, struct offer *offer,
                         const struct delivery *delivery)
{
    struct event *event = &offer->events[offer->first++];
    /* The clocks may differ, so the count is asked whether the sum really had it. */
    if (event_end(event) <= ownership->summed_until) {
        delivery->hole(delivery->context, ownership->kind, event->start, event_end(event));
        return;
    }
    /* A worse source may count the wait around a stop as a part of it, and so end it far later. */
    if ((ownership->fell_back ? event->start : event_end(event)) < ownership->barrier) {
        if (event_end(event) > ownership->barrier - CLOCK_SLACK) {
            delivery->hole(delivery->context, ownership->kind, event->start, event_end(event));
        }
        return;
    }
    if (event->kind == EVENT_PAUSE) {
        drop_ended(ownership, event->start - CLOCK_SLACK, offer);
        fill_in(ownership, offer, event);
    }
    ownership->last_end = fmax(ownership->last_end, event_end(event));
    delivery->event(delivery->context, event);
}

static bool has_event_until(const struct offer *offer, double time)
{
    return next_event(offer) != NULL && event_end(next_event(offer)) <= time;
}

static void hand_over(struct ownership *ownership, struct offer *offer)
{
    if (ownership->owner != offer) {
        ownership->fell_back = ownership->owner != NULL && offer < ownership->owner;
        ownership->owner = offer;
        ownership->barrier = ownership->last_end > 0 ? ownership->last_end + CLOCK_SLACK : 0;
        drop_ended(ownership, ownership->until - CLOCK_SLACK, NULL);
    }
}

/* The counters know the latest pause of each class, even in a time that they cannot cover. */
static void cross_hole(struct ownership *ownership, double to, const struct delivery *delivery)
{
    delivery->hole(delivery->context, ownership->kind, ownership->until, to);
    for (EACH_OFFER(ownership, offer)) {
        while (has_event_until(offer, to) && !next_event(offer)->exact) {
            hand_over(ownership, offer);
            if (has_event_until(offer, to)) {
                deliver_next(ownership, offer, delivery);
            }
        }
    }
    ownership->until = to;
}

static bool is_in_a_gap(const struct ownership *ownership, const struct coverage *coverage)
{
    const struct event *next = next_event(ownership->owner);
    const double clear_from = ownership->last_end + CLOCK_SLACK;
    return next != NULL ? next->start > fmax(clear_from, ownership->until) + CLOCK_SLACK
                        : ownership->last_end == 0 || coverage->until > clear_from + CLOCK_SLACK;
}

/* The end of the first event that the owner should have given and has not; INFINITY for none. */
static double first_missing(struct ownership *ownership)
{
    double first = INFINITY;
    for (EACH_OFFER(ownership, offer)) {
        size_t i = offer->first;
        while (i < offer->count && offer->events[i].start < ownership->until + CLOCK_SLACK) {
            i++;
        }
        if (offer != ownership->owner && i < offer->count) {
            first = fmin(first, event_end(&offer->events[i]));
        }
    }
    return first;
}

/* False when nothing more can be decided now. */
static bool advance(struct ownership *ownership, double deadline, const struct delivery *delivery)
{
    struct offer *best = NULL;
    for (EACH_OFFER(ownership, offer)) {
        best = coverage_at(offer, ownership->until) != NULL ? offer : best;
    }
    if (best == NULL) {
        const double next = next_start(ownership, ownership->offers);
        if (isfinite(next)) {
            cross_hole(ownership, next, delivery);
        }
        return isfinite(next);
    }
    const struct coverage *held =
        ownership->owner != NULL ? coverage_at(ownership->owner, ownership->until) : NULL;
    /* Concurrent work may never leave a gap, and has no total to keep exact. */
    const bool is_concurrent = ownership->kind == EVENT_PHASE || ownership->kind == EVENT_CYCLE;
    if (held == NULL || is_concurrent || is_in_a_gap(ownership, held)) {
        hand_over(ownership, best);
    }
    struct offer *owner = ownership->owner;
    const double limit =
        fmin(coverage_at(owner, ownership->until)->until, next_start(ownership, owner + 1));
    if (has_event_until(owner, fmax(limit, ownership->until))) {
        ownership->until = fmax(ownership->until, event_end(next_event(owner)));
        deliver_next(ownership, owner, delivery);
        return true;
    }
    if (limit > ownership->until) {
        ownership->until = limit;
        return true;
    }
    owner->is_late = first_missing(ownership) < deadline;
    return owner->is_late;
}

bool ownership_decide(struct ownership *ownership, double deadline, const struct delivery *delivery)
{
    bool has_source = false;
    for (EACH_OFFER(ownership, offer)) {
        has_source |= offer->coverages.count > 0;
    }
    while (has_source && advance(ownership, deadline, delivery)) {
        /* Each turn delivers an event, covers more time, or gives up on a source. */
    }
    drop_ended(ownership, ownership->until - CLOCK_SLACK, ownership->owner);
    return has_source;
}

bool ownership_holds_back(const struct ownership *ownership)
{
    bool holds = false;
    for (size_t i = 0; i < MOST_SOURCES; i++) {
        holds |= next_event(&ownership->offers[i]) != NULL;
    }
    return holds;
}

void ownership_free(struct ownership *ownership)
{
    for (EACH_OFFER(ownership, offer)) {
        free(offer->coverages.items);
        free(offer->events);
    }
}
