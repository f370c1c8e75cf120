/*
 * ZGC's pages lie anywhere in an address range many times the size of the heap. The map shows them
 * in address order, with as many of the gaps between them as the heap has room left.
 */
#include "source/jvm/memory/heap.h"

#include "base/memory.h"
#include "source/jvm/memory/gather.h"
#include "source/jvm/vm/zgc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Of more uncommitted granules than this, several share a row. */
enum { MOST_UNCOMMITTED_ROWS = 4096, SHARED_ROWS = 256 };
/* Seconds for a slot, between readings of the whole page table. */
#define SEARCH_TIME 1e-6
#define LONG_AGO 60.0
enum { SLOTS_AT_ONCE = 1024, SHORT_TABLE = 4096, MAX_PARTITIONS = 64, PARTITION_STRIDE = 4096 };
/* Pages lie within this many heap sizes of an end of the page table, or more with NUMA. */
enum { ADDRESS_SPACE_RATIO = 16, NUMA_TABLE_RATIO = 64 };
/* No table exports the two bytes after a page's type, so their values are checked. */
enum { GENERATION_AFTER_TYPE = 1, AGE_AFTER_TYPE = 2, OLD_AGE = 15 };
/* The first ZGC marks pages in the low bits of a slot, and leaves freed ones in the table. */
enum { SLOT_MARKS = 7, USERS_BEFORE_FORWARDING = 8 };

struct page {
    uint64_t slot;
    uint64_t slots;
    uint64_t descriptor;
    struct region region; /* REGION_UNKNOWN when the page is not in use */
};

struct zgc {
    const struct vm *vm;
    bool generational;
    unsigned granule_shift;
    uint64_t table;
    struct range windows[2]; /* the slots that can hold pages */
    bool *filled;            /* for each piece of the windows: it had pages when it was last read */
    double search_due;
    uint64_t max_capacity;
    uint64_t used_address, capacity_address; /* in the first partition */
    size_t partitions;
    int64_t type, start, users;
    int64_t top; /* VM_NO_OFFSET unless the heap is read for its objects */
    uint64_t large_type;
    struct page *pages;
    size_t page_count, page_capacity;
    struct page *kept; /* those of the last sweep that cannot have changed since */
    size_t kept_count, kept_capacity, next_kept;
    struct gather gather;
    struct batch batch;
    double swept_at;
    double swept_used;
    double idle_cycle; /* the one after which they were read; NaN when that was during a cycle */
};

static void note_slot(struct zgc *zgc, uint64_t slot, uint64_t address, uint64_t previous)
{
    if (address == previous) {
        zgc->pages[zgc->page_count - 1].slots++;
        return;
    }
    while (zgc->next_kept < zgc->kept_count && zgc->kept[zgc->next_kept].slot < slot) {
        zgc->next_kept++;
    }
    const struct page *kept = zgc->next_kept < zgc->kept_count ? &zgc->kept[zgc->next_kept] : NULL;
    struct page *page = ARRAY_ADD(zgc->pages, zgc->page_count, zgc->page_capacity);
    *page = (struct page){.slot = slot, .slots = 1, .descriptor = address};
    if (kept != NULL && kept->slot == slot && kept->region.descriptor == address) {
        page->region = kept->region;
    } else {
        gather_add(&zgc->gather, address, zgc->page_count - 1);
    }
}

static size_t pieces_of(struct range window)
{
    return (window.length + SLOTS_AT_ONCE - 1) / SLOTS_AT_ONCE;
}

/* ZGC takes addresses from the ends of its range, so new pages lie there or beside others. */
static bool is_likely(const bool *filled, size_t piece, size_t pieces)
{
    return piece == 0 || piece + 1 == pieces || filled[piece - 1] || filled[piece] ||
           filled[piece + 1];
}

