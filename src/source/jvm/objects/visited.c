#include "source/jvm/objects/visited.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { PIECE = 256 << 10, BYTES_PER_BIT = 8, BYTES_PER_WORD = 64 * BYTES_PER_BIT };

static uint64_t *word_for(struct visited *visited, uint64_t address, bool makes)
{
    const uint64_t piece = address / PIECE;
    if (piece + 1 != visited->last_piece) {
        const size_t index = key_map_get(&visited->by_piece, piece);
        if (index == KEY_MISSING && !makes) {
            return NULL;
        }
        if (index == KEY_MISSING) {
            key_map_set(&visited->by_piece, piece, visited->count);
            *ARRAY_ADD(visited->pieces, visited->count, visited->capacity) =
                memory_alloc(PIECE / BYTES_PER_WORD, sizeof(uint64_t));
        }
        visited->last = visited->pieces[index != KEY_MISSING ? index : visited->count - 1];
        visited->last_piece = piece + 1;
    }
    return &visited->last[address % PIECE / BYTES_PER_WORD];
}

static uint64_t bit_for(uint64_t address)
{
    return UINT64_C(1) << (address % BYTES_PER_WORD / BYTES_PER_BIT);
}

bool visited_has(struct visited *visited, uint64_t address)
{
    const uint64_t *word = word_for(visited, address, false);
    return word != NULL && (*word & bit_for(address)) != 0;
}

bool visited_add(struct visited *visited, uint64_t address)
{
    uint64_t *word = word_for(visited, address, true);
    const bool is_new = (*word & bit_for(address)) == 0;
    *word |= bit_for(address);
    return is_new;
}

void visited_forget(struct visited *visited, uint64_t address, uint64_t length)
{
    for (uint64_t part = 0; length > 0; address += part, length -= part) {
        part = MIN(length, PIECE - address % PIECE);
        uint64_t *words = word_for(visited, address, false);
        if (words != NULL) {
            memset(words, 0, part / BYTES_PER_WORD * sizeof *words);
        }
    }
}

void visited_free(struct visited *visited)
{
    for (size_t i = 0; i < visited->count; i++) {
        free(visited->pieces[i]);
    }
    free((void *)visited->pieces);
    key_map_free(&visited->by_piece);
    *visited = (struct visited){0};
}
