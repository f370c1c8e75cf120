/* Numbers by name. Zero-initialised, a map is empty. */
#pragma once

#include "base/string_pool.h"

enum { VM_NAME_SIZE = 256 };

struct named {
    uint64_t value;
    uint64_t detail; /* a symbol's size, or a flag's type */
};

struct name_map {
    struct string_pool names;
    struct named *items; /* by the name's id */
    size_t capacity;
};

/* Finds or adds. The pointer lasts until the next call. */
struct named *name_map_add(struct name_map *map, const char *name);
/* The first of the blank-separated `names` that the map holds, or NULL. */
const struct named *name_map_find(const struct name_map *map, const char *names);
void name_map_copy(struct name_map *to, const struct name_map *from);
void name_map_free(struct name_map *map);
