#include "source/jvm/memory/heap.h"

#include "base/memory.h"
#include "source/jvm/memory/gather.h"
#include "source/jvm/vm/vm_flags.h"

#include <math.h>
#include <stdlib.h>

/*
 * No table exports these. After a region's top come counts of allocated words, as many as the JVM
 * has kinds of buffer; its live words; its pins; and a pointer into the region, which gives them
 * all away. The age follows that.
 */
enum { LIVE_BEFORE_WATERMARK = 16, AGE_AFTER_WATERMARK = 8, OLDEST_AGE = 16 };
enum { NEAREST_WATERMARK = 24, FARTHEST_WATERMARK = 128, PROVING_REGIONS = 8 };
enum affiliation { AFFILIATION_FREE, AFFILIATION_YOUNG, AFFILIATION_OLD };
enum { STATE_VALUES = 32, SLACK_REGIONS = 2 };

#define FULL_SWEEP_PERIOD 2.0

static const struct {
    const char *constant;
    enum region_state state;
} state_constants[] = {
    {"ShenandoahHeapRegion::_empty_uncommitted", REGION_UNCOMMITTED},
    {"ShenandoahHeapRegion::_empty_committed", REGION_FREE},
    {"ShenandoahHeapRegion::_regular", REGION_REGULAR},
    {"ShenandoahHeapRegion::_humongous_start", REGION_HUMONGOUS},
    {"ShenandoahHeapRegion::_humongous_cont", REGION_HUMONGOUS},
    {"ShenandoahHeapRegion::_pinned_humongous_start", REGION_PINNED},
    {"ShenandoahHeapRegion::_cset", REGION_CSET},
    {"ShenandoahHeapRegion::_pinned", REGION_PINNED},
    {"ShenandoahHeapRegion::_pinned_cset", REGION_PINNED},
    {"ShenandoahHeapRegion::_trash", REGION_TRASH},
};

struct shenandoah {
    const struct vm *vm;
    struct heap *heap;
    uint64_t region_size;
    int64_t state, bottom, top, live, age;
    enum region_state states[STATE_VALUES];
    uint64_t affiliations_address; /* of a byte for each region; 0 with a single generation */
    uint64_t used_address;
    uint64_t committed_address;
    uint64_t *addresses;  /* of each region */
    struct gather gather; /* all regions */
    struct gather growable;
    struct batch batch;
    double swept_at;
    double swept_all_at;
    double idle_cycle; /* the one after which all were read; NaN when that was during a cycle */
    double jvm_used;
    size_t newest; /* a region that was last seen to come into use */
    /* Of the sweep under way. */
    struct cursor affiliations;
    bool marking;
    struct range out_of_reach;
    struct range near_newest;
    size_t faults, live_faults, generation_faults;
};

static void take_live(struct shenandoah *self, size_t index, struct cursor fields,
                      struct region *region)
{
    const uint64_t words = cursor_field(&fields, self->live, WORD_SIZE);
    const bool fits = words <= region->used / WORD_SIZE;
    self->live_faults += !fits;
    /* A marking counts up from zero, so the last one's result stands until it is done. */
    const uint64_t live =
        self->marking || !fits ? self->heap->regions[index].live : words * WORD_SIZE;
    region->live = live <= region->used ? live : 0;
}

static void take_generation(struct shenandoah *self, size_t index, struct cursor fields,
                            struct region *region)
{
    struct cursor affiliations = self->affiliations;
    const uint64_t affiliation = cursor_field(&affiliations, (int64_t)index, 1);
    const uint64_t age = cursor_field(&fields, self->age, sizeof(uint32_t));
    if (affiliations.failed || affiliation == AFFILIATION_FREE || affiliation > AFFILIATION_OLD ||
        age > OLDEST_AGE) {
        self->generation_faults++;
    } else if (affiliation == AFFILIATION_OLD) {
        region->generation = GENERATION_OLD;
    } else if (affiliation == AFFILIATION_YOUNG) {
        region->generation = GENERATION_YOUNG;
        region->age = (int32_t)age;
    }
}

static bool can_have_grown(const struct shenandoah *self, size_t index)
{
    const struct region *region = &self->heap->regions[index];
    if (region->state <= REGION_FREE) {
        return index - self->out_of_reach.address >= self->out_of_reach.length ||
               index - self->near_newest.address < self->near_newest.length;
    }
    return region->used < region->size || region->state == REGION_TRASH;
}

static void visit_region(void *context, size_t index, struct cursor fields)
{
    struct shenandoah *self = context;
    const uint64_t value = cursor_field(&fields, self->state, sizeof(uint32_t));
    const uint64_t bottom = cursor_field(&fields, self->bottom, WORD_SIZE);
    const uint64_t used = cursor_field(&fields, self->top, WORD_SIZE) - bottom;
    const enum region_state state = value < STATE_VALUES ? self->states[value] : REGION_UNKNOWN;
    if (fields.failed || state == REGION_UNKNOWN || used > self->region_size) {
        self->faults++;
        return;
    }
    struct region region = {.address = bottom,
                            .descriptor = self->addresses[index],
                            .size = self->region_size,
                            .state = (uint16_t)state,
                            .age = NO_AGE};
    if (state > REGION_FREE) {
        self->newest = self->heap->regions[index].used == 0 ? index : self->newest;
        region.used = used;
        if (self->live >= 0 && state != REGION_TRASH) {
            take_live(self, index, fields, &region);
        }
        if (self->affiliations_address != 0 && state != REGION_TRASH) {
            take_generation(self, index, fields, &region);
        }
    }
    heap_set_region(self->heap, index, &region);
}

