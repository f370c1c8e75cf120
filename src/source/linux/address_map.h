/* Turns any number of labelled ranges into a table of a few regions, in bounded memory. */
#pragma once

#include "frame/table.h"
#include "source/address_ranges.h"

enum { MAP_NAME_SIZE = 64, MAP_REGIONS_PER_AREA = 24, MAP_SPANS_PER_REGION = 128 };

/* A range that is all of one area, and either committed or not. */
struct map_piece {
    uint64_t start;
    uint64_t end;
    uint64_t region; /* where its region starts; 0 joins it to a neighbour with the same labels */
    enum area area;
    const char *name;
    bool committed;
    uint64_t resident;
};

struct map_span {
    uint64_t start;
    uint64_t reserved;
    uint64_t committed;
    uint64_t resident;
};

struct map_region {
    struct map_span total;
    uint64_t id;
    uint64_t end;
    enum area area;
    char name[MAP_NAME_SIZE];
    struct map_span *spans;
    size_t span_count;
    size_t span_capacity;
};

/* An area's largest regions, and the sum of the others. */
struct map_area {
    struct map_region regions[MAP_REGIONS_PER_AREA];
    size_t count;
    struct map_span rest;
    size_t rest_count;
};

/* Zero-initialised, it is empty. */
struct address_map {
    struct map_area areas[AREA_LIMIT];
    struct map_region open;
};

/* In order of address. */
void address_map_add(struct address_map *map, const struct map_piece *piece);
/* Fills an empty table that has the columns of `mappings`, and leaves the map empty. */
void address_map_publish(struct address_map *map, struct table *table, bool has_resident);
void address_map_clear(struct address_map *map);
void address_map_free(struct address_map *map);
