/* The counter file of a live process, proven to be its own by its mappings. */
#pragma once

#include "source/source.h"

#include <limits.h>

struct counter_file_place {
    bool has_libjvm;
    bool maps_mmv;
    bool mapped; /* it maps a counter file for writing */
    bool deleted;
    uint64_t inode;
    char path[PATH_MAX];
};

/* False when the process's mappings cannot be read. */
bool counter_file_locate(const struct process *process, struct counter_file_place *place,
                         struct error *err);
/* A descriptor, or -1. */
int counter_file_open(const struct process *process, const struct counter_file_place *place,
                      struct error *err);

/* Gives the raw counters and nothing else. */
extern const struct source_ops counter_file_source;

/* Given that source's state, after the process ended: an orderly exit removes the file. */
bool counter_file_was_left_behind(const void *state);
