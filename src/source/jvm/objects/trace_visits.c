/* From the references that wait to their objects, and on to those that they hold. */
#include "source/jvm/objects/tracer.h"

#include "base/clock.h"

#include <math.h>
#include <sys/param.h>

#define MOST_HEAPS 2.0
/* For an object that ZGC has yet to move. Its old place is soon used again, so a visit there could
 * not be told from a later one. */
#define ON_ITS_WAY UINT64_MAX
/* An offset has 32 bits, so in a longer array a later place stands in as the holder. */
#define LONGEST_OFFSET (UINT64_C(1) << 31)

enum { AT_ONCE = 256, ARRAY_SLICE = 4096, ATTEMPTS = 16 };
/* Breadth first finds the shortest paths. Depth first keeps a long queue from growing. */
enum { LONG_QUEUE = 1 << 17 };
/* The dry runs end after 512 MiB of heap, which bounds their time and memory. */
enum { MOST_SCOUTED_PIECES = 2048 };

static void push_slice(struct tracer *tracer, struct pending_reference pending, uint64_t address,
                       uint32_t class, const uint8_t *header)
{
    const struct objects *objects = &tracer->probe->objects;
    const uint64_t length = class_book_word(header, objects->array_length_offset, sizeof(uint32_t));
    const uint64_t count = MIN(length - MIN(pending.next_index, length), ARRAY_SLICE);
    const uint64_t first =
        tracer->probe->classes.items[class].size + pending.next_index * objects->reference_size;
    const uint32_t offset = (uint32_t)(first % LONGEST_OFFSET);
    pending.next_index += (uint32_t)count;
    if (pending.next_index < length) {
        tracer_push(tracer, &tracer->queue, pending);
    }
    tracer_push_fields(tracer, &tracer->queue, address + first - offset,
                       (struct path_step){pending.node, class, offset}, count);
}

/* False for an object that the dry run has met before, or has no room for. */
static bool scout_meets(struct scout *scout, uint64_t address)
{
    scout->is_spent = scout->visited.count >= MOST_SCOUTED_PIECES;
    if (scout->is_spent || !visited_add(&scout->visited, address)) {
        scout->has_returned |= !scout->is_spent && address == scout->origin;
        return false;
    }
    if (key_map_get(&scout->ranks, address) != KEY_MISSING) {
        key_map_set(&scout->ranks, address, scout->rank);
    }
    return true;
}

struct found_object {
    uint64_t address;
    uint64_t size;
    struct known_class *class; /* NULL when there is none to visit */
    uint8_t header[HEADER_ROOM];
};

/* The fields that its visit will want are read ahead. */
static void read_object(struct tracer *tracer, const struct pending_reference *pending,
                        uint64_t address, struct found_object *object)
{
    object->address = address = tracer_settle(tracer, address, object->header);
    struct known_class *known =
        address != 0 ? class_book_decode(&tracer->probe->classes, object->header, &object->size)
                     : NULL;
    /* Mirrors are roots. */
    const bool is_object =
        known != NULL && known->kind != CLASS_MIRROR &&
        (object->size <= BLOCK_SIZE ||
         heap_probe_region_at(tracer->probe, address + object->size - 1) != NULL);
    object->class = is_object ? known : NULL;
    if (is_object && known->kind != CLASS_PRIMITIVES) {
        const uint64_t width = tracer->probe->objects.reference_size;
        const uint64_t from = address + pending->next_index * width;
        const uint64_t to = MIN(address + object->size, from + known->size + ARRAY_SLICE * width);
        for (uint64_t at = from; at < to; at = (at | (BLOCK_SIZE - 1)) + 1) {
            block_cache_want(&tracer->heap, at);
        }
        block_cache_fetch(&tracer->heap);
    }
}

static void visit(struct tracer *tracer, struct pending_reference pending,
                  const struct found_object *object)
{
    const uint64_t address = object->address;
    struct known_class *known = object->class;
    const uint32_t class = (uint32_t)(known - tracer->probe->classes.items);
    if (pending.next_index == 0 && tracer->scout.rank > 0) {
        if (visited_has(&tracer->visited, address) || !scout_meets(&tracer->scout, address)) {
            return;
        }
    } else if (pending.next_index == 0) {
        if (!visited_add(&tracer->visited, address)) {
            return;
        }
        pending.node = holder_tree_reach(&tracer->trace->tree, pending.step, class);
        tracer_charge(tracer, pending.node, known, object->size);
    }
    if (known->kind == CLASS_REFERENCES) {
        push_slice(tracer, pending, address, class, object->header);
    } else if (known->kind != CLASS_PRIMITIVES && pending.next_index == 0) {
        tracer_push_instance(tracer, address, class, pending.node);
    }
    if (known->kind == CLASS_STACK_CHUNK && pending.next_index == 0) {
        tracer_push_stack(tracer, &tracer->parked, &tracer->heap.reader,
                          (struct span){address + known->size, address + object->size},
                          pending.node);
    }
}

