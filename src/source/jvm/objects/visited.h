/* A bit for each word of the heap, made in pieces as they are needed. Zero-initialised, none is
 * set. */
#pragma once

#include "base/key_map.h"

#include <stdbool.h>

struct visited {
    struct key_map by_piece;
    uint64_t **pieces;
    size_t count;
    size_t capacity;
    uint64_t last_piece; /* its number, plus 1 */
    uint64_t *last;
};

bool visited_has(struct visited *visited, uint64_t address);
/* False when it had it already. */
bool visited_add(struct visited *visited, uint64_t address);
/* Both are multiples of 512. */
void visited_forget(struct visited *visited, uint64_t address, uint64_t length);
void visited_free(struct visited *visited);
