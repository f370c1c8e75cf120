/* Says what a range of a mapping is for: by a known range, or else by its name and its shape. */
#pragma once

#include "process/memory_reader.h"
#include "process/pages.h"
#include "source/linux/address_map.h"

/* For one walk over the mappings. Set the first four members, and zero the rest. */
struct labeller {
    const struct address_ranges *ranges;
    struct pages *pages;
    const struct reader *reader; /* NULL when the process's memory is not to be read */
    const char *program;         /* the path of its executable */
    size_t next_range;
    struct range arena;
    struct map_piece previous;
    bool after_guard;
    bool arena_is_unproven;
    bool is_unproven; /* the last piece may be of malloc or not: its header could not be read */
    size_t probes;
    char file_name[MAP_NAME_SIZE];
};

/*
 * The piece of `mapping` that begins at `start`, without its resident bytes. Ask in order of
 * address. Its name is good until the next mapping is asked about.
 */
struct map_piece label_next(struct labeller *labeller, const struct mapping *mapping,
                            const struct mapping *next, uint64_t start);
