/* What each thread allocated while it was watched. Zero-initialised, nothing has been seen. */
#pragma once

#include "analysis/top_contributors.h"
#include "base/key_map.h"
#include "frame/table.h"

struct allocators {
    struct top_contributors threads; /* bytes */
    struct top_contributors pools;
    double seconds; /* that those cover */
    bool begun;
    double seen_at;
    struct key_map totals; /* bytes by tid */
    struct key_map before;
};

/* `threads` may be NULL. */
void allocators_add(struct allocators *allocators, const struct table *threads, double time);
/* Keeps its memory. */
void allocators_reset(struct allocators *allocators);
void allocators_free(struct allocators *allocators);
