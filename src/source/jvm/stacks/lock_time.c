#include "source/jvm/stacks/lock_time.h"

#include "base/text.h"
#include "source/derived_metrics.h"

#define EVENT_PERIOD 0.5

static struct lock_place *place_of(struct lock_time *time, const struct watched_thread *thread)
{
    struct event key = {.stack = thread->stack};
    text_copy(key.cause, sizeof key.cause, thread->lock.class);
    derived_metrics_pool_name(thread->name, key.thread, sizeof key.thread);
    const uint64_t hash = (text_hash(key.cause) * 31 + text_hash(key.thread)) * 31 + key.stack;
    for (struct lock_place *place = time->places; place < time->places + time->count; place++) {
        if (place == time->places + MOST_LOCK_PLACES || place->hash == hash) {
            return place;
        }
    }
    struct lock_place *place = &time->places[time->count++];
    *place = (struct lock_place){.hash = hash, .event = event_make(EVENT_LOCK, "Lock", NAN, 0)};
    place->event.exact = false;
    if (time->count <= MOST_LOCK_PLACES) {
        place->event.stack = key.stack;
        text_copy(place->event.cause, sizeof key.cause, key.cause);
        text_copy(place->event.thread, sizeof key.thread, key.thread);
    } else {
        place->event.stack = stack_parse(FRAME_OTHER);
    }
    return place;
}

void lock_time_add(struct lock_time *time, const struct roster *roster, double before, double now)
{
    const double half = (now - before) / 2;
    time->from = time->count == 0 ? before : time->from;
    for (size_t i = 0; i < time->count; i++) {
        time->places[i].event.duration += time->places[i].waiters * half;
        time->places[i].waiters = 0;
    }
    for (size_t i = 0; i < roster->count; i++) {
        const struct watched_thread *thread = &roster->items[i];
        if (thread->lock.lock == 0) {
            continue;
        }
        struct lock_place *place = place_of(time, thread);
        const struct watched_thread *owner = roster_find(roster, thread->lock.owner);
        place->event.duration += half;
        place->most_waiters = fmax(place->most_waiters, ++place->waiters);
        if (owner != NULL && owner->stack != NO_STACK && place < time->places + MOST_LOCK_PLACES) {
            snprintf(place->event.detail, sizeof place->event.detail, "held at %s",
                     stack_site(owner->stack));
        }
    }
}

void lock_time_publish(struct lock_time *time, double now, struct frame *part)
{
    double waiters = 0;
    for (size_t i = 0; i < time->count; i++) {
        waiters += time->places[i].waiters;
    }
    if (waiters == 0 || now - time->from >= EVENT_PERIOD) {
        size_t kept = 0;
        for (size_t i = 0; i < time->count; i++) {
            struct lock_place place = time->places[i];
            place.event.start = round_to_milliseconds(time->from);
            place.event.span = round_to_milliseconds(now - time->from);
            place.event.duration = round_to_milliseconds(place.event.duration);
            place.event.count = place.most_waiters;
            if (place.event.duration > 0) {
                time->total += place.event.duration;
                frame_add_event(part, &place.event);
            }
            place.event.duration = 0;
            place.most_waiters = place.waiters;
            time->places[kept] = place;
            kept += place.waiters > 0;
        }
        time->count = kept;
        time->from = now;
    }
    scalar_qualify(frame_set(part, "lock.time", round_to_milliseconds(time->total)),
                   QUALITY_ESTIMATE, "threads are sampled, so brief waits are seen only by chance");
}
