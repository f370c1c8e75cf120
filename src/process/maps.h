/* The lines of /proc/PID/maps. */
#pragma once

#include "process/process.h"

#include <stdbool.h>
#include <stdint.h>

struct mapping {
    uint64_t start;
    uint64_t end;
    char access[5]; /* such as "rw-s" */
    uint64_t offset;
    uint64_t inode;
    const char *path; /* untrusted; empty when anonymous; points into the line */
    bool deleted;     /* " (deleted)" was cut from the path */
};

/* Parses one line, without its line end, and may shorten it. */
bool mapping_parse(char *line, struct mapping *mapping);

/* Returns false to stop the walk. */
typedef bool mapping_visitor(const struct mapping *mapping, void *context);

/* Streams the process's mappings. False, with errno, when they cannot be read. */
bool maps_walk(const struct process *process, mapping_visitor *visit, void *context);

/* Whether it holds Performance Co-Pilot values: a file in a folder named mmv. */
bool mapping_is_mmv(const struct mapping *mapping);
/* Whether it is a part of the file that holds ZGC's heap. */
bool mapping_is_heap_file(const struct mapping *mapping);
/* Whether this is the start of HotSpot's library. */
bool mapping_is_libjvm(const struct mapping *mapping);
