#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 8 };

static void *checked(void *block)
{
    if (block == NULL) {
        fputs("heaptop: out of memory\n", stderr);
        abort();
    }
    return block;
}

void *memory_alloc(size_t count, size_t size)
{
    return checked(calloc(count > 0 ? count : 1, size));
}

void *memory_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (needed <= *capacity) {
        return items;
    }
    size_t grown = *capacity > 0 ? *capacity * 2 : FIRST_CAPACITY;
    if (grown < needed) {
        grown = needed;
    }
    uint8_t *block = checked(reallocarray(items, grown, size));
    memset(block + *capacity * size, 0, (grown - *capacity) * size);
    *capacity = grown;
    return block;
}

char *memory_copy_text(const char *text)
{
    return checked(strdup(text));
}
