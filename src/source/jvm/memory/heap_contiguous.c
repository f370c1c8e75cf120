/* Serial, Parallel and Epsilon have spaces and no regions: their map is the heap in equal cuts. */
#include "source/jvm/memory/heap.h"

#include "base/memory.h"
#include "source/jvm/memory/numa.h"

#include <stdlib.h>

enum { SMALLEST_CUT = 64 << 10, MOST_CUTS = 512 };
enum place { EDEN, FIRST_SURVIVOR, SECOND_SURVIVOR, OLD };

#define LARGEST_HEAP (UINT64_C(1) << 48)

/* From the start of the heap. */
struct bounds {
    uint64_t bottom;
    uint64_t top;
    uint64_t end;
    enum place place;
};

struct contiguous {
    const struct vm *vm;
    /* By enum place, and then the further parts of an eden that is split. Epsilon has only one. */
    uint64_t spaces[MAX_SPACES + MAX_NUMA_NODES];
    size_t count;
    uint64_t from_address; /* of the pointer to the survivor space that holds objects */
    int64_t bottom, top, end;
    struct range reserved;
    uint64_t cut;
    struct batch batch;
};

static void locate_serial(struct contiguous *self)
{
    const struct vm *vm = self->vm;
    const uint64_t array = vm_member(vm, vm_heap(vm), "GenCollectedHeap::_gens");
    const uint64_t young =
        vm_follow(vm, vm_heap(vm),
                  "SerialHeap::_young_gen GenCollectedHeap::_young_gen GenCollectedHeap::_gens");
    const uint64_t old =
        array != 0 ? reader_pointer(vm_reader(vm), array + WORD_SIZE)
                   : vm_follow(vm, vm_heap(vm), "SerialHeap::_old_gen GenCollectedHeap::_old_gen");
    self->from_address = vm_member(vm, young, "DefNewGeneration::_from_space");
    self->spaces[EDEN] = vm_follow(vm, young, "DefNewGeneration::_eden_space");
    self->spaces[FIRST_SURVIVOR] = vm_follow(vm, young, "DefNewGeneration::_from_space");
    self->spaces[SECOND_SURVIVOR] = vm_follow(vm, young, "DefNewGeneration::_to_space");
    self->spaces[OLD] = vm_follow(
        vm, old, "TenuredGeneration::_the_space OneContigSpaceCardGeneration::_the_space");
}

static void locate_parallel(struct contiguous *self)
{
    const struct vm *vm = self->vm;
    const uint64_t young =
        reader_pointer(vm_reader(vm), vm_static(vm, "ParallelScavengeHeap::_young_gen"));
    const uint64_t old =
        reader_pointer(vm_reader(vm), vm_static(vm, "ParallelScavengeHeap::_old_gen"));
    self->from_address = vm_member(vm, young, "PSYoungGen::_from_space");
    self->spaces[EDEN] = vm_follow(vm, young, "PSYoungGen::_eden_space");
    self->spaces[FIRST_SURVIVOR] = vm_follow(vm, young, "PSYoungGen::_from_space");
    self->spaces[SECOND_SURVIVOR] = vm_follow(vm, young, "PSYoungGen::_to_space");
    self->spaces[OLD] = vm_follow(vm, old, "PSOldGen::_object_space");
    self->bottom = vm_offset(vm, "MutableSpace::_bottom ImmutableSpace::_bottom");
    self->top = vm_offset(vm, "MutableSpace::_top");
    self->end = vm_offset(vm, "MutableSpace::_end ImmutableSpace::_end");
}

/* With -XX:+UseNUMA eden is a row of spaces, one for each node, and its own top is the highest. */
static void split_eden(struct contiguous *self)
{
    uint64_t parts[MAX_NUMA_NODES];
    const size_t count = numa_find_parts(self->vm, self->spaces[EDEN], parts);
    self->spaces[EDEN] = count > 0 ? parts[0] : 0;
    for (size_t i = 1; i < count; i++) {
        self->spaces[self->count++] = parts[i];
    }
}

/* `from` becomes the place of the survivor space that holds objects. */
static bool read_bounds(struct contiguous *self, struct bounds *bounds, enum place *from)
{
    batch_clear(&self->batch);
    for (size_t i = 0; i < self->count; i++) {
        batch_add(&self->batch, self->spaces[i], VM_EXTENT(self->bottom, self->top, self->end));
    }
    batch_add(&self->batch, self->from_address, WORD_SIZE);
    batch_run(&self->batch, vm_reader(self->vm));
    for (size_t i = 0; i < self->count; i++) {
        struct cursor fields = batch_bytes(&self->batch, i);
        struct bounds *space = &bounds[i];
        space->place = i < MAX_SPACES ? (enum place)i : EDEN;
        space->bottom = cursor_field(&fields, self->bottom, WORD_SIZE) - self->reserved.address;
        space->top = cursor_field(&fields, self->top, WORD_SIZE) - self->reserved.address;
        space->end = cursor_field(&fields, self->end, WORD_SIZE) - self->reserved.address;
        if (fields.failed || space->bottom > space->top || space->top > space->end ||
            space->end > self->reserved.length) {
            return false;
        }
    }
    /* The survivors swap roles at each collection; their numbers go by address. */
    if (self->count > 1 && bounds[FIRST_SURVIVOR].bottom > bounds[SECOND_SURVIVOR].bottom) {
        bounds[FIRST_SURVIVOR].place = SECOND_SURVIVOR;
        bounds[SECOND_SURVIVOR].place = FIRST_SURVIVOR;
    }
    const bool first = batch_word(&self->batch, self->count) == self->spaces[FIRST_SURVIVOR];
    *from = bounds[first ? FIRST_SURVIVOR : SECOND_SURVIVOR].place;
    return true;
}

