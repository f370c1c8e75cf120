/* Counts the objects in a stretch of the heap. Whatever it reads may be garbage, or half written.
 */
#pragma once

#include "base/memory.h"
#include "source/jvm/objects/marking.h"

struct class_count {
    double objects;
    double bytes;
    double live_bytes;
};

/* By the id of a class's name. Zero-initialised, it is empty. */
struct tally {
    struct class_count *items;
    size_t capacity;
    double unread;    /* bytes in which no object could be told */
    bool lacks_marks; /* so `live_bytes` says nothing */
};

void tally_clear(struct tally *tally);
void tally_free(struct tally *tally);

/* Makes room for it. */
static inline struct class_count *tally_at(struct tally *tally, uint32_t name)
{
    if (name >= tally->capacity) {
        ARRAY_GROW(tally->items, tally->capacity, (size_t)name + 1);
    }
    return &tally->items[name];
}

enum { SCAN_CHUNK = 128 << 10 };

struct object_scan {
    struct heap_probe *probe;
    struct marking marking;
    bool uses_marks;
    /* The stretch that is being read. */
    const struct region *region;
    struct span span;
    uint64_t alignment;
    uint64_t wanted_until; /* it reads ahead as far as this */
    /* What has been read of it. */
    uint64_t address;
    size_t length;
    uint8_t bytes[SCAN_CHUNK + HEADER_ROOM];
};

struct object_scan *object_scan_new(struct heap_probe *probe);
void object_scan_free(struct object_scan *scan);
/* Turns to a span of a region. */
void object_scan_enter(struct object_scan *scan, const struct region *region, struct span span);

/*
 * The start of an object from which the chain of objects leads to `address`. `known` is one, at or
 * before it. `*budget` is the bytes that may be searched; the result is 0 once they are spent.
 */
uint64_t object_scan_find_start(struct object_scan *scan, uint64_t known, uint64_t address,
                                double *budget);
/*
 * Follows the objects from `start`, and charges each `weight` times its bytes that lie in `window`.
 * Returns the start of the one that reaches past the window, or else where the last one ends.
 */
uint64_t object_scan_count(struct object_scan *scan, uint64_t start, struct span window,
                           double weight, struct tally *tally);
/* Counts the object that has the region to itself, and perhaps more. Returns where it ends. */
uint64_t object_scan_count_huge(struct object_scan *scan, const struct region *region,
                                struct tally *tally);
/* Whether the region begins with such an object, or lies within one. */
bool object_scan_is_huge(struct object_scan *scan, const struct region *region);
