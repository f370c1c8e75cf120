#include "base/string_pool.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_SLOT_COUNT = 32 };

static uint32_t *find_slot(const struct string_pool *pool, const char *text)
{
    const size_t mask = pool->slot_count - 1;
    size_t index = (size_t)text_hash(text) & mask;
    while (pool->slots[index] != 0 &&
           !text_equals(string_pool_get(pool, pool->slots[index] - 1), text)) {
        index = (index + 1) & mask;
    }
    return &pool->slots[index];
}

static void fill_slots(struct string_pool *pool)
{
    for (uint32_t id = 0; id < pool->count; id++) {
        *find_slot(pool, string_pool_get(pool, id)) = id + 1;
    }
}

static void double_slots(struct string_pool *pool)
{
    free(pool->slots);
    pool->slot_count = pool->slot_count > 0 ? pool->slot_count * 2 : FIRST_SLOT_COUNT;
    pool->slots = memory_alloc(pool->slot_count, sizeof *pool->slots);
    fill_slots(pool);
}

uint32_t string_pool_intern(struct string_pool *pool, const char *text)
{
    if (pool->count * 2 >= pool->slot_count) {
        double_slots(pool);
    }
    uint32_t *slot = find_slot(pool, text);
    if (*slot == 0) {
        *ARRAY_ADD(pool->offsets, pool->count, pool->capacity) = (uint32_t)pool->chars.length;
        buffer_add(&pool->chars, text, strlen(text) + 1);
        *slot = (uint32_t)pool->count;
    }
    return *slot - 1;
}

bool string_pool_find(const struct string_pool *pool, const char *text, uint32_t *id)
{
    const uint32_t slot = pool->count > 0 ? *find_slot(pool, text) : 0;
    *id = slot - 1;
    return slot != 0;
}

void string_pool_copy(struct string_pool *to, const struct string_pool *from)
{
    string_pool_clear(to);
    if (from->count == 0) {
        return;
    }
    if (to->slot_count < from->slot_count) {
        free(to->slots);
        to->slots = memory_alloc(from->slot_count, sizeof *to->slots);
        to->slot_count = from->slot_count;
    }
    ARRAY_GROW(to->offsets, to->capacity, from->count);
    memcpy(to->offsets, from->offsets, from->count * sizeof *to->offsets);
    buffer_add(&to->chars, from->chars.bytes, from->chars.length);
    to->count = from->count;
    if (to->slot_count == from->slot_count) {
        memcpy(to->slots, from->slots, from->slot_count * sizeof *to->slots);
    } else {
        fill_slots(to);
    }
}

void string_pool_clear(struct string_pool *pool)
{
    if (pool->count > 0) {
        memset(pool->slots, 0, pool->slot_count * sizeof *pool->slots);
    }
    pool->count = 0;
    buffer_clear(&pool->chars);
}

void string_pool_free(struct string_pool *pool)
{
    buffer_free(&pool->chars);
    free(pool->offsets);
    free(pool->slots);
    *pool = (struct string_pool){0};
}
