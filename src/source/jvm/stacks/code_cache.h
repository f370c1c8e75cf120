/* What a return address in the JVM's compiled code stands for. */
#pragma once

#include "source/jvm/stacks/methods.h"

enum { MOST_CODE_HEAPS = 4 };

struct code_heap {
    struct range memory;
    uint64_t segment_map;
    unsigned segment_shift;
};

/* Offsets in a blob. Each JDK has some of them. */
struct blob_layout {
    int64_t name, frame_size, method, compile_id, stubs, original_pc;
    int64_t code_offset, code_begin, scopes_offset, scopes_begin, descs, dependencies;
    int64_t immutable_data, mutable_data, relocation_size, data_offset, metadata_offset;
    int64_t desc_pc, desc_scope, block_used;
    size_t size, desc_size, block_size;
};

struct code_site {
    uint64_t blob;       /* 0 for a stub, which is never freed */
    uint32_t compile_id; /* tells it from a later one at that address */
    uint32_t frame_words;
    int32_t original_pc;               /* where a deoptimised frame keeps its pc; else -1 */
    uint32_t first_place, place_count; /* in `places`, innermost first */
};

struct code_cache {
    struct methods *methods;
    struct blob_layout layout;
    struct code_heap heaps[MOST_CODE_HEAPS];
    size_t heap_count;
    struct code_site *sites;
    size_t site_count, site_capacity;
    struct key_map by_pc;
    int32_t *places;
    size_t place_count, place_capacity;
    struct batch header, batch;
};

bool code_cache_open(struct code_cache *cache, struct methods *methods);
void code_cache_forget(struct code_cache *cache);
void code_cache_free(struct code_cache *cache);

bool code_cache_holds(const struct code_cache *cache, uint64_t pc);
/* The index of its site; KEY_MISSING when no frame can stand there. */
size_t code_cache_find(struct code_cache *cache, uint64_t pc);
/* The range to read for code_cache_is_current. Compiled methods are freed at any time. */
struct range code_cache_witness(const struct code_cache *cache, const struct code_site *site);
bool code_cache_is_current(const struct code_cache *cache, const struct code_site *site,
                           struct cursor witness);

/* An arm64 CPU may sign a saved return address, in its upper bits. */
static inline uint64_t code_cache_plain_pc(uint64_t saved)
{
    return saved & ((UINT64_C(1) << 48) - 1);
}
