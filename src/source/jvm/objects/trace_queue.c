/* From objects and stacks to references that wait their turn. */
#include "source/jvm/objects/tracer.h"

#include "base/memory.h"

#include <sys/param.h>

enum { MOST_PENDING = 1 << 20, FIELDS_AT_ONCE = 512 };

static void append(struct tracer *tracer, struct reference_queue *queue,
                   struct pending_reference pending)
{
    if (queue->count == queue->capacity && queue->head > queue->count / 4) {
        queue->count -= queue->head;
        memmove(queue->items, queue->items + queue->head, queue->count * sizeof *queue->items);
        queue->head = 0;
    }
    if (queue->count == MOST_PENDING) {
        tracer->trace->has_overflowed = true;
    } else if (queue->count < queue->capacity) {
        queue->items[queue->count++] = pending;
    } else {
        *ARRAY_ADD(queue->items, queue->count, queue->capacity) = pending;
    }
}

void tracer_push(struct tracer *tracer, struct reference_queue *queue,
                 struct pending_reference pending)
{
    pending.reference = tracer_pin(tracer, pending.reference);
    append(tracer, queue->count != MOST_DEFERRED ? queue : &tracer->queue, pending);
}

void tracer_put_back(struct tracer *tracer, const struct pending_reference *taken, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        append(tracer, &tracer->queue, taken[i]);
    }
}

uint64_t tracer_widen(const struct tracer *tracer, uint64_t field)
{
    const struct objects *objects = &tracer->probe->objects;
    if (objects->reference_size == WORD_SIZE) {
        return field > LARGEST_NULL ? field & ~IS_ADDRESS : 0;
    }
    return field != 0 ? objects->reference_base + (field << objects->reference_shift) : 0;
}

void tracer_push_fields(struct tracer *tracer, struct reference_queue *queue, uint64_t holder,
                        struct path_step step, size_t count)
{
    const size_t width = tracer->probe->objects.reference_size;
    uint8_t fields[FIELDS_AT_ONCE * WORD_SIZE];
    for (size_t part = 0; count > 0; count -= part) {
        part = MIN(count, FIELDS_AT_ONCE);
        block_cache_read(&tracer->heap, holder + step.offset, fields, part * width);
        for (size_t i = 0; i < part; i++, step.offset += (uint32_t)width) {
            const uint64_t reference =
                tracer_widen(tracer, class_book_word(fields, (int64_t)(i * width), width));
            if (reference != 0) {
                tracer_push(tracer, queue,
                            (struct pending_reference){
                                .reference = reference, .holder = holder, .step = step});
            }
        }
    }
}

void tracer_push_instance(struct tracer *tracer, uint64_t address, uint32_t class, uint32_t node)
{
    struct class_shapes *shapes = tracer->trace->tree.shapes;
    const struct class_shape *shape = class_shapes_get(shapes, class);
    for (uint32_t i = 0; i < shape->run_count; i++) {
        const struct reference_run *run = &shapes->runs[shape->first_run + i];
        tracer_push_fields(tracer, &tracer->queue, address,
                           (struct path_step){node, class, run->offset}, run->count);
    }
    if (shape->holds_softly) {
        tracer_push_fields(tracer, &tracer->soft, address,
                           (struct path_step){node, class, (uint32_t)shapes->referent_offset}, 1);
    }
}

enum { LEAST_COLOUR_BITS = 13 };

static void push_address(struct tracer *tracer, struct reference_queue *queue, uint64_t pointer,
                         uint32_t node)
{
    const uint64_t address = heap_probe_address(tracer->probe, pointer);
    if (pointer != 0 && heap_probe_region_at(tracer->probe, address) != NULL &&
        !visited_has(&tracer->visited, address)) {
        tracer_push(tracer, queue,
                    (struct pending_reference){.reference = address | IS_ADDRESS,
                                               .step = {node, 0, STEP_LOCAL}});
    }
}

static void push_candidate(struct tracer *tracer, struct reference_queue *queue, uint64_t pointer,
                           uint32_t node)
{
    const struct forwarding *forwarding = &tracer->forwarding;
    const uint64_t bit = tracer->probe->careful.heap_bit;
    /* Generational ZGC colours a virtual thread's references once it has met its stack. */
    if (forwarding->generational && queue == &tracer->parked &&
        pointer >> LEAST_COLOUR_BITS >= bit) {
        push_address(tracer, queue, forwarding_resolve(forwarding, pointer), node);
    }
    if (pointer % tracer->probe->classes.alignment != 0 ||
        (bit != 0 && (pointer < bit || pointer >= 8 * bit))) {
        return;
    }
    push_address(tracer, queue,
                 forwarding->generational ? pointer : forwarding_resolve(forwarding, pointer),
                 node);
    /* Generational ZGC corrects a stack frame by frame, and no colour tells how far it has got. */
    for (size_t table = 0; table < FORWARDING_TABLES && forwarding->generational; table++) {
        push_address(tracer, queue, forwarding_guess(forwarding, table, pointer), node);
    }
}

/* Compiled frames hold narrow references too. */
void tracer_push_stack(struct tracer *tracer, struct reference_queue *queue,
                       const struct reader *reader, struct span stack, uint32_t node)
{
    uint64_t words[BLOCK_SIZE / WORD_SIZE];
    for (uint64_t end = stack.end / WORD_SIZE * WORD_SIZE, length = 0;
         end >= stack.start + WORD_SIZE; end -= length) {
        length = MIN((end - stack.start) / WORD_SIZE * WORD_SIZE, (end - 1) % BLOCK_SIZE + 1);
        if (!reader_read(reader, end - length, words, length)) {
            return;
        }
        for (size_t i = length / WORD_SIZE; i-- > 0;) {
            push_candidate(tracer, queue, words[i], node);
            for (unsigned half = 0; half < 2 && tracer->probe->objects.reference_size < WORD_SIZE;
                 half++) {
                push_candidate(tracer, queue,
                               tracer_widen(tracer, words[i] >> (32 * half) & UINT32_MAX), node);
            }
        }
    }
}

void tracer_charge(struct tracer *tracer, uint32_t node, struct known_class *class, uint64_t size)
{
    struct heap_trace *trace = tracer->trace;
    struct class_count *count =
        tally_at(&trace->tally, class_book_name(&tracer->probe->classes, class));
    count->objects++;
    count->live_bytes += (double)size;
    trace->tree.nodes[node].objects++;
    trace->tree.nodes[node].bytes += (double)size;
    trace->bytes += (double)size;
}
