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
    AREA_ANONYMOUS, /* also a claim that gives only a name: a file in it stays a file */
    AREA_FILES,
    AREA_LIBRARIES,
    AREA_LIMIT,
};

enum { MAX_CLAIMS = 1 << 18 };

struct claim {
    uint64_t start;
    uint64_t end;
    enum area area;
    const char *name; /* outlives the claim */
};

/* Zero-initialised, it is empty. */
struct claims {
    struct claim *items;
    size_t count;
    size_t capacity;
};

const char *area_name(enum area area);

/* Ignores a range that is empty, starts at 0 or wraps around, and any past MAX_CLAIMS. */
void claims_add(struct claims *claims, uint64_t start, uint64_t size, enum area area,
                const char *name);
/* Sorts them by address. Of two that overlap, the surer or else the first is kept. */
void claims_settle(struct claims *claims);
void claims_free(struct claims *claims);
