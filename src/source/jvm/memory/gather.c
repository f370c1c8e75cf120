#include "source/jvm/memory/gather.h"

#include "base/memory.h"

#include <stdlib.h>

/* Another range costs about as much as copying this from no cache, and such a gap is mapped. */
enum { WIDEST_GAP = 1024, BYTES_AT_ONCE = 128 << 10 };

struct gather_slot {
    uint64_t address;
    uint32_t index;
    uint32_t range; /* in the batch */
};

void gather_clear(struct gather *gather)
{
    gather->count = 0;
    gather->sorted = true;
}

void gather_add(struct gather *gather, uint64_t address, size_t index)
{
    ARRAY_GROW(gather->slots, gather->capacity, gather->count + 1);
    gather->sorted &= gather->count == 0 || gather->slots[gather->count - 1].address <= address;
    gather->slots[gather->count++] =
        (struct gather_slot){.address = address, .index = (uint32_t)index};
}

/* Returns the slot after the last one queued. */
static size_t queue_from(struct gather *gather, size_t next, size_t size)
{
    struct batch *batch = &gather->batch;
    batch_clear(batch);
    for (uint64_t queued = 0; next < gather->count && queued < BYTES_AT_ONCE; next++) {
        struct gather_slot *slot = &gather->slots[next];
        struct range *last = batch->count > 0 ? &batch->ranges[batch->count - 1] : NULL;
        if (last != NULL && last->length > 0 &&
            slot->address - last->address <= last->length + WIDEST_GAP) {
            const uint64_t length = slot->address - last->address + size;
            queued += length - last->length;
            last->length = length;
        } else {
            batch_add(batch, slot->address, size);
            queued += size;
        }
        slot->range = (uint32_t)batch->count - 1;
    }
    return next;
}

void gather_run(struct gather *gather, const struct reader *reader, size_t size,
                const struct gather_visitor *visitor)
{
    if (!gather->sorted && gather->count > 0) {
        qsort(gather->slots, gather->count, sizeof *gather->slots, compare_addresses);
        gather->sorted = true;
    }
    for (size_t next = 0; next < gather->count;) {
        const size_t end = queue_from(gather, next, size);
        batch_run(&gather->batch, reader);
        for (; next < end; next++) {
            const struct gather_slot *slot = &gather->slots[next];
            const uint64_t offset = slot->address - gather->batch.ranges[slot->range].address;
            visitor->visit(visitor->context, slot->index,
                           cursor_slice(batch_bytes(&gather->batch, slot->range), offset, size));
        }
    }
}

void gather_free(struct gather *gather)
{
    free(gather->slots);
    batch_free(&gather->batch);
}
