/* Lays the heap out as equal tiles: large ones for a few regions, shared ones for very many. */
#pragma once

#include "ui/widgets/regions/heap_map.h"

struct tiling {
    size_t count;
    double bytes; /* of heap in each tile */
    int columns;
    int rows;
    int width; /* of a tile, in cells, with its gap */
    int height;
};

/* The largest tiles with which all of the heap fits. None when there is no room at all. */
struct tiling tiling_choose(const struct heap_map *heap, int width, int height);

/*
 * A tile is vacant only if all of it is. Otherwise it has the state that takes most of its
 * occupied part, and its shares are those of the whole tile. NaN where unknown.
 */
struct tile {
    enum map_state state;
    enum generation generation;
    size_t first; /* the regions that lie in it, whole or in part */
    size_t last;
    double fill;
    double live; /* of what is used */
    double age;  /* the greatest */
};

struct tile_walk {
    const struct heap_map *heap;
    double bytes;
    size_t region;
    double offset; /* into that region */
};

struct tile_walk tiles_begin(const struct heap_map *heap, const struct tiling *tiling);
/* How many regions each tile holds; 0 unless that is the same whole number for all. */
size_t regions_per_tile(const struct heap_map *heap, const struct tiling *tiling);
/* Call it up to `tiling->count` times. */
struct tile tiles_next(struct tile_walk *walk);
/* The tile that holds the start of that region. */
size_t tile_of_region(const struct heap_map *heap, const struct tiling *tiling, size_t region);
struct tile tile_at(const struct heap_map *heap, const struct tiling *tiling, size_t number);
