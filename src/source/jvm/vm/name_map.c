#include "source/jvm/vm/name_map.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

struct named *name_map_add(struct name_map *map, const char *name)
{
    const uint32_t id = string_pool_intern(&map->names, name);
    ARRAY_GROW(map->items, map->capacity, (size_t)id + 1);
    return &map->items[id];
}

const struct named *name_map_find(const struct name_map *map, const char *names)
{
    while (*names != '\0') {
        const size_t length = strcspn(names, " ");
        char name[VM_NAME_SIZE];
        text_copy_bytes(name, sizeof name, names, length);
        uint32_t id = 0;
        if (string_pool_find(&map->names, name, &id)) {
            return &map->items[id];
        }
        names += length + (names[length] == ' ');
    }
    return NULL;
}

void name_map_copy(struct name_map *to, const struct name_map *from)
{
    for (uint32_t id = 0; id < from->names.count; id++) {
        *name_map_add(to, string_pool_get(&from->names, id)) = from->items[id];
    }
}

void name_map_free(struct name_map *map)
{
    string_pool_free(&map->names);
    free(map->items);
    *map = (struct name_map){0};
}
