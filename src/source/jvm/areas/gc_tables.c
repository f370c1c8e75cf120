/*
 * HotSpot exports the place of few of these tables, but it keeps the bounds of each within two
 * pointers of the heap object. So they are found by shape: page-aligned, and small beside the heap.
 */
#include "source/jvm/areas/gc_tables.h"

#include "base/memory.h"
#include "source/jvm/vm/zgc.h"

#include <string.h>

enum { LEAST_ALIGNMENT = 4096, MAX_OBJECTS = 2048, LARGEST_HEAP_OBJECT = 16 << 10 };
enum { NEAR_OBJECT_SIZE = 384, FAR_OBJECT_SIZE = 128, LEAST_GRANULES = 256 };
enum { MARK_STACK_WORDS = 4, MARK_STACK_STEP = 32 << 20 };
#define TERABYTE (UINT64_C(1) << 40)
#define LOWEST_POINTER (UINT64_C(1) << 32)
#define HIGHEST_POINTER (UINT64_C(1) << 48)

struct search {
    const struct vm *vm;
    struct range heap;
    struct address_ranges *ranges;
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

/* Adds the tables that these objects describe, and queues the objects that they point to. */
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
                address_ranges_add(search->ranges, table.address, table.length, AREA_GC,
                                   "GC table");
            }
            if (next != NULL && next->count < MAX_OBJECTS && word % WORD_SIZE == 0 &&
                word % LEAST_ALIGNMENT != 0 && is_outside_heap(search, word)) {
                batch_add(next, word, next_size);
            }
            previous = word;
        }
    }
}

static void claim_card_table(const struct vm *vm, struct address_ranges *ranges)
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
        address_ranges_add(ranges, start, size, AREA_GC, "card table");
    }
}

/* Shenandoah's regions describe themselves in one block. */
static void claim_region_block(const struct vm *vm, struct address_ranges *ranges)
{
    const uint64_t regions = vm_follow(vm, vm_heap(vm), "ShenandoahHeap::_regions");
    const uint64_t count = vm_follow(vm, vm_heap(vm), "ShenandoahHeap::_num_regions");
    const uint64_t first = reader_pointer(vm_reader(vm), regions);
    const uint64_t stride = reader_pointer(vm_reader(vm), vm_at(regions, WORD_SIZE)) - first;
    if (first % LEAST_ALIGNMENT == 0 && stride < LEAST_ALIGNMENT && count <= UINT32_MAX) {
        address_ranges_add(ranges, first, count * stride / LEAST_ALIGNMENT * LEAST_ALIGNMENT,
                           AREA_GC, "regions");
    }
}

/*
 * ZGC keeps a start, a top and an end of its mark stacks after a lock, and grows them in steps.
 * JDK 11 keeps no start: it gives them a terabyte of their own.
 */
static struct range as_mark_stacks(const struct vm *vm, const uint64_t words[MARK_STACK_WORDS])
{
    const bool is_fixed = vm_flag(vm, "ZMarkStacksMax") > 0;
    const uint64_t top = words[2];
    const uint64_t end = words[3];
    const uint64_t start = is_fixed ? end - end % TERABYTE : words[1];
    const double most = vm_flag(vm, is_fixed ? "ZMarkStacksMax" : "ZMarkStackSpaceLimit");
    const bool fits = words[is_fixed ? 1 : 0] == 0 && start >= LOWEST_POINTER &&
                      start % LEAST_ALIGNMENT == 0 && start <= top && top <= end &&
                      (end - start) % MARK_STACK_STEP == 0 && (double)(end - start) <= most &&
                      most <= (double)TERABYTE && (!is_fixed || start < top);
    return (struct range){start, fits ? (is_fixed ? TERABYTE : (uint64_t)most) : 0};
}

void gc_tables_find_mark_stacks(const struct vm *vm, struct address_ranges *ranges)
{
    char names[ZGC_NAMES_SIZE];
    const size_t size = vm_type_size(vm, zgc_names(vm, "ZCollectedHeap", names));
    struct batch heap = {0};
    struct cursor object = batch_fetch(&heap, vm_reader(vm), vm_heap(vm), size % VM_MAX_OFFSET);
    uint64_t words[MARK_STACK_WORDS] = {0};
    for (uint64_t word = cursor_u64(&object); !object.failed; word = cursor_u64(&object)) {
        memmove(words, words + 1, sizeof words - sizeof word);
        words[MARK_STACK_WORDS - 1] = word;
        if (word >= LOWEST_POINTER && word % LEAST_ALIGNMENT == 0) {
            const struct range stacks = as_mark_stacks(vm, words);
            address_ranges_add(ranges, stacks.address, stacks.length, AREA_GC, "mark stacks");
        }
    }
    batch_free(&heap);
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
    void (*claim_exported)(const struct vm *vm, struct address_ranges *ranges);
} collectors[] = {
    {"UseG1GC", "G1CollectedHeap", as_bounds, NULL},
    {"UseShenandoahGC", "ShenandoahHeap", as_bitmap, claim_region_block},
    {"UseZGC", "ZCollectedHeap", as_granule_map, NULL},
    {"UseParallelGC", "ParallelScavengeHeap", as_bounds, claim_card_table},
    {"UseSerialGC", "SerialHeap GenCollectedHeap", as_bounds, claim_card_table},
    {"UseConcMarkSweepGC", "CMSHeap GenCollectedHeap", as_bounds, claim_card_table},
};

void gc_tables_find(const struct vm *vm, struct address_ranges *ranges)
{
    size_t which = 0;
    while (which < COUNT_OF(collectors) && vm_flag(vm, collectors[which].flag) != 1) {
        which++;
    }
    if (which == COUNT_OF(collectors)) {
        return;
    }
    const struct search search = {vm, vm_heap_range(vm), ranges};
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
        collectors[which].claim_exported(vm, ranges);
    }
    batch_free(&roots);
    batch_free(&near);
    batch_free(&far);
}