/* A region that is given a generation between the two reads counts as young for now. */
static void summarise(struct heap *heap)
{
    const struct region_totals totals = heap->totals;
    heap->used = (double)totals.all_used;
    heap->committed = (double)totals.committed;
    heap->space_count = 0;
    if (heap->has_generations) {
        const double old = (double)totals.used_in[GENERATION_OLD];
        heap_add_space(heap, "young", heap->used - old, NAN);
        heap_add_space(heap, "old", old, NAN);
    } else {
        heap_add_space(heap, "heap", heap->used, heap->committed);
    }
}

static bool is_marking(const char *phase)
{
    return phase != NULL && (text_equals(phase, "reset") || text_equals(phase, "mark") ||
                             text_equals(phase, "degenerated") || text_equals(phase, "full"));
}

static struct gather *list_growable(struct shenandoah *self)
{
    gather_clear(&self->growable);
    for (size_t index = 0; index < self->heap->region_count; index++) {
        if (can_have_grown(self, index)) {
            gather_add(&self->growable, self->addresses[index], index);
        }
    }
    return &self->growable;
}

static void sweep_regions(struct shenandoah *self, bool all)
{
    const struct gather_visitor visitor = {visit_region, self};
    self->faults = self->live_faults = self->generation_faults = 0;
    gather_run(all ? &self->gather : list_growable(self), vm_reader(self->vm),
               VM_EXTENT(self->state, self->bottom, self->top, self->live, self->age), &visitor);
}

/* Between cycles only allocation changes regions. False if that does not explain the JVM's sum. */
static bool sweep_growth(struct shenandoah *self, double growth)
{
    struct heap *heap = self->heap;
    if (!(growth >= 0 && growth <= (double)(heap->region_count * self->region_size))) {
        return false;
    }
    if (growth == 0) {
        return true;
    }
    const double before = (double)heap->totals.all_used;
    const size_t taken = (size_t)growth / self->region_size + SLACK_REGIONS;
    self->out_of_reach = heap_beyond_reach(heap, taken, REGION_UNCOMMITTED);
    /* From the top end, allocation starts below a reserve of unknown size. */
    self->near_newest = (struct range){.address = self->newest - 2 * taken, .length = 4 * taken};
    sweep_regions(self, false);
    return self->faults == 0 &&
           fabs((double)heap->totals.all_used - before - growth) < (double)self->region_size / 2;
}

static bool sweep_all(struct shenandoah *self, const struct moment *moment)
{
    struct heap *heap = self->heap;
    self->idle_cycle = NAN;
    sweep_regions(self, true);
    if (heap_too_many_faults(heap, self->faults)) {
        return false;
    }
    /* A full collection moves objects before it corrects the live bytes. */
    const bool live =
        self->live >= 0 &&
        (self->marking ? heap->has_live : !heap_too_many_faults(heap, self->live_faults));
    const bool generations =
        self->affiliations_address != 0 && !heap_too_many_faults(heap, self->generation_faults);
    heap->published &= live == heap->has_live && generations == heap->has_generations;
    heap->has_live = live;
    heap->has_generations = heap->has_ages = generations;
    heap->live_doubt =
        moment->phase == NULL ? "a marking may be under way, which cannot be told" : NULL;
    self->swept_all_at = moment->uptime;
    return true;
}

/* A thread of its own gives regions back between cycles, anywhere in the heap. */
static bool has_uncommitted(const struct shenandoah *self, const struct heap *heap)
{
    const double committed = reader_number(vm_reader(self->vm), self->committed_address, WORD_SIZE);
    return !isnan(committed) && committed != (double)heap->totals.committed;
}

static bool shenandoah_read(void *state, const struct moment *moment, struct heap *heap)
{
    struct shenandoah *self = state;
    if (moment->uptime - self->swept_at < heap_sweep_period(heap)) {
        return true;
    }
    const struct reader *reader = vm_reader(self->vm);
    const double used = reader_number(reader, self->used_address, WORD_SIZE);
    if (heap->sums_only && self->used_address != 0 && self->committed_address != 0) {
        heap->used = used;
        heap->committed = reader_number(reader, self->committed_address, WORD_SIZE);
        heap->space_count = 0;
        return fmax(used, heap->committed) <= (double)(heap->region_count * self->region_size);
    }
    self->affiliations =
        batch_fetch(&self->batch, reader, self->affiliations_address, heap->region_count);
    self->marking = is_marking(moment->phase);
    const bool idle = moment->phase != NULL && text_equals(moment->phase, "idle");
    const bool calm = idle && moment->cycle == self->idle_cycle &&
                      moment->uptime - self->swept_all_at < FULL_SWEEP_PERIOD;
    const bool is_known =
        calm && sweep_growth(self, used - self->jvm_used) && !has_uncommitted(self, heap);
    if (!is_known && !sweep_all(self, moment)) {
        return false;
    }
    self->idle_cycle = idle ? moment->cycle : (double)NAN;
    self->jvm_used = used;
    self->swept_at = moment->uptime;
    summarise(heap);
    return true;
}

