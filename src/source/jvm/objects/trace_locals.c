/*
 * Nothing tells a stack's references from its leftovers, and one of those may point into the middle
 * of what another thread holds. So a word gives way to any other from which its object is reached.
 */
#include "source/jvm/objects/tracer.h"

#include "source/jvm/objects/marking.h"

#include <stdlib.h>

/* The highest rank goes first. Each dry run has two: for the words that it meets, and its origin.
 */
enum { RANK_DEAD, RANK_UNKNOWN, RANK_FIRST_RUN, RANKS_PER_RUN = 2 };

static uint64_t address_of(const struct pending_reference *local)
{
    return local->reference & ~IS_ADDRESS;
}

/* A dead object's fields are leftovers too. */
static bool is_dead(struct marking *marking, uint64_t address)
{
    const struct region *region = heap_probe_region_at(marking->probe, address);
    marking_enter(marking, region);
    return region != NULL && !marking->probe->epoch.marking &&
           marking_load(marking, address, address + WORD_SIZE) &&
           marking_next(marking, address) > address;
}

/* No earlier run has reached this word, so it outranks them all. */
static void scout_from(struct tracer *tracer, struct pending_reference local)
{
    struct scout *scout = &tracer->scout;
    const size_t parked = tracer->parked.count;
    scout->origin = address_of(&local);
    scout->has_returned = false;
    tracer_push(tracer, &tracer->queue, local);
    tracer_drain(tracer);
    tracer->soft.head = tracer->soft.count = 0;
    tracer->parked.count = parked;
    /* In a circle none is above the others, so they start together. */
    key_map_set(&scout->ranks, scout->origin, scout->rank + !scout->has_returned);
    scout->rank += scout->is_spent ? 0 : RANKS_PER_RUN;
}

/* A collection that copies its array leaves the old one behind, with much the same contents. */
static void put_arrays_first(struct tracer *tracer)
{
    struct reference_queue *locals = &tracer->locals;
    for (size_t i = 0, arrays = 0; i < locals->count; i++) {
        const struct pending_reference local = locals->items[i];
        uint8_t header[HEADER_ROOM];
        uint64_t size = 0;
        const struct known_class *class =
            tracer_settle(tracer, address_of(&local), header) != 0
                ? class_book_decode(&tracer->probe->classes, header, &size)
                : NULL;
        if (class != NULL && class->kind == CLASS_REFERENCES) {
            locals->items[i] = locals->items[arrays];
            locals->items[arrays++] = local;
        }
    }
}

static void rank_locals(struct tracer *tracer)
{
    struct reference_queue *locals = &tracer->locals;
    struct scout *scout = &tracer->scout;
    struct marking marking;
    marking_open(&marking, tracer->probe);
    for (size_t i = 0; i < locals->count; i++) {
        key_map_set(&scout->ranks, address_of(&locals->items[i]), RANK_UNKNOWN);
    }
    put_arrays_first(tracer);
    scout->rank = RANK_FIRST_RUN;
    while (locals->head < locals->count && tracer_goes_on(tracer)) {
        const struct pending_reference local = locals->items[locals->head++];
        if (key_map_get(&scout->ranks, address_of(&local)) != RANK_UNKNOWN) {
            continue;
        }
        if (is_dead(&marking, address_of(&local))) {
            key_map_set(&scout->ranks, address_of(&local), RANK_DEAD);
        } else {
            scout_from(tracer, local);
        }
    }
    locals->head = locals->count = 0;
    visited_free(&scout->visited);
    *scout = (struct scout){.ranks = scout->ranks};
    marking_close(&marking);
}

static int highest_first(const void *left, const void *right)
{
    const struct pending_reference *a = left;
    const struct pending_reference *b = right;
    return a->node != b->node
               ? (a->node < b->node ? 1 : -1)
               : (a->step.parent > b->step.parent) - (a->step.parent < b->step.parent);
}

static void follow_by_rank(struct tracer *tracer)
{
    struct reference_queue *locals = &tracer->locals;
    for (size_t i = 0; i < locals->count; i++) {
        const size_t rank = key_map_get(&tracer->scout.ranks, address_of(&locals->items[i]));
        locals->items[i].node = rank != KEY_MISSING ? (uint32_t)rank : RANK_UNKNOWN;
    }
    if (locals->count > 0) {
        qsort(locals->items, locals->count, sizeof *locals->items, highest_first);
    }
    while (locals->head < locals->count && tracer_goes_on(tracer)) {
        const uint32_t rank = locals->items[locals->head].node;
        while (locals->head < locals->count && locals->items[locals->head].node == rank) {
            tracer_push(tracer, &tracer->queue, locals->items[locals->head++]);
        }
        tracer_drain(tracer);
    }
    locals->head = locals->count = 0;
    tracer_drain_with_soft(tracer);
}

static void push_all_stacks(struct tracer *tracer, const struct key_map *nodes)
{
    tracer_push_locals(tracer, nodes);
    for (size_t i = 0; i < tracer->parked.count; i++) {
        tracer_push(tracer, &tracer->locals, tracer->parked.items[i]);
    }
}

void tracer_follow_locals(struct tracer *tracer, const struct key_map *nodes)
{
    push_all_stacks(tracer, nodes);
    rank_locals(tracer);
    /* A stack changes while it is read, and may lead to the stack of another virtual thread. */
    for (int look = 0; (look < 2 || tracer->parked.count > 0) && tracer_goes_on(tracer); look++) {
        push_all_stacks(tracer, nodes);
        tracer->parked.count = 0;
        follow_by_rank(tracer);
    }
    key_map_free(&tracer->scout.ranks);
}
