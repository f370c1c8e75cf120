/* A heap as any collector's reader leaves it, and how it goes into a frame. */
#pragma once

#include "frame/patch.h"
#include "frame/region.h"
#include "source/jvm/vm/vm.h"

enum { MAX_REGIONS = 1 << 19, MAX_REGION_STRUCT_SIZE = 4096, MAX_SPACES = 4, NO_AGE = -1 };

struct region {
    uint64_t address;    /* of one that is in use; under ZGC, an offset into the heap */
    uint64_t descriptor; /* the JVM's structure for it */
    uint64_t size;
    uint64_t used;
    uint64_t live;      /* 0 when unknown */
    uint16_t state;     /* an enum region_state */
    uint8_t generation; /* an enum generation */
    bool starts_object; /* a humongous one; only G1 tells */
    int32_t age;
};

/* NaN where unknown. */
struct space {
    const char *name;
    double used;
    double committed;
    double max;
};

/* Sums over the regions. */
struct region_totals {
    uint64_t used[REGION_STATE_LIMIT];
    uint64_t used_in[GENERATION_LIMIT];
    uint64_t all_used;
    uint64_t committed;
    uint64_t humongous_bytes, humongous_objects;
    uint64_t filling; /* eden regions with room left */
};

/* Zero-initialised, it is empty. It is kept from sample to sample. */
struct heap {
    struct region *regions;
    size_t region_count;
    size_t region_capacity;
    struct region_totals totals;
    size_t changed_from; /* the regions that differ from the published table lie in this range */
    size_t changed_to;
    struct patch *patch; /* set by the owner: it gets the cells that change; or NULL */
    bool published;      /* false when the table must be made anew */
    bool is_resized;     /* since it was published */
    double state_words[REGION_STATE_LIMIT]; /* as its cells */
    double generation_words[GENERATION_LIMIT];
    bool has_generations;
    bool has_ages;
    bool counts_humongous;
    bool has_live;
    const char *live_doubt;   /* why live bytes are an estimate, or NULL */
    const char *no_free_runs; /* why free regions need not be adjacent, or NULL */
    struct space spaces[MAX_SPACES];
    struct space published_spaces[MAX_SPACES];
    size_t space_count;
    double used;
    double committed;
    uint64_t after_collection; /* where the JVM notes what its cycles leave in use; or 0 */
    const char *old_note;      /* why that figure may be from an earlier cycle, or NULL */
    double live;               /* NaN until a cycle has ended */
    const char *no_map;        /* why there are sums and no regions, or NULL */
    bool sums_only;            /* set by the owner: a reader may then leave the regions out */
    /* Set by the owner: each region is then one run of objects, which ends at `used`. */
    bool for_objects;
    int64_t top_offset; /* in a descriptor */
};

/* What else is known at the time of a reading. */
struct moment {
    double uptime;
    const char *phase; /* as gc.phase gives it; NULL when unknown */
    double cycle;      /* NaN when unknown */
};

/* Reads the heap of one collector. */
struct heap_reader {
    /* NULL when the JVM does not export enough. */
    void *(*open)(const struct vm *vm, struct heap *heap);
    /* False when what was read makes no sense. */
    bool (*read)(void *state, const struct moment *moment, struct heap *heap);
    void (*close)(void *state);
};

extern const struct heap_reader g1_reader;
extern const struct heap_reader shenandoah_reader;
extern const struct heap_reader zgc_reader;
/* Serial, Parallel and Epsilon. */
extern const struct heap_reader contiguous_reader;

/* New regions are in REGION_UNKNOWN. The caller caps `count` at MAX_REGIONS. */
void heap_resize(struct heap *heap, size_t count);
void heap_set_region(struct heap *heap, size_t index, const struct region *region);
void heap_add_space(struct heap *heap, const char *name, double used, double committed);
/*
 * Collectors hand out empty regions from the ends of the heap. Returns the inner regions that are
 * left when `count` empty ones have been taken from each end. `also_empty` is a state besides free.
 */
struct range heap_beyond_reach(const struct heap *heap, size_t count, enum region_state also_empty);
/* Whether more regions were unreadable than racing with the JVM can explain. */
bool heap_too_many_faults(const struct heap *heap, size_t faults);
/* Seconds between sweeps that keep a very large heap as cheap to watch as a usual one. */
double heap_sweep_period(const struct heap *heap);

/* The address of CollectedHeap's used bytes at the last collection; 0 when it is not recognised. */
uint64_t heap_find_after_collection(const struct vm *vm);

/* `upstream` may know limits of the spaces that memory does not tell. */
void heap_publish(struct heap *heap, const struct frame *upstream, struct frame *part);
/* After a reading with a `patch`. False when more has changed than it can hold. */
bool heap_patch_sums(const struct heap *heap, struct patch *patch);
void heap_withdraw(struct heap *heap, struct frame *part, const char *why);
void heap_free(struct heap *heap);
bool shenandoah_is_generational(const struct vm *vm);