static bool scan_window(struct zgc *zgc, struct range window, bool *filled, bool is_search)
{
    uint64_t previous = 0;
    for (uint64_t done = 0; done < window.length; done += SLOTS_AT_ONCE) {
        const uint64_t first = window.address + done;
        const size_t piece = done / SLOTS_AT_ONCE;
        if (!is_search && !is_likely(filled, piece, pieces_of(window))) {
            previous = 0;
            continue;
        }
        const uint64_t count =
            window.length - done < SLOTS_AT_ONCE ? window.length - done : SLOTS_AT_ONCE;
        struct cursor slots = batch_fetch(&zgc->batch, vm_reader(zgc->vm),
                                          zgc->table + first * WORD_SIZE, count * WORD_SIZE);
        if (slots.failed || zgc->page_count + count > MAX_REGIONS / 2) {
            return false;
        }
        /* Most of the table is empty. */
        filled[piece] =
            slots.next[0] != 0 || memcmp(slots.next, slots.next + 1, slots.left - 1) != 0;
        if (!filled[piece]) {
            previous = 0;
            continue;
        }
        for (uint64_t i = 0; i < count; i++) {
            const uint64_t address = cursor_u64(&slots) & ~(uint64_t)SLOT_MARKS;
            if (address != 0) {
                note_slot(zgc, first + i, address, previous);
            }
            previous = address;
        }
    }
    return true;
}

static void take_age(const struct zgc *zgc, struct cursor fields, struct region *region)
{
    const uint64_t generation = cursor_field(&fields, zgc->type + GENERATION_AFTER_TYPE, 1);
    const uint64_t age = cursor_field(&fields, zgc->type + AGE_AFTER_TYPE, 1);
    if (age > OLD_AGE || generation != (age == OLD_AGE)) {
        return;
    }
    const enum region_state young = age == 0 ? REGION_EDEN : REGION_SURVIVOR;
    if (region->state == REGION_REGULAR) {
        region->state = (uint16_t)(age == OLD_AGE ? REGION_OLD : young);
    }
    region->generation = age == OLD_AGE ? GENERATION_OLD : GENERATION_YOUNG;
    region->age = age == OLD_AGE ? NO_AGE : (int32_t)age;
}

/* ZGC counts the whole of a page as used. One freed meanwhile no longer names its slot. */
static void visit_page(void *context, size_t index, struct cursor fields)
{
    struct zgc *zgc = context;
    struct page *page = &zgc->pages[index];
    const uint64_t type = cursor_field(&fields, zgc->type, 1);
    const uint64_t start = cursor_field(&fields, zgc->start, WORD_SIZE);
    const bool freed = zgc->users >= 0 && cursor_field(&fields, zgc->users, sizeof(uint32_t)) == 0;
    if (fields.failed || freed || type > zgc->large_type ||
        start >> zgc->granule_shift != page->slot) {
        return;
    }
    const uint64_t size = page->slots << zgc->granule_shift;
    const uint64_t used = zgc->top >= 0 ? cursor_field(&fields, zgc->top, WORD_SIZE) - start : size;
    page->region = (struct region){
        .descriptor = page->descriptor,
        .size = size,
        .used = used <= size ? used : 0,
        .state = type == zgc->large_type ? REGION_HUMONGOUS : REGION_REGULAR,
        .age = NO_AGE,
    };
    if (zgc->generational) {
        take_age(zgc, fields, &page->region);
    }
}

struct layout {
    struct heap *heap;
    size_t rows;
    uint64_t free; /* granules not yet shown */
    uint64_t uncommitted;
    uint64_t share; /* of those, in one row */
};

static void add_row(struct layout *layout, const struct region *region)
{
    if (layout->rows == layout->heap->region_count) {
        heap_resize(layout->heap, layout->rows + 1);
    }
    heap_set_region(layout->heap, layout->rows++, region);
}

static void add_gap(const struct zgc *zgc, struct layout *layout, uint64_t granules)
{
    while (granules > 0 && layout->free + layout->uncommitted > 0) {
        const bool is_free = layout->free > 0;
        const uint64_t count = is_free ? 1 : MIN(MIN(layout->share, layout->uncommitted), granules);
        const struct region empty = {
            .size = count << zgc->granule_shift,
            .state = is_free ? REGION_FREE : REGION_UNCOMMITTED,
            .age = NO_AGE,
        };
        *(is_free ? &layout->free : &layout->uncommitted) -= count;
        granules -= count;
        add_row(layout, &empty);
    }
}

