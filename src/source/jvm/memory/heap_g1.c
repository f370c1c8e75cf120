/*
 * G1's regions are scattered over the C heap, so reading them all is dear. Between collections only
 * a few can change, and the JVM's own sum of used bytes tells whether those were the right ones.
 */
#include "source/jvm/memory/heap.h"

#include "base/memory.h"
#include "source/jvm/memory/gather.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FULL_SWEEP_PERIOD 5.0

/* The regions being allocated into are not yet in the JVM's sum. */
enum { SUM_SLACK_REGIONS = 2, SUM_SUFFICES_REGIONS = 100 };
/* The oldest JVMs export neither a region's type nor its values. */
enum { TYPE_AFTER_SPACE = 16, EDEN_TAG = 2, SURVIVOR_TAG = 3, HUMONGOUS_MASK = 4, OLD_MASK = 8 };

enum { RANGE_COLLECTIONS, RANGE_SUM, RANGE_PAUSED, RANGE_POINTERS, RANGE_COMMITTED };

struct g1 {
    const struct vm *vm;
    struct heap *heap;
    uint64_t manager;
    uint64_t pointers;
    uint64_t region_size;
    uint64_t heap_start;
    int64_t bottom, top, type;
    uint64_t eden_tag, survivor_tag, humongous_mask, old_mask;
    uint64_t collections_address, sum_address, paused_address;
    uint64_t committed_bits; /* a bitmap that no table exports; 0 when it was not found */
    struct buffer known_pointers;
    struct buffer known_bits;
    struct gather gather; /* all regions */
    struct gather growable;
    struct batch batch;
    bool sweeping_all;
    struct range out_of_reach; /* free regions that a partial sweep leaves out */
    bool owes_full_sweep;
    uint64_t collections;
    uint64_t sum;
    double swept_at;
    double swept_all_at;
    size_t faults;
};

static bool bit_is_set(struct cursor bits, size_t index)
{
    return (cursor_field(&bits, (int64_t)(index / 8), 1) >> (index % 8) & 1) != 0;
}

static size_t bitmap_size(const struct g1 *g1)
{
    return (g1->heap->region_count + 7) / 8;
}

static enum region_state state_of(const struct g1 *g1, uint64_t tag)
{
    if (tag == 0) {
        return REGION_FREE;
    }
    if (tag == g1->eden_tag || tag == g1->survivor_tag) {
        return tag == g1->eden_tag ? REGION_EDEN : REGION_SURVIVOR;
    }
    if (tag <= UINT8_MAX && (tag & g1->humongous_mask) != 0) {
        return REGION_HUMONGOUS;
    }
    return tag <= UINT8_MAX && (tag & g1->old_mask) != 0 ? REGION_OLD : REGION_UNKNOWN;
}

static struct region make_region(const struct g1 *g1, enum region_state state, uint64_t used)
{
    const bool young = state == REGION_EDEN || state == REGION_SURVIVOR;
    const bool empty = state == REGION_FREE || state == REGION_UNCOMMITTED;
    struct region region = {.size = g1->region_size, .state = (uint16_t)state, .age = NO_AGE};
    if (!empty) {
        /* On some JVMs the first region of a humongous object spans all of it. */
        region.used = used < g1->region_size ? used : g1->region_size;
        region.generation = young ? GENERATION_YOUNG : GENERATION_OLD;
    }
    return region;
}

static void visit_region(void *context, size_t index, struct cursor fields)
{
    struct g1 *g1 = context;
    const uint64_t bottom = cursor_field(&fields, g1->bottom, WORD_SIZE);
    const uint64_t top = cursor_field(&fields, g1->top, WORD_SIZE);
    const uint64_t tag = cursor_field(&fields, g1->type, sizeof(uint32_t));
    enum region_state state = state_of(g1, tag);
    /* A type that is read from the wrong place is mostly 0, which stands for free. */
    if (fields.failed || state == REGION_UNKNOWN || top < bottom ||
        (state == REGION_FREE && top != bottom) ||
        bottom != g1->heap_start + index * g1->region_size) {
        g1->faults++;
        return;
    }
    if (state == REGION_FREE && g1->committed_bits != 0 &&
        !bit_is_set(batch_bytes(&g1->batch, RANGE_COMMITTED), index)) {
        state = REGION_UNCOMMITTED;
    }
    struct region region = make_region(g1, state, top - bottom);
    struct cursor pointers = cursor_over(g1->known_pointers.bytes, g1->known_pointers.length);
    region.address = bottom;
    /* The tag of those that continue it is one more. */
    region.starts_object = state == REGION_HUMONGOUS && tag % 2 == 0;
    g1->heap->counts_humongous = true;
    region.descriptor = cursor_field(&pointers, (int64_t)(index * WORD_SIZE), WORD_SIZE);
    heap_set_region(g1->heap, index, &region);
}

