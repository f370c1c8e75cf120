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

void address_ranges_add(struct address_ranges *ranges, uint64_t start, uint64_t size,
                        enum area area, const char *name)
{
    if (start == 0 || start + size <= start || ranges->count == MAX_ADDRESS_RANGES) {
        return;
    }
    *ARRAY_ADD(ranges->items, ranges->count, ranges->capacity) =
        (struct address_range){start, start + size, area, name};
}

/* By start, and then the larger first. */
static int compare_ranges(const void *left, const void *right)
{
    const struct address_range *a = left;
    const struct address_range *b = right;
    if (a->start != b->start) {
        return a->start < b->start ? -1 : 1;
    }
    return (a->end < b->end) - (a->end > b->end);
}

void address_ranges_settle(struct address_ranges *ranges)
{
    if (ranges->count == 0) {
        return;
    }
    qsort(ranges->items, ranges->count, sizeof *ranges->items, compare_ranges);
    struct address_range *last = ranges->items;
    for (size_t i = 1; i < ranges->count; i++) {
        const struct address_range next = ranges->items[i];
        /* The collector's tables are found by their shape, and all else by name. */
        const bool is_surer = last->area == AREA_GC && next.area != AREA_GC;
        if (next.start >= last->end) {
            *++last = next;
        } else if (is_surer) {
            *last = next;
        }
    }
    ranges->count = (size_t)(last - ranges->items) + 1;
}

void address_ranges_free(struct address_ranges *ranges)
{
    free(ranges->items);
    *ranges = (struct address_ranges){0};
}