static uint64_t bytes_in_pages(const struct zgc *zgc)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < zgc->page_count; i++) {
        bytes += zgc->pages[i].region.size;
    }
    return bytes;
}

static void lay_out(const struct zgc *zgc, struct heap *heap)
{
    const uint64_t taken = bytes_in_pages(zgc) >> zgc->granule_shift;
    const uint64_t most = zgc->max_capacity >> zgc->granule_shift;
    const uint64_t capacity = (uint64_t)heap->committed >> zgc->granule_shift;
    const uint64_t committed = capacity > taken ? capacity : taken;
    struct layout layout = {
        .heap = heap,
        .free = committed - taken,
        .uncommitted = most > committed ? most - committed : 0,
    };
    layout.share = layout.uncommitted > MOST_UNCOMMITTED_ROWS ? most / SHARED_ROWS : 1;
    uint64_t next_slot = 0;
    for (const struct page *page = zgc->pages; page < zgc->pages + zgc->page_count; page++) {
        if (page->region.state != REGION_UNKNOWN) {
            add_gap(zgc, &layout, page->slot - next_slot);
            struct region region = page->region;
            region.address = page->slot << zgc->granule_shift;
            add_row(&layout, &region);
            next_slot = page->slot + page->slots;
        }
    }
    add_gap(zgc, &layout, UINT64_MAX);
    heap_resize(heap, layout.rows);
}

static bool find_pages(struct zgc *zgc, bool is_search)
{
    zgc->page_count = 0;
    gather_clear(&zgc->gather);
    zgc->next_kept = 0;
    if (!scan_window(zgc, zgc->windows[0], zgc->filled, is_search) ||
        !scan_window(zgc, zgc->windows[1], zgc->filled + pieces_of(zgc->windows[0]), is_search)) {
        return false;
    }
    /* A large page may have been met while its slots were being filled. */
    for (struct page *page = zgc->pages; page < zgc->pages + zgc->page_count; page++) {
        page->region.size = page->region.size > 0 ? page->slots << zgc->granule_shift : 0;
        page->region.used = page->region.size;
    }
    const struct gather_visitor visitor = {.visit = visit_page, .context = zgc};
    gather_run(&zgc->gather, vm_reader(zgc->vm),
               VM_EXTENT(zgc->type, zgc->start, zgc->users, zgc->top), &visitor);
    return true;
}

/* Between collections pages are only added, but for one that a thread takes and hands back. */
static void keep_pages(struct zgc *zgc, const struct heap *heap, bool is_same_gap)
{
    const bool keeps =
        is_same_gap && !heap->for_objects && (double)bytes_in_pages(zgc) <= heap->used;
    zgc->kept_count = 0;
    for (size_t i = 0; keeps && i < zgc->page_count; i++) {
        *ARRAY_ADD(zgc->kept, zgc->kept_count, zgc->kept_capacity) = zgc->pages[i];
    }
}

/* The table is 16 times as long as the heap may grow, and is searched only for missing pages. */
static bool sweep_pages(struct zgc *zgc, struct heap *heap, double uptime)
{
    const uint64_t slots = zgc->windows[0].length + zgc->windows[1].length;
    const bool is_short = slots <= SHORT_TABLE;
    if (!find_pages(zgc, is_short)) {
        return false;
    }
    /* A page counts as used a moment before it is in the table. */
    const double due_bytes =
        uptime - zgc->swept_at < LONG_AGO ? fmin(heap->used, zgc->swept_used) : heap->used;
    zgc->swept_used = heap->used;
    if (!is_short && (double)bytes_in_pages(zgc) < due_bytes && uptime >= zgc->search_due) {
        zgc->search_due = uptime + SEARCH_TIME * (double)slots;
        if (!find_pages(zgc, true)) {
            return false;
        }
    }
    lay_out(zgc, heap);
    return true;
}