/* Remembers the bytes, and says whether they differ from the last. */
static bool have_changed(struct buffer *known, struct cursor bytes)
{
    if (bytes.failed ||
        (known->length == bytes.left && memcmp(known->bytes, bytes.next, known->length) == 0)) {
        return false;
    }
    buffer_clear(known);
    buffer_add(known, bytes.next, bytes.left);
    return true;
}

/* A region has no structure until it is first committed. */
static void follow_pointers(struct g1 *g1, struct cursor pointers)
{
    g1->owes_full_sweep = true;
    gather_clear(&g1->gather);
    const struct region uncommitted = make_region(g1, REGION_UNCOMMITTED, 0);
    for (size_t index = 0; index < g1->heap->region_count; index++) {
        const uint64_t address = cursor_u64(&pointers);
        if (address != 0) {
            gather_add(&g1->gather, address, index);
        } else {
            heap_set_region(g1->heap, index, &uncommitted);
        }
    }
}

static struct gather *list_growable(struct g1 *g1)
{
    struct cursor pointers = cursor_over(g1->known_pointers.bytes, g1->known_pointers.length);
    gather_clear(&g1->growable);
    for (size_t index = 0; index < g1->heap->region_count; index++) {
        const struct region *region = &g1->heap->regions[index];
        const bool filling = region->state == REGION_EDEN && region->used < region->size;
        const bool in_reach = region->state <= REGION_FREE &&
                              index - g1->out_of_reach.address >= g1->out_of_reach.length;
        const uint64_t address =
            filling || in_reach ? cursor_field(&pointers, (int64_t)(index * WORD_SIZE), WORD_SIZE)
                                : 0;
        if (address != 0) {
            gather_add(&g1->growable, address, index);
        }
    }
    return &g1->growable;
}

static void sweep_regions(struct g1 *g1, bool all)
{
    const struct gather_visitor visitor = {visit_region, g1};
    g1->sweeping_all = all;
    g1->faults = 0;
    gather_run(all ? &g1->gather : list_growable(g1), vm_reader(g1->vm),
               VM_EXTENT(g1->bottom, g1->top, g1->type), &visitor);
}

static bool read_summary(struct g1 *g1)
{
    batch_clear(&g1->batch);
    batch_add(&g1->batch, g1->collections_address, sizeof(uint32_t));
    batch_add(&g1->batch, g1->sum_address, WORD_SIZE);
    batch_add(&g1->batch, g1->paused_address, 1);
    batch_add(&g1->batch, g1->pointers, g1->heap->region_count * WORD_SIZE);
    batch_add(&g1->batch, g1->committed_bits, bitmap_size(g1));
    batch_run(&g1->batch, vm_reader(g1->vm));
    const struct cursor pointers = batch_bytes(&g1->batch, RANGE_POINTERS);
    if (have_changed(&g1->known_pointers, pointers)) {
        follow_pointers(g1, pointers);
    }
    g1->owes_full_sweep |= have_changed(&g1->known_bits, batch_bytes(&g1->batch, RANGE_COMMITTED));
    return !pointers.failed;
}

