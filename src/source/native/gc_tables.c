/*
 * HotSpot exports the place of few of these tables, but it keeps the bounds of each within two
 * pointers of the heap object. So they are found by shape: page-aligned, and small beside the heap.
 */
#include "source/native/gc_tables.h"

#include "base/memory.h"

#include <stdlib.h>

enum { LEAST_ALIGNMENT = 4096, MAX_OBJECTS = 2048, LARGEST_HEAP_OBJECT = 16 << 10 };
enum { NEAR_OBJECT_SIZE = 384, FAR_OBJECT_SIZE = 128, LEAST_GRANULES = 256 };
#define LOWEST_POINTER (UINT64_C(1) << 32)
#define HIGHEST_POINTER (UINT64_C(1) << 48)

struct search {
    const struct vm *vm;
    struct range heap;
    struct claims *claims;
};

/* What two neighbouring words describe, if anything. */
typedef struct range table_shape(const struct search *search, uint64_t first, uint64_t second);

static struct range as_bounds(const struct search *search, uint64_t low, uint64_t high)
{
    const bool fits = high > low && high - low <= search->heap.length / 32;
    return (struct range){low, fits ? high - low : 0};
}

/* Shenandoah's bitmaps: a start and a size in words. */
static struct range as_bitmap(const struct search *search, uint64_t start, uint64_t words)
{
    const uint64_t heap_words = search->heap.length / WORD_SIZE;
    const bool fits = words >= heap_words / 128 && words <= heap_words / 16;
    return (struct range){start, fits ? words * WORD_SIZE : 0};
}

/* ZGC's tables: a number of granules, and a pointer for each. */
static struct range as_granule_map(const struct search *search, uint64_t count, uint64_t start)
{
    (void)search;
    const bool fits = count >= LEAST_GRANULES && count <= 1 << 23 && (count & (count - 1)) == 0;
    return (struct range){start, fits ? count * WORD_SIZE : 0};
}

static bool is_outside_heap(const struct search *search, uint64_t address)
{
    return address >= LOWEST_POINTER && address < HIGHEST_POINTER &&
           address - search->heap.address >= search->heap.length &&
           !vm_in_library(search->vm, address);
}

/* Claims the tables that these objects describe, and queues the objects that they point to. */
static void scan(const struct search *search, struct batch *objects, table_shape *shape,
                 struct batch *next, size_t next_size)
{
    batch_run(objects, vm_reader(search->vm));
    for (size_t i = 0; i < objects->count; i++) {
        struct cursor words = batch_bytes(objects, i);
        uint64_t previous = 0;
        for (uint64_t word = cursor_u64(&words); !words.failed; word = cursor_u64(&words)) {
            const struct range table = shape(search, previous, word);
            if ((table.address | table.length) % LEAST_ALIGNMENT == 0 &&
                is_outside_heap(search, table.address)) {
                claims_add(search->claims, table.address, table.length, AREA_GC, "GC table");
            }
            if (next != NULL && next->count < MAX_OBJECTS && word % WORD_SIZE == 0 &&
                word % LEAST_ALIGNMENT != 0 && is_outside_heap(search, word)) {
                batch_add(next, word, next_size);
            }
            previous = word;
        }
    }
}

static void claim_card_table(const struct vm *vm, struct claims *claims)
{
    const uint64_t barriers =
        reader_pointer(vm_reader(vm), vm_static(vm, "BarrierSet::_barrier_set"));
    const uint64_t table = barriers != 0
                               ? vm_follow(vm, barriers, "CardTableBarrierSet::_card_table")
                               : vm_follow(vm, vm_heap(vm), "CollectedHeap::_barrier_set");
    const uint64_t size =
        vm_follow(vm, table, "CardTable::_byte_map_size CardTableModRefBS::_byte_map_size");
    const uint64_t start =
        vm_follow(vm, table, "CardTable::_byte_map CardTableModRefBS::_byte_map");
    if ((start | size) % LEAST_ALIGNMENT == 0 && size < vm_heap_range(vm).length) {
        claims_add(claims, start, size, AREA_GC, "card table");
    }
}

/* Shenandoah's regions describe themselves in one block. */
static void claim_region_block(const struct vm *vm, struct claims *claims)
{
    const uint64_t regions = vm_follow(vm, vm_heap(vm), "ShenandoahHeap::_regions");
    const uint64_t count = vm_follow(vm, vm_heap(vm), "ShenandoahHeap::_num_regions");
    const uint64_t first = reader_pointer(vm_reader(vm), regions);
    const uint64_t stride = reader_pointer(vm_reader(vm), vm_at(regions, WORD_SIZE)) - first;
    if (first % LEAST_ALIGNMENT == 0 && stride < LEAST_ALIGNMENT && count <= UINT32_MAX) {
        claims_add(claims, first, count * stride / LEAST_ALIGNMENT * LEAST_ALIGNMENT, AREA_GC,
                   "regions");
    }
}

static void add_parallel_roots(const struct vm *vm, struct batch *roots)
{
    static const char *const statics[] = {"PSParallelCompact::_mark_bitmap",
                                          "PSParallelCompact::_summary_data"};
    for (size_t i = 0; i < COUNT_OF(statics); i++) {
        const struct vm_symbol symbol = vm_symbol(vm, statics[i]);
        batch_add(roots, symbol.address, symbol.size % LARGEST_HEAP_OBJECT);
    }
    batch_add(roots, reader_pointer(vm_reader(vm), vm_static(vm, "ParallelScavengeHeap::_old_gen")),
              NEAR_OBJECT_SIZE);
}

static const struct {
    const char *flag;
    const char *types;
    table_shape *shape;
    void (*claim_exported)(const struct vm *vm, struct claims *claims);
} collectors[] = {
    {"UseG1GC", "G1CollectedHeap", as_bounds, NULL},
    {"UseShenandoahGC", "ShenandoahHeap", as_bitmap, claim_region_block},
    {"UseZGC", "ZCollectedHeap", as_granule_map, NULL},
    {"UseParallelGC", "ParallelScavengeHeap", as_bounds, claim_card_table},
    {"UseSerialGC", "SerialHeap GenCollectedHeap", as_bounds, claim_card_table},
    {"UseConcMarkSweepGC", "CMSHeap GenCollectedHeap", as_bounds, claim_card_table},
};

void gc_tables_claim(const struct vm *vm, struct claims *claims)
{
    size_t which = 0;
    while (which < COUNT_OF(collectors) && vm_flag(vm, collectors[which].flag) != 1) {
        which++;
    }
    if (which == COUNT_OF(collectors)) {
        return;
    }
    const struct search search = {vm, vm_heap_range(vm), claims};
    table_shape *shape = collectors[which].shape;
    struct batch roots = {0};
    struct batch near = {0};
    struct batch far = {0};
    batch_add(&roots, vm_heap(vm), vm_type_size(vm, collectors[which].types) % LARGEST_HEAP_OBJECT);
    if (vm_flag(vm, "UseParallelGC") == 1) {
        add_parallel_roots(vm, &roots);
    }
    scan(&search, &roots, shape, shape == as_bounds ? &near : NULL, NEAR_OBJECT_SIZE);
    scan(&search, &near, shape, &far, FAR_OBJECT_SIZE);
    scan(&search, &far, shape, NULL, 0);
    if (collectors[which].claim_exported != NULL) {
        collectors[which].claim_exported(vm, claims);
    }
    batch_free(&roots);
    batch_free(&near);
    batch_free(&far);
}
