/* The file that a JVM's libjvm.so was loaded from, and the symbols in it. */
#pragma once

#include "process/process.h"
#include "source/jvm/vm/image.h"

#include <limits.h>

/* Where the library is mapped. */
struct libjvm_place {
    uint64_t start;
    uint64_t end; /* of its first mapping */
    char path[PATH_MAX];
};

/* The symbols of the builds seen lately. Any number of threads may share one. */
struct libjvm_cache;

struct libjvm_cache *libjvm_cache_new(void);
void libjvm_cache_free(struct libjvm_cache *cache);

/* False, with errno, when the mappings cannot be read. `start` is 0 when there is no libjvm. */
bool libjvm_locate(const struct process *process, struct libjvm_place *place);
/* The very build that is loaded, or -1: `err` says why. */
int libjvm_open(const struct process *process, const struct libjvm_place *place,
                const struct image *image, struct error *err);
/* Fills `symbols` from the file or from `cache`, which may be NULL. */
bool libjvm_symbols(int fd, const struct image *image, struct libjvm_cache *cache,
                    struct name_map *symbols, struct error *err);
