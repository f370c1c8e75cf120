/* From 64-bit keys to numbers, such as places in an array. Zero-initialised, it is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define KEY_MISSING SIZE_MAX

struct key_map {
    struct key_slot *slots;
    size_t slot_count;
    size_t count;
};

size_t key_map_get(const struct key_map *map, uint64_t key);
void key_map_set(struct key_map *map, uint64_t key, size_t value);
/* Keeps the memory. */
void key_map_clear(struct key_map *map);
/* For a map that is filled anew each round: what `now` holds goes to `before`. */
void key_map_turn(struct key_map *now, struct key_map *before);
void key_map_free(struct key_map *map);