static bool read_allocator(struct zgc *zgc, struct heap *heap)
{
    batch_clear(&zgc->batch);
    for (size_t i = 0; i < zgc->partitions; i++) {
        batch_add(&zgc->batch, zgc->used_address + i * PARTITION_STRIDE, WORD_SIZE);
        batch_add(&zgc->batch, zgc->capacity_address + i * PARTITION_STRIDE, WORD_SIZE);
    }
    batch_run(&zgc->batch, vm_reader(zgc->vm));
    double used = 0;
    double capacity = 0;
    for (size_t i = 0; i < zgc->partitions; i++) {
        used += batch_number(&zgc->batch, 2 * i);
        capacity += batch_number(&zgc->batch, 2 * i + 1);
    }
    heap->used = used;
    heap->committed = fmax(capacity, used);
    return used <= (double)zgc->max_capacity && capacity <= (double)zgc->max_capacity;
}

static bool zgc_read(void *state, const struct moment *moment, struct heap *heap)
{
    struct zgc *zgc = state;
    if (!read_allocator(zgc, heap)) {
        return false;
    }
    const bool idle = moment->phase != NULL && text_equals(moment->phase, "idle");
    const bool calm = idle && moment->cycle == zgc->idle_cycle &&
                      heap->used == (double)heap->totals.all_used &&
                      heap->committed == (double)heap->totals.committed;
    /* Only the pages tell the generations apart. */
    const bool sweeps = heap->no_map == NULL && !heap->sums_only;
    if (sweeps && !calm && moment->uptime - zgc->swept_at >= heap_sweep_period(heap)) {
        keep_pages(zgc, heap, idle && moment->cycle == zgc->idle_cycle);
        if (!sweep_pages(zgc, heap, moment->uptime)) {
            return false;
        }
        zgc->swept_at = moment->uptime;
        zgc->idle_cycle = idle ? moment->cycle : (double)NAN;
    }
    heap->space_count = 0;
    if (zgc->generational && sweeps) {
        const double old = fmin((double)heap->totals.used_in[GENERATION_OLD], heap->used);
        heap_add_space(heap, "young", heap->used - old, heap->committed - old);
        heap_add_space(heap, "old", old, old);
    } else if (!zgc->generational) {
        heap_add_space(heap, "heap", heap->used, heap->committed);
    }
    return true;
}

static void locate_allocator(struct zgc *zgc, uint64_t heap)
{
    const struct vm *vm = zgc->vm;
    uint64_t allocator = vm_at(heap, zgc_offset(vm, "ZHeap::_page_allocator"));
    const uint64_t physical = vm_at(allocator, zgc_offset(vm, "ZPageAllocator::_physical"));
    const uint64_t partitions = vm_at(allocator, zgc_offset(vm, "ZPageAllocator::_partitions"));
    const uint64_t limits = physical != 0 ? physical : allocator;
    zgc->max_capacity = reader_pointer(
        vm_reader(vm), vm_at(limits, zgc_offset(vm, "ZPageAllocator::_max_capacity "
                                                    "ZPhysicalMemoryManager::_max_capacity")));
    zgc->partitions = 1;
    if (partitions != 0) {
        const double count =
            reader_number(vm_reader(vm), vm_static(vm, "ZNUMA::_count"), sizeof(uint32_t));
        zgc->partitions = count <= MAX_PARTITIONS ? (size_t)count : 0;
        allocator = vm_follow(vm, partitions, "ZPerNUMAZPartition::_addr");
    }
    zgc->used_address = vm_at(allocator, zgc_offset(vm, "ZPartition::_used ZPageAllocator::_used"));
    zgc->capacity_address = vm_at(physical != 0 ? physical : allocator,
                                  zgc_offset(vm, "ZPartition::_capacity ZPageAllocator::_capacity "
                                                 "ZPhysicalMemoryManager::_capacity"));
}

