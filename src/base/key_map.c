#include "base/key_map.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct key_slot {
    uint64_t key;
    size_t value_plus_one; /* 0 in a free slot */
};

static struct key_slot *slot_for(const struct key_map *map, uint64_t key)
{
    size_t at = (size_t)((key ^ key >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> 32);
    for (;; at++) {
        struct key_slot *slot = &map->slots[at & (map->slot_count - 1)];
        if (slot->value_plus_one == 0 || slot->key == key) {
            return slot;
        }
    }
}

size_t key_map_get(const struct key_map *map, uint64_t key)
{
    return map->count > 0 ? slot_for(map, key)->value_plus_one - 1 : KEY_MISSING;
}

void key_map_set(struct key_map *map, uint64_t key, size_t value)
{
    if (2 * map->count >= map->slot_count) {
        const struct key_map old = *map;
        map->slot_count = old.count > 0 ? 2 * old.slot_count : 32;
        map->slots = memory_alloc(map->slot_count, sizeof *map->slots);
        for (size_t i = 0; i < old.slot_count; i++) {
            if (old.slots[i].value_plus_one != 0) {
                *slot_for(map, old.slots[i].key) = old.slots[i];
            }
        }
        free(old.slots);
    }
    struct key_slot *slot = slot_for(map, key);
    map->count += slot->value_plus_one == 0;
    *slot = (struct key_slot){key, value + 1};
}

void key_map_clear(struct key_map *map)
{
    if (map->count > 0) {
        memset(map->slots, 0, map->slot_count * sizeof *map->slots);
    }
    map->count = 0;
}

void key_map_turn(struct key_map *now, struct key_map *before)
{
    const struct key_map spare = *before;
    *before = *now;
    *now = spare;
    key_map_clear(now);
}

void key_map_free(struct key_map *map)
{
    free(map->slots);
    *map = (struct key_map){0};
}
