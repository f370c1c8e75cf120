#include "source/address_ranges.h"

#include "base/memory.h"

#include <stdbool.h>
#include <stdlib.h>

const char *area_name(enum area area)
{
    static const char *const names[AREA_LIMIT] = {
        "heap", "metaspace", "code", "gc", "stacks", "malloc", "anonymous", "files", "libraries",
    };
    return names[area];
}

void claims_add(struct claims *claims, uint64_t start, uint64_t size, enum area area,
                const char *name)
{
    if (start == 0 || start + size <= start || claims->count == MAX_CLAIMS) {
        return;
    }
    claims->items =
        memory_grow(claims->items, &claims->capacity, claims->count + 1, sizeof *claims->items);
    claims->items[claims->count++] = (struct claim){start, start + size, area, name};
}

/* By start, and then the larger first. */
static int compare_claims(const void *left, const void *right)
{
    const struct claim *a = left;
    const struct claim *b = right;
    if (a->start != b->start) {
        return a->start < b->start ? -1 : 1;
    }
    return (a->end < b->end) - (a->end > b->end);
}

void claims_settle(struct claims *claims)
{
    if (claims->count == 0) {
        return;
    }
    qsort(claims->items, claims->count, sizeof *claims->items, compare_claims);
    struct claim *last = claims->items;
    for (size_t i = 1; i < claims->count; i++) {
        const struct claim next = claims->items[i];
        /* The collector's tables are found by their shape, and all else by name. */
        const bool is_surer = last->area == AREA_GC && next.area != AREA_GC;
        if (next.start >= last->end) {
            *++last = next;
        } else if (is_surer) {
            *last = next;
        }
    }
    claims->count = (size_t)(last - claims->items) + 1;
}

void claims_free(struct claims *claims)
{
    free(claims->items);
    *claims = (struct claims){0};
}
