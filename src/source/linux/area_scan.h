/* One reading of a process's mappings and pages, split into areas. */
#pragma once

#include "base/string_pool.h"
#include "frame/frame.h"
#include "source/linux/labels.h"
#include "source/linux/residency.h"

enum { MAX_PIECES = 1 << 21 };

struct area_total {
    uint64_t reserved;
    uint64_t committed;
    uint64_t resident;
    uint64_t swapped;
};

struct area_scan_totals {
    struct area_total areas[AREA_LIMIT];
    uint64_t mappings;
    uint64_t known_stacks; /* their pages in use, and their guards */
    uint64_t unproven;     /* resident where malloc's headers could not be read */
    bool has_pages;        /* false when only the mappings could be read */
    struct residency residency;
};

/* Zero-initialised, it is ready. It keeps its memory from one reading to the next. */
struct area_scan {
    struct area_scan_totals totals;
    struct address_map map;
    /* The pieces that the mappings were cut into: `labels[i]` goes with `ranges[i]`. */
    struct counted_range *ranges;
    struct piece_label *labels;
    size_t count;
    size_t range_capacity;
    size_t label_capacity;
    struct string_pool names;
};

/* False when maps cannot be read, is too long, or is empty as that of a process that is ending. */
bool area_scan_take(struct area_scan *scan, const struct process *process,
                    const struct labeller *labeller);
/* Gives the tables `resident` and `mappings`, and the metrics that come with them. */
void area_scan_publish(struct area_scan *scan, struct frame *part);
void area_scan_free(struct area_scan *scan);
