/* Interned strings, numbered from 0 in order of arrival. Zero-initialised, a pool is empty. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct string_pool {
    struct buffer chars;
    uint32_t *offsets;
    size_t count;
    size_t capacity;
    uint32_t *slots; /* open addressing: id + 1, or 0 for a free slot */
    size_t slot_count;
};

/* `text` must not point into this pool. */
uint32_t string_pool_intern(struct string_pool *pool, const char *text);
bool string_pool_find(const struct string_pool *pool, const char *text, uint32_t *id);

/* Valid until the pool next changes. */
static inline const char *string_pool_get(const struct string_pool *pool, uint32_t id)
{
    return (const char *)pool->chars.bytes + pool->offsets[id];
}

void string_pool_copy(struct string_pool *to, const struct string_pool *from);
void string_pool_clear(struct string_pool *pool);
void string_pool_free(struct string_pool *pool);
