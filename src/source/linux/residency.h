/* How much of each range of an address space is in memory, held against the kernel's totals. */
#pragma once

#include "process/pages.h"

struct counted_range {
    struct page_range range;
    bool is_closed; /* it may not be read or written, and so seldom holds a page */
    bool is_sampled;
    uint64_t resident;
    uint64_t swapped;
    uint64_t unsure; /* pages that count only as far as the kernel's total has room for them */
};

/* What came with the counts. */
struct residency {
    const char *doubt;       /* why they are estimates, or NULL */
    double transparent_huge; /* NaN when the kernel does not tell */
    double explicit_huge;
    bool has_shared_memory; /* pagemap does not show which of it is swapped out */
};

/* Fills in `resident` and `swapped`, which must be 0. False when the kernel does not tell. */
bool residency_count(const struct process *process, struct pages *pages,
                     struct counted_range *ranges, size_t count, struct residency *residency);