static uint64_t overlap(uint64_t start, uint64_t end, uint64_t other_start, uint64_t other_end)
{
    const uint64_t from = start > other_start ? start : other_start;
    const uint64_t to = end < other_end ? end : other_end;
    return to > from ? to - from : 0;
}

static uint16_t state_of(const struct contiguous *self, enum place place)
{
    static const uint16_t states[MAX_SPACES] = {REGION_EDEN, REGION_SURVIVOR, REGION_SURVIVOR,
                                                REGION_OLD};
    return self->count > 1 ? states[place] : (uint16_t)REGION_REGULAR;
}

static struct region whole_space(const struct contiguous *self, const struct bounds *bounds,
                                 size_t index)
{
    const struct bounds *space = &bounds[index];
    return (struct region){
        .address = self->reserved.address + space->bottom,
        .descriptor = self->spaces[index],
        .size = space->end - space->bottom,
        .used = space->top - space->bottom,
        .state = state_of(self, space->place),
        .generation = index == OLD ? GENERATION_OLD : GENERATION_YOUNG,
    };
}

static struct region cut_at(const struct contiguous *self, const struct bounds *bounds,
                            uint64_t start)
{
    struct region region = {
        .address = self->reserved.address + start,
        .size = overlap(start, start + self->cut, 0, self->reserved.length),
        .state = REGION_UNCOMMITTED,
        .age = NO_AGE,
    };
    uint64_t most = 0;
    for (size_t i = 0; i < self->count; i++) {
        const uint64_t used = overlap(start, start + self->cut, bounds[i].bottom, bounds[i].top);
        region.used += used;
        if (used > most) {
            most = used;
            region.state = state_of(self, bounds[i].place);
            region.generation = i == OLD ? GENERATION_OLD : GENERATION_YOUNG;
        } else if (most == 0 &&
                   overlap(start, start + self->cut, bounds[i].bottom, bounds[i].end) > 0) {
            region.state = REGION_FREE;
        }
    }
    region.used = region.used < region.size ? region.used : region.size;
    return region;
}

static bool contiguous_read(void *state, const struct moment *moment, struct heap *heap)
{
    static const char *const names[MAX_SPACES] = {"eden", "survivor0", "survivor1", "old"};
    (void)moment;
    struct contiguous *self = state;
    struct bounds bounds[COUNT_OF(self->spaces)] = {0};
    enum place from = FIRST_SURVIVOR;
    if (!read_bounds(self, bounds, &from)) {
        return false;
    }
    heap->used = 0;
    heap->committed = 0;
    heap->space_count = 0;
    for (size_t i = 0; i < self->count && i < MAX_SPACES; i++) {
        heap_add_space(heap, self->count > 1 ? names[i] : "heap", 0, 0);
    }
    for (const struct bounds *part = bounds; part < bounds + self->count; part++) {
        heap->spaces[part->place].used += (double)(part->top - part->bottom);
        heap->spaces[part->place].committed += (double)(part->end - part->bottom);
        /* The other survivor space is the collector's own, so the JVM leaves it out of both. */
        if (part->place == EDEN || part->place == OLD || part->place == from) {
            heap->used += (double)(part->top - part->bottom);
            heap->committed += (double)(part->end - part->bottom);
        }
    }
    for (size_t index = 0; index < heap->region_count && !heap->sums_only; index++) {
        const struct region region = heap->for_objects ? whole_space(self, bounds, index)
                                                       : cut_at(self, bounds, index * self->cut);
        heap_set_region(heap, index, &region);
    }
    return true;
}

static void contiguous_close(void *state)
{
    struct contiguous *self = state;
    batch_free(&self->batch);
    free(self);
}

static void *contiguous_open(const struct vm *vm, struct heap *heap)
{
    struct contiguous *self = memory_alloc(1, sizeof *self);
    *self = (struct contiguous){
        .vm = vm,
        .count = MAX_SPACES,
        .bottom = vm_offset(vm, "ContiguousSpace::_bottom Space::_bottom"),
        .top = vm_offset(vm, "ContiguousSpace::_top"),
        .end = vm_offset(vm, "ContiguousSpace::_end Space::_end"),
        .reserved = vm_heap_range(vm),
        .cut = SMALLEST_CUT,
    };
    if (vm_flag(vm, "UseEpsilonGC") == 1) {
        self->spaces[0] = vm_follow(vm, vm_heap(vm), "EpsilonHeap::_space");
        self->count = 1;
    } else if (vm_flag(vm, "UseParallelGC") == 1) {
        locate_parallel(self);
        if (vm_flag(vm, "UseNUMA") == 1) {
            split_eden(self);
        }
    } else {
        locate_serial(self);
    }
    if (self->spaces[0] == 0 || self->reserved.length == 0 ||
        self->reserved.length > LARGEST_HEAP) {
        contiguous_close(self);
        return NULL;
    }
    while (self->cut * MOST_CUTS < self->reserved.length) {
        self->cut *= 2;
    }
    heap->has_generations = self->count > 1;
    heap->no_free_runs = "each space of this collector is one block, so it does not fragment";
    heap->top_offset = self->top;
    heap_resize(heap, heap->for_objects ? self->count
                                        : (self->reserved.length + self->cut - 1) / self->cut);
    return self;
}

const struct heap_reader contiguous_reader = {
    .open = contiguous_open, .read = contiguous_read, .close = contiguous_close};
