/* What one walk over a process's mappings shows of its runtime and its counters. */
#pragma once

#include "process/process.h"

#include <limits.h>

struct mapped_files {
    bool is_known; /* the mappings could be read; else all is false */
    bool has_libjvm;
    bool maps_mmv;
    bool has_counters; /* it maps a counter file for writing, which the rest is about */
    bool deleted;
    uint64_t inode;
    char path[PATH_MAX];
};

/* False when the process's mappings cannot be read. */
bool mapped_files_read(const struct process *process, struct mapped_files *files,
                       struct error *err);
