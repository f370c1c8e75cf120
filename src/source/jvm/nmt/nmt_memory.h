/* Native Memory Tracking's own counters and regions, read from the JVM's memory. */
#pragma once

#include "source/jvm/nmt/nmt.h"
#include "source/jvm/vm/vm.h"

/* No table describes these structures: their shapes follow from the sizes of their symbols. */
struct nmt_layout {
    char names[NMT_MAX_CATEGORIES][NMT_NAME_SIZE];
    size_t count;
    uint64_t allocations;
    size_t counter_words; /* 2, or 4 where each counter also keeps its peaks */
    size_t block_overhead;
    uint64_t reservations;
    size_t reservation_words;
    uint64_t regions;
    bool heap_is_a_file; /* ZGC's, whose committed size is then tracked apart */
};

/* False when tracking is off, or is not laid out in a way that is known. */
bool nmt_memory_open(struct nmt_layout *layout, const struct vm *vm, struct error *err);

/* What the JVM works out only when it is asked for a report. NaN where unknown. */
struct nmt_extras {
    double stacks_in_use;
    double heap_committed;
};

bool nmt_memory_summarise(const struct nmt_layout *layout, const struct reader *reader,
                          struct nmt_extras extras, struct nmt_summary *summary);
/* Fills the empty `ranges`. False, and none, unless the regions add up to the counters. */
bool nmt_memory_find(const struct nmt_layout *layout, const struct reader *reader,
                     struct address_ranges *ranges);