/* True when all must be read; otherwise it sets `out_of_reach`. */
static bool plan_sweep(struct g1 *g1, double uptime)
{
    const uint64_t collections = batch_word(&g1->batch, RANGE_COLLECTIONS);
    const uint64_t sum = batch_word(&g1->batch, RANGE_SUM);
    const bool paused = batch_number(&g1->batch, RANGE_PAUSED) != 0;
    const bool all = g1->owes_full_sweep || paused || collections != g1->collections ||
                     sum < g1->sum || g1->sum_address == 0 ||
                     uptime - g1->swept_all_at >= FULL_SWEEP_PERIOD;
    if (!all) {
        const size_t taken = (sum - g1->sum) / g1->region_size + SUM_SLACK_REGIONS;
        g1->out_of_reach = heap_beyond_reach(g1->heap, taken, REGION_FREE);
    }
    g1->owes_full_sweep = paused;
    g1->collections = collections;
    g1->sum = sum;
    return all;
}

/* Also notices the pause that ends a marking, which frees regions and counts as no collection. */
static bool agrees_with_jvm(const struct g1 *g1)
{
    const struct region_totals *totals = &g1->heap->totals;
    return g1->faults == 0 && totals->all_used >= g1->sum &&
           totals->all_used - g1->sum <= (SUM_SLACK_REGIONS + totals->filling) * g1->region_size;
}

static void summarise(const struct g1 *g1, struct heap *heap)
{
    const struct region_totals *totals = &heap->totals;
    heap->used = (double)totals->all_used;
    heap->committed = g1->committed_bits != 0 ? (double)totals->committed : (double)NAN;
    heap->space_count = 0;
    heap_add_space(heap, "eden", (double)totals->used[REGION_EDEN], NAN);
    heap_add_space(heap, "survivor", (double)totals->used[REGION_SURVIVOR], NAN);
    heap_add_space(heap, "old", (double)totals->used_in[GENERATION_OLD], NAN);
}

static bool g1_read(void *state, const struct moment *moment, struct heap *heap)
{
    struct g1 *g1 = state;
    if (moment->uptime - g1->swept_at < heap_sweep_period(heap)) {
        return true;
    }
    if (heap->sums_only) {
        heap->used = reader_number(vm_reader(g1->vm), g1->sum_address, WORD_SIZE);
        if (heap->used >= (double)(SUM_SUFFICES_REGIONS * g1->region_size)) {
            /* G1's counters have the rest, and are up to date. */
            heap->committed = NAN;
            heap->space_count = 0;
            return true;
        }
        g1->swept_all_at = moment->uptime;
    }
    if (!read_summary(g1)) {
        return false;
    }
    sweep_regions(g1, plan_sweep(g1, moment->uptime));
    if (!g1->sweeping_all && !agrees_with_jvm(g1)) {
        sweep_regions(g1, true);
    }
    if (heap_too_many_faults(heap, g1->faults)) {
        g1->owes_full_sweep = true;
        return false;
    }
    g1->swept_at = moment->uptime;
    g1->swept_all_at = g1->sweeping_all ? moment->uptime : g1->swept_all_at;
    summarise(g1, heap);
    return true;
}

static bool marks_committed_regions(const struct g1 *g1, struct cursor bits)
{
    size_t wrong = 0;
    size_t set_count = 0;
    for (size_t i = 0; i < g1->heap->region_count; i++) {
        const enum region_state state = g1->heap->regions[i].state;
        const bool set = bit_is_set(bits, i);
        set_count += set;
        wrong += state != REGION_FREE && set == (state == REGION_UNCOMMITTED);
    }
    return set_count > 0 && wrong == 0;
}

/* A bitmap is a pointer and a number of bits. The first that fits the regions is the one. */
static uint64_t find_committed_bits(struct g1 *g1)
{
    const struct reader *reader = vm_reader(g1->vm);
    const size_t size = vm_type_size(g1->vm, "G1HeapRegionManager HeapRegionManager");
    uint64_t found = 0;
    for (size_t offset = WORD_SIZE; offset < size && offset < MAX_REGION_STRUCT_SIZE && found == 0;
         offset += WORD_SIZE) {
        const uint64_t bits = reader_pointer(reader, g1->manager + offset - WORD_SIZE);
        if (bits != g1->pointers &&
            reader_pointer(reader, g1->manager + offset) == g1->heap->region_count &&
            marks_committed_regions(g1, batch_fetch(&g1->batch, reader, bits, bitmap_size(g1)))) {
            found = bits;
        }
    }
    return found;
}

