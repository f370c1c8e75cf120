/* Reads the structures that a table of pointers names. Neighbours are read as one range. */
#pragma once

#include "process/memory_reader.h"

struct gather_slot;

/* Zero-initialised, it is empty. */
struct gather {
    struct gather_slot *slots;
    size_t count;
    size_t capacity;
    bool sorted;
    struct batch batch;
};

struct gather_visitor {
    /* In order of address. The cursor has failed for one that could not be read. */
    void (*visit)(void *context, size_t index, struct cursor structure);
    void *context;
};

void gather_clear(struct gather *gather);
/* `index` is the caller's own number for it. */
void gather_add(struct gather *gather, uint64_t address, size_t index);
/* Reads `size` bytes of each, 4096 at most, and holds only a few of them at a time. */
void gather_run(struct gather *gather, const struct reader *reader, size_t size,
                const struct gather_visitor *visitor);
void gather_free(struct gather *gather);
