/* The areas that memory is split into, and the address ranges that are known to belong to one. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum area {
    AREA_HEAP,
    AREA_METASPACE,
    AREA_CODE,
    AREA_GC,
    AREA_STACKS,
    AREA_MALLOC,
    AREA_ANONYMOUS, /* also a range that gives only a name: a file in it stays a file */
    AREA_FILES,
    AREA_LIBRARIES,
    AREA_LIMIT,
};

enum { MAX_ADDRESS_RANGES = 1 << 18 };

struct address_range {
    uint64_t start;
    uint64_t end;
    enum area area;
    const char *name; /* outlives the range */
};

/* Zero-initialised, it is empty. */
struct address_ranges {
    struct address_range *items;
    size_t count;
    size_t capacity;
};

const char *area_name(enum area area);

/* Ignores a range that is empty, starts at 0 or wraps around, and any past MAX_ADDRESS_RANGES. */
void address_ranges_add(struct address_ranges *ranges, uint64_t start, uint64_t size,
                        enum area area, const char *name);
/* Sorts them by address. Of two that overlap, the surer or else the first is kept. */
void address_ranges_settle(struct address_ranges *ranges);
void address_ranges_free(struct address_ranges *ranges);
