/* Which objects the collector's last marking found alive. No table exports where it keeps that. */
#pragma once

#include "source/jvm/objects/heap_probe.h"

struct marking {
    const struct heap_probe *probe;
    /* NULL where the collector keeps no marks between its cycles. */
    bool (*locate)(struct marking *marking, const struct region *region);
    uint64_t home; /* of the collector's record of them */
    int64_t map_offset;
    int64_t top_offset;

    const struct region *region;
    bool has_looked; /* for where its marks are */
    bool is_located;
    uint64_t top;   /* from here up, its objects are newer than the marking */
    uint64_t until; /* the same, within what was loaded */
    uint64_t map;
    uint64_t origin; /* the address of the map's first bit */
    unsigned slot_shift;
    unsigned wide;           /* 1 where a slot has two bits */
    uint64_t fresh_segments; /* the rest of the map's 64 parts hold an older marking */
    uint64_t segment_words;
    uint64_t first_word; /* of those in `words` */
    struct buffer words;
};

void marking_open(struct marking *marking, const struct heap_probe *probe);
void marking_close(struct marking *marking);
/* Turns to a region, which must outlive the loads that follow. */
void marking_enter(struct marking *marking, const struct region *region);
/* For the objects that start in from..to. Where that fails, all of them count as newer. */
bool marking_load(struct marking *marking, uint64_t from, uint64_t to);
/* The first marked object at or after `address`, among those loaded; or else `until`. */
uint64_t marking_next(const struct marking *marking, uint64_t address);
