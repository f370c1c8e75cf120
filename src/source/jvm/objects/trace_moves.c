/* References that are in doubt, or whose objects ZGC has yet to move. */
#include "source/jvm/objects/tracer.h"

#include "base/clock.h"

#define RELOCATION_POLL 0.001
/* The most that a trace waits in all for ZGC to move what it has begun to. */
#define RELOCATION_PATIENCE 5.0
/* When no awaited object has moved for so long, they are dead. */
#define LONGEST_STANDSTILL 0.2

/* A region that was emptied and filled again between two refreshes can look as it did. */
static bool holder_is_there(struct tracer *tracer, const struct pending_reference *pending)
{
    struct class_book *book = &tracer->probe->classes;
    uint8_t header[2 * WORD_SIZE];
    block_cache_read(&tracer->heap, pending->holder, header, sizeof header);
    const struct known_class *class = class_book_class_of(book, header);
    if (class != NULL &&
        (pending->step.parent == NO_NODE ? class->kind == CLASS_MIRROR
                                         : class == &book->items[pending->step.holder])) {
        return true;
    }
    const struct region *region = heap_probe_region_at(tracer->probe, pending->holder);
    return region != NULL && region->state == REGION_HUMONGOUS;
}

uint64_t tracer_latest_reference(struct tracer *tracer, const struct pending_reference *pending)
{
    if (!pending->is_doubtful || pending->holder == 0 || !holder_is_there(tracer, pending)) {
        return pending->reference;
    }
    uint64_t field = 0;
    block_cache_read(&tracer->heap, pending->holder + pending->step.offset, &field,
                     tracer->probe->objects.reference_size);
    return tracer_widen(tracer, field);
}

/* Gives those whose objects have arrived back to the queue. False when none has. */
static bool take_arrivals(struct tracer *tracer)
{
    struct reference_queue *moving = &tracer->moving;
    const size_t count = moving->count;
    block_cache_clear(&tracer->tables);
    block_cache_clear(&tracer->heap);
    tracer_follow_collector(tracer);
    moving->count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct pending_reference pending = moving->items[i];
        const uint64_t reference = tracer_latest_reference(tracer, &pending);
        if (reference == 0 || tracer_resolve(tracer, reference) != 0) {
            /* The relocation goes on, then. */
            tracer->has_waited_in_vain &= reference == 0;
            tracer_push(tracer, &tracer->queue, pending);
        } else {
            moving->items[moving->count++] = pending;
        }
    }
    return moving->count < count;
}

bool tracer_waits_on(struct tracer *tracer, double since)
{
    if (clock_monotonic() >= since + LONGEST_STANDSTILL || tracer->waited >= RELOCATION_PATIENCE ||
        !tracer_goes_on(tracer)) {
        return false;
    }
    clock_sleep(RELOCATION_POLL);
    tracer->waited += RELOCATION_POLL;
    return true;
}

void tracer_await_moves(struct tracer *tracer)
{
    const double since = clock_monotonic();
    while (!take_arrivals(tracer)) {
        if (tracer->has_waited_in_vain || !tracer_waits_on(tracer, since)) {
            tracer->has_waited_in_vain = true;
            tracer->moving.count = 0;
            return;
        }
    }
}
