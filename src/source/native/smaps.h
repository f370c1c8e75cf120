/* Streams /proc/PID/smaps, which can run to tens of megabytes. */
#pragma once

#include "source/maps.h"

#include <stdio.h>

/* Sizes are bytes, and never more than the mapping's own. */
struct smaps_entry {
    struct mapping mapping;
    uint64_t resident;
    uint64_t swapped;
    uint64_t transparent_huge;
    uint64_t explicit_huge;
    bool no_reserve; /* mapped with MAP_NORESERVE */
};

typedef void smaps_visitor(const struct smaps_entry *entry, void *context);

/* Visits the mappings in order of address, and never an address twice. False on a read error. */
bool smaps_walk(FILE *file, smaps_visitor *visit, void *context);