/* False when a state has no name, as its regions would be missing from the sums. */
static bool read_layout(struct shenandoah *self)
{
    const struct vm *vm = self->vm;
    const uint64_t global = vm_follow(vm, vm_heap(vm), "ShenandoahHeap::_global_generation");
    self->used_address = global != 0 ? vm_member(vm, global, "ShenandoahGeneration::_used")
                                     : vm_member(vm, vm_heap(vm), "ShenandoahHeap::_used");
    self->committed_address = vm_member(vm, vm_heap(vm), "ShenandoahHeap::_committed");
    self->state = vm_offset(vm, "ShenandoahHeapRegion::_state");
    self->bottom = vm_offset(vm, "ShenandoahHeapRegion::_bottom");
    self->top = vm_offset(vm, "ShenandoahHeapRegion::_top");
    for (size_t i = 0; i < COUNT_OF(state_constants); i++) {
        const uint64_t value = (uint64_t)vm_constant(vm, state_constants[i].constant, -1);
        if (value >= STATE_VALUES) {
            return false;
        }
        self->states[value] = state_constants[i].state;
    }
    return true;
}

static bool points_into_each_region(const struct shenandoah *self, int64_t offset)
{
    const struct reader *reader = vm_reader(self->vm);
    for (size_t i = 0; i < PROVING_REGIONS; i++) {
        const uint64_t region = self->addresses[i * self->heap->region_count / PROVING_REGIONS];
        const uint64_t bottom = reader_pointer(reader, vm_at(region, self->bottom));
        if (reader_pointer(reader, vm_at(region, offset)) - bottom > self->region_size) {
            return false;
        }
    }
    return true;
}

static void find_unexported(struct shenandoah *self)
{
    const struct vm *vm = self->vm;
    self->live = self->age = VM_NO_OFFSET;
    int64_t watermark = self->top + NEAREST_WATERMARK;
    while (!points_into_each_region(self, watermark)) {
        watermark += WORD_SIZE;
        if (watermark > self->top + FARTHEST_WATERMARK) {
            return;
        }
    }
    self->live = watermark - LIVE_BEFORE_WATERMARK;
    if (shenandoah_is_generational(vm)) {
        self->age = watermark + AGE_AFTER_WATERMARK;
        self->affiliations_address = reader_pointer(
            vm_reader(vm), vm_member(vm, vm_heap(vm), "ShenandoahHeap::_regions") + WORD_SIZE);
    }
}

static void shenandoah_close(void *state)
{
    struct shenandoah *self = state;
    free(self->addresses);
    gather_free(&self->gather);
    gather_free(&self->growable);
    batch_free(&self->batch);
    free(self);
}

static void *shenandoah_open(const struct vm *vm, struct heap *heap)
{
    struct shenandoah *self = memory_alloc(1, sizeof *self);
    *self = (struct shenandoah){.vm = vm, .heap = heap, .swept_at = -INFINITY, .idle_cycle = NAN};
    const bool known = read_layout(self);
    const struct reader *reader = vm_reader(vm);
    self->region_size =
        reader_pointer(reader, vm_static(vm, "ShenandoahHeapRegion::RegionSizeBytes"));
    const uint64_t count = vm_follow(vm, vm_heap(vm), "ShenandoahHeap::_num_regions");
    struct cursor pointers =
        batch_fetch(&self->batch, reader, vm_follow(vm, vm_heap(vm), "ShenandoahHeap::_regions"),
                    count <= MAX_REGIONS ? count * WORD_SIZE : 0);
    if (!known || pointers.failed || count == 0 || self->region_size == 0 ||
        self->region_size > UINT32_MAX ||
        VM_EXTENT(self->state, self->bottom, self->top) > MAX_REGION_STRUCT_SIZE) {
        shenandoah_close(self);
        return NULL;
    }
    heap_resize(heap, count);
    self->addresses = memory_alloc(count, sizeof *self->addresses);
    for (size_t index = 0; index < count; index++) {
        self->addresses[index] = cursor_u64(&pointers);
        gather_add(&self->gather, self->addresses[index], index);
    }
    find_unexported(self);
    heap->has_live = self->live >= 0;
    heap->top_offset = self->top;
    heap->after_collection = heap_find_after_collection(vm);
    return self;
}

const struct heap_reader shenandoah_reader = {
    .open = shenandoah_open, .read = shenandoah_read, .close = shenandoah_close};

bool shenandoah_is_generational(const struct vm *vm)
{
    char mode[32];
    return flags_text(vm_flags(vm), vm_reader(vm), "ShenandoahGCMode", mode, sizeof mode) &&
           text_equals(mode, "generational");
}
