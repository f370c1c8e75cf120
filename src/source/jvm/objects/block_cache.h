/* Keeps recent pages of a target's memory, so that many small reads cost few system calls. */
#pragma once

#include "process/memory_reader.h"

enum { BLOCK_SIZE = 4096 };

struct block_cache {
    struct reader reader; /* reads through the cache */
    const struct reader *source;
    /* Where the memory that may be read around `address` ends. NULL: all may be. */
    uint64_t (*limit_at)(const void *context, uint64_t address);
    const void *context;
    size_t count;
    struct range *held; /* by slot */
    uint8_t *bytes;
    struct batch wanted;
    uint64_t fetches;
};

/* It must stay where it is. */
void block_cache_open(struct block_cache *cache, const struct reader *source, size_t count);
void block_cache_close(struct block_cache *cache);
void block_cache_clear(struct block_cache *cache);
void block_cache_drop(struct block_cache *cache, uint64_t address);

/* Those that are wanted are fetched together. False when it may not be read. */
bool block_cache_want(struct block_cache *cache, uint64_t address);
void block_cache_fetch(struct block_cache *cache);
/* Returns how much it could copy. The rest is zeros. */
size_t block_cache_read(struct block_cache *cache, uint64_t address, void *into, size_t length);
