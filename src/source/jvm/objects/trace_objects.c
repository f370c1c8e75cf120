/* From a reference to the object that it stands for now. */
#include "source/jvm/objects/tracer.h"

enum { SHORT_HEADER = 3 * WORD_SIZE };

static uint64_t look_up(const struct forwarding *forwarding, uint64_t reference)
{
    if ((reference & IS_LEAVING) == IS_LEAVING) {
        return forwarding_follow(forwarding, reference & ~IS_LEAVING);
    }
    return (reference & IS_ADDRESS) != 0 ? reference : forwarding_resolve(forwarding, reference);
}

uint64_t tracer_pin(struct tracer *tracer, uint64_t reference)
{
    const uint64_t address =
        tracer->probe->careful.heap_bit != 0 ? look_up(&tracer->forwarding, reference) : 0;
    return address != 0 ? (heap_probe_address(tracer->probe, address) & ~IS_LEAVING) | IS_ADDRESS
                        : reference;
}

uint64_t tracer_resolve(struct tracer *tracer, uint64_t reference)
{
    if (tracer->probe->careful.heap_bit == 0 || reference == 0) {
        return reference & ~IS_ADDRESS;
    }
    const uint64_t address = look_up(&tracer->forwarding, reference);
    return address != 0 ? heap_probe_address(tracer->probe, address) : 0;
}

/* Only mirrors and stack chunks need more than a few words, which seldom reach into another block.
 */
static bool read_header(struct tracer *tracer, uint64_t address, uint8_t header[HEADER_ROOM])
{
    if (address % WORD_SIZE != 0 ||
        block_cache_read(&tracer->heap, address, header, SHORT_HEADER) == 0) {
        return false;
    }
    const struct known_class *class = class_book_class_of(&tracer->probe->classes, header);
    if (class != NULL && (class->kind == CLASS_MIRROR || class->kind == CLASS_STACK_CHUNK)) {
        block_cache_read(&tracer->heap, address, header, HEADER_ROOM);
    }
    return class != NULL || (header[0] & LOCK_MASK) == FORWARDED;
}

/* What was read of the heap may be older than the object. */
static bool read_fresh_header(struct tracer *tracer, uint64_t address, uint8_t header[HEADER_ROOM])
{
    if (read_header(tracer, address, header)) {
        return true;
    }
    block_cache_drop(&tracer->heap, address);
    return read_header(tracer, address, header);
}

uint64_t tracer_settle(struct tracer *tracer, uint64_t address, uint8_t header[HEADER_ROOM])
{
    if (address == 0 || !read_fresh_header(tracer, address, header)) {
        return 0;
    }
    if ((header[0] & LOCK_MASK) != FORWARDED) {
        return address;
    }
    address = class_book_word(header, 0, WORD_SIZE) & ~(uint64_t)(WORD_SIZE - 1);
    return read_fresh_header(tracer, address, header) && (header[0] & LOCK_MASK) != FORWARDED
               ? address
               : 0;
}