static void locate_table(struct zgc *zgc, uint64_t heap)
{
    const struct vm *vm = zgc->vm;
    const struct reader *reader = vm_reader(vm);
    const uint64_t map = vm_at(vm_at(heap, zgc_offset(vm, "ZHeap::_page_table ZHeap::_pagetable")),
                               zgc_offset(vm, "ZPageTable::_map"));
    const int64_t pointer =
        zgc_offset(vm, "ZGranuleMapForPageTable::_map ZAddressRangeMapForPageTable::_map");
    zgc->table = reader_pointer(reader, vm_at(map, pointer));
    const uint64_t granules = zgc->max_capacity >> zgc->granule_shift;
    const uint64_t near = granules * ADDRESS_SPACE_RATIO;
    /* The number of slots comes before the pointer, or else the address space is a constant. */
    const uint64_t slots =
        pointer > 0
            ? reader_pointer(reader, vm_at(map, pointer - WORD_SIZE))
            : UINT64_C(1) << (zgc_constant(vm, "ZAddressOffsetBits") & 63) >> zgc->granule_shift;
    if (slots <= near || (zgc->partitions > 1 && slots <= granules * NUMA_TABLE_RATIO)) {
        zgc->windows[0].length = slots;
        return;
    }
    zgc->windows[0].length = near;
    if (pointer == 0) {
        zgc->windows[1] = (struct range){.address = slots - near, .length = near};
    }
}

static const char *why_no_map(const struct zgc *zgc)
{
    const bool keeps_freed_pages = zgc_offset(zgc->vm, "ZAddressRangeMapForPageTable::_map") >= 0;
    if (zgc->table == 0 || zgc->windows[0].length == 0 || zgc->type < 0 || zgc->start < 0 ||
        (keeps_freed_pages && zgc->users < 0) || zgc->granule_shift == 0 || zgc->large_type == 0 ||
        VM_EXTENT(zgc->type, zgc->start, zgc->users, zgc->top) > MAX_REGION_STRUCT_SIZE) {
        return "the layout of this JVM's pages was not recognised";
    }
    return zgc->max_capacity >> zgc->granule_shift > MAX_REGIONS / 2
               ? "heaptop maps a ZGC heap of up to 512 GiB"
               : NULL;
}

static void zgc_close(void *state)
{
    struct zgc *zgc = state;
    free(zgc->pages);
    free(zgc->kept);
    free(zgc->filled);
    gather_free(&zgc->gather);
    batch_free(&zgc->batch);
    free(zgc);
}

static void *zgc_open(const struct vm *vm, struct heap *heap)
{
    struct zgc *zgc = memory_alloc(1, sizeof *zgc);
    *zgc = (struct zgc){.vm = vm, .generational = zgc_is_generational(vm), .swept_at = -INFINITY};
    zgc->granule_shift = (unsigned)zgc_constant(vm, "ZGranuleSizeShift ZPageSizeMinShift") & 31;
    zgc->large_type = (uint64_t)zgc_constant(vm, "ZPageType::large ZPageTypeLarge");
    zgc->type = zgc_offset(vm, "ZPage::_type");
    zgc->start =
        vm_nested(zgc_offset(vm, "ZPage::_virtual"), zgc_offset(vm, "ZVirtualMemory::_start"));
    zgc->users = zgc_offset(vm, "ZPage::_forwarding") - USERS_BEFORE_FORWARDING;
    /* The first ZGC does not export it, but there too it follows the page's two addresses. */
    const int64_t top = zgc_offset(vm, "ZPage::_top");
    heap->top_offset = top >= 0 ? top : vm_nested(zgc->start, 2 * WORD_SIZE);
    zgc->top = heap->for_objects ? heap->top_offset : VM_NO_OFFSET;
    const uint64_t inner_heap = vm_at(vm_heap(vm), zgc_offset(vm, "ZCollectedHeap::_heap"));
    locate_allocator(zgc, inner_heap);
    locate_table(zgc, inner_heap);
    if (zgc->partitions == 0 || zgc->max_capacity == 0) {
        zgc_close(zgc);
        return NULL;
    }
    heap->no_map = why_no_map(zgc);
    if (heap->no_map == NULL) {
        zgc->filled = memory_alloc(pieces_of(zgc->windows[0]) + pieces_of(zgc->windows[1]),
                                   sizeof *zgc->filled);
    }
    heap->after_collection = heap_find_after_collection(vm);
    heap->old_note = zgc->generational ? "as of the last major collection" : NULL;
    heap->has_generations = zgc->generational;
    heap->has_ages = zgc->generational;
    heap->no_free_runs = "ZGC maps free memory wherever it is needed, so it does not fragment";
    return zgc;
}

const struct heap_reader zgc_reader = {.open = zgc_open, .read = zgc_read, .close = zgc_close};
