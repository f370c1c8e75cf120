/* Says what a range of a mapping is for: by a claim, or else by its name and its shape. */
#pragma once

#include "source/hotspot/reader.h"
#include "source/native/address_map.h"
#include "source/native/pages.h"
#include "source/native/smaps.h"

/* For one walk over the mappings. Set the first four members, and zero the rest. */
struct labeller {
    const struct claims *claims;
    const struct pages *pages;
    const struct reader *reader; /* NULL when the process's memory is not to be read */
    const char *program;         /* the path of its executable */
    size_t next_claim;
    struct range arena;
    struct map_piece previous;
    bool after_guard;
    size_t probes;
    char file_name[MAP_NAME_SIZE];
};

/*
 * The piece of `entry` that begins at `start`, without its resident and swapped bytes. Ask in order
 * of address. Its name is good until the next mapping is asked about.
 */
struct map_piece label_next(struct labeller *labeller, const struct smaps_entry *entry,
                            uint64_t start);