static int64_t tag_constant(const struct vm *vm, const char *name, int64_t fallback)
{
    char names[128];
    snprintf(names, sizeof names, "G1HeapRegionType::%s HeapRegionType::%s", name, name);
    return vm_constant(vm, names, fallback);
}

static void read_region_layout(struct g1 *g1)
{
    const struct vm *vm = g1->vm;
    g1->bottom = vm_offset(vm, "G1HeapRegion::_bottom HeapRegion::_bottom Space::_bottom");
    g1->top = vm_offset(vm, "G1HeapRegion::_top HeapRegion::_top G1ContiguousSpace::_top "
                            "G1OffsetTableContigSpace::_top");
    g1->type = vm_offset(vm, "G1HeapRegion::_type HeapRegion::_type");
    const size_t space_size = vm_type_size(vm, "G1OffsetTableContigSpace");
    if (g1->type < 0 && space_size > 0) {
        g1->type = (int64_t)space_size + TYPE_AFTER_SPACE;
    }
    g1->eden_tag = (uint64_t)tag_constant(vm, "EdenTag", EDEN_TAG);
    g1->survivor_tag = (uint64_t)tag_constant(vm, "SurvTag", SURVIVOR_TAG);
    g1->humongous_mask = (uint64_t)tag_constant(vm, "HumongousMask", HUMONGOUS_MASK);
    g1->old_mask =
        (uint64_t)(tag_constant(vm, "OldMask", OLD_MASK) | tag_constant(vm, "ArchiveMask", 0));
}

static void locate_summary(struct g1 *g1)
{
    const struct vm *vm = g1->vm;
    const uint64_t heap = vm_heap(vm);
    g1->collections_address = vm_member(vm, heap, "CollectedHeap::_total_collections");
    g1->paused_address =
        vm_member(vm, heap, "CollectedHeap::_is_stw_gc_active CollectedHeap::_is_gc_active");
    g1->sum_address = vm_member(vm, heap, "G1CollectedHeap::_summary_bytes_used");
    if (g1->sum_address == 0) {
        g1->sum_address = vm_member(vm, vm_follow(vm, heap, "G1CollectedHeap::_allocator"),
                                    "G1Allocator::_summary_bytes_used");
    }
}

static void g1_close(void *state)
{
    struct g1 *g1 = state;
    buffer_free(&g1->known_pointers);
    buffer_free(&g1->known_bits);
    gather_free(&g1->gather);
    gather_free(&g1->growable);
    batch_free(&g1->batch);
    free(g1);
}

static void *g1_open(const struct vm *vm, struct heap *heap)
{
    struct g1 *g1 = memory_alloc(1, sizeof *g1);
    *g1 = (struct g1){.vm = vm, .heap = heap, .swept_at = -INFINITY, .owes_full_sweep = true};
    g1->manager = vm_member(vm, vm_heap(vm), "G1CollectedHeap::_hrm");
    const uint64_t table =
        vm_member(vm, g1->manager, "G1HeapRegionManager::_regions HeapRegionManager::_regions");
    const uint64_t count = vm_follow(vm, table, "G1HeapRegionTable::_length");
    g1->pointers = vm_follow(vm, table, "G1HeapRegionTable::_base");
    g1->heap_start = vm_heap_range(vm).address;
    g1->region_size = reader_pointer(
        vm_reader(vm), vm_static(vm, "G1HeapRegion::GrainBytes HeapRegion::GrainBytes"));
    read_region_layout(g1);
    locate_summary(g1);
    if (count == 0 || count > MAX_REGIONS || g1->region_size == 0 || g1->region_size > UINT32_MAX ||
        g1->type < 0 || VM_EXTENT(g1->bottom, g1->top, g1->type) > MAX_REGION_STRUCT_SIZE) {
        g1_close(g1);
        return NULL;
    }
    heap->has_generations = true;
    heap->top_offset = g1->top;
    heap_resize(heap, count);
    /* A heap that grows or shrinks meanwhile spoils one attempt. */
    for (int attempt = 0; attempt < 3 && g1->committed_bits == 0 && read_summary(g1); attempt++) {
        sweep_regions(g1, true);
        g1->committed_bits = find_committed_bits(g1);
    }
    return g1;
}

const struct heap_reader g1_reader = {.open = g1_open, .read = g1_read, .close = g1_close};