/* They stay in the queue meanwhile, where a repair finds them. False: do it again. */
static bool fetch(struct tracer *tracer, size_t first, size_t count, uint64_t *addresses,
                  bool may_wait)
{
    bool is_behind = false;
    for (size_t i = 0; i < count; i++) {
        const struct pending_reference *pending = &tracer->queue.items[first + i];
        const uint64_t reference = tracer_latest_reference(tracer, pending);
        addresses[i] = tracer_resolve(tracer, reference);
        if (addresses[i] == 0 && reference != 0) {
            addresses[i] = ON_ITS_WAY;
            continue;
        }
        if (pending->next_index == 0 && visited_has(&tracer->visited, addresses[i])) {
            addresses[i] = 0;
        }
        if (pending->next_index == 0 && addresses[i] != tracer->scout.origin &&
            visited_has(&tracer->scout.visited, addresses[i])) {
            addresses[i] = 0;
        }
        if (addresses[i] != 0 && !block_cache_want(&tracer->heap, addresses[i])) {
            is_behind = true;
        }
    }
    block_cache_fetch(&tracer->heap);
    if (tracer->heap.fetches + tracer->tables.fetches != tracer->fetches_checked &&
        tracer_follow_collector(tracer)) {
        return false;
    }
    if (is_behind && may_wait) {
        clock_sleep(fmax(tracer->refresh_due - clock_monotonic(), 0));
        tracer_refresh(tracer);
        return false;
    }
    return true;
}

/*
 * What is read only now may be of another object: on a busy host the trace is set aside for whole
 * collections. The rest then go back to the queue, to be repaired.
 */
static void visit_all(struct tracer *tracer, const struct pending_reference *taken,
                      const uint64_t *addresses, size_t count)
{
    size_t done = 0;
    for (; done < count; done++) {
        if (addresses[done] == ON_ITS_WAY) {
            tracer_push(tracer, &tracer->moving, taken[done]);
            continue;
        }
        const uint64_t fetches = tracer->heap.fetches;
        struct found_object object;
        read_object(tracer, &taken[done], addresses[done], &object);
        if (tracer->heap.fetches != fetches && !tracer_is_in_step(tracer)) {
            break;
        }
        if (object.class != NULL) {
            visit(tracer, taken[done], &object);
        }
    }
    if (done < count) {
        tracer_put_back(tracer, taken + done, count - done);
        tracer_refresh(tracer);
    }
}

void tracer_drain(struct tracer *tracer)
{
    struct reference_queue *queue = &tracer->queue;
    while (queue->count - queue->head + tracer->moving.count > 0 && tracer_goes_on(tracer)) {
        if (queue->head == queue->count || tracer->moving.count + AT_ONCE > MOST_DEFERRED) {
            tracer_await_moves(tracer);
            continue;
        }
        const size_t count = MIN(queue->count - queue->head, AT_ONCE);
        const bool is_long = queue->count - queue->head > LONG_QUEUE;
        const size_t first = is_long ? queue->count - count : queue->head;
        uint64_t addresses[AT_ONCE];
        struct pending_reference taken[AT_ONCE];
        bool is_fetched = false;
        for (int attempt = 0; !is_fetched && attempt < ATTEMPTS; attempt++) {
            is_fetched = fetch(tracer, first, count, addresses, attempt == 0);
        }
        memcpy(taken, queue->items + first, count * sizeof *taken);
        queue->count -= is_long ? count : 0;
        queue->head += is_long ? 0 : count;
        /* It cannot keep up with the collector, or goes round objects that keep moving. */
        tracer->trace->is_aborted |=
            !is_fetched || tracer->trace->bytes > MOST_HEAPS * fmax(tracer->expected_bytes,
                                                                    (double)tracer->probe->used);
        visit_all(tracer, taken, addresses, is_fetched ? count : 0);
        tracer->progress->share = fmin(tracer->trace->bytes / tracer->expected_bytes, 1);
    }
}

void tracer_drain_with_soft(struct tracer *tracer)
{
    tracer_drain(tracer);
    while (tracer->soft.count > 0 && tracer_goes_on(tracer)) {
        const struct reference_queue emptied = {.items = tracer->queue.items,
                                                .capacity = tracer->queue.capacity};
        tracer->queue = tracer->soft;
        tracer->soft = emptied;
        tracer_drain(tracer);
    }
}
