#include "source/jvm/memory/heap.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { USUAL_REGION_COUNT = 4096, SMALLEST_REGION = 64 << 10 };
#define REGIONS_PER_SECOND 20000.0

/* `sign` is 1, or -1 as an unsigned number. */
static void count_region(struct region_totals *totals, const struct region *region, uint64_t sign)
{
    totals->used[region->state] += sign * region->used;
    totals->used_in[region->generation] += sign * region->used;
    totals->all_used += sign * region->used;
    totals->committed += region->state != REGION_UNCOMMITTED ? sign * region->size : 0;
    totals->humongous_bytes += region->state == REGION_HUMONGOUS ? sign * region->size : 0;
    totals->humongous_objects += region->starts_object ? sign : 0;
    totals->filling += region->state == REGION_EDEN && region->used < region->size ? sign : 0;
}

enum region_column {
    COLUMN_STATE,
    COLUMN_SIZE,
    COLUMN_USED,
    COLUMN_LIVE,
    COLUMN_GENERATION,
    COLUMN_AGE,
    COLUMN_LIMIT
};

static const char table_name[] = "regions";
static const char *const column_names[COLUMN_LIMIT] = {"state", "size",       "used",
                                                       "live",  "generation", "age"};

struct region_row {
    double cells[COLUMN_LIMIT];
};

static struct region_row row_for(const struct heap *heap, const struct region *region)
{
    const bool known = region->state != REGION_UNKNOWN;
    return (struct region_row){{
        [COLUMN_STATE] = heap->state_words[region->state],
        [COLUMN_SIZE] = known ? (double)(int64_t)region->size : (double)NAN,
        [COLUMN_USED] = known ? (double)(int64_t)region->used : (double)NAN,
        [COLUMN_LIVE] = region->live > 0 ? (double)region->live : (double)NAN,
        [COLUMN_GENERATION] = heap->generation_words[region->generation],
        [COLUMN_AGE] = region->age != NO_AGE ? region->age : (double)NAN,
    }};
}

static void patch_region(const struct heap *heap, size_t index, const struct region *region)
{
    const struct region_row before = row_for(heap, &heap->regions[index]);
    const struct region_row after = row_for(heap, region);
    for (size_t i = 0; i < COLUMN_LIMIT; i++) {
        if (!same_number(before.cells[i], after.cells[i])) {
            patch_cell(heap->patch, table_name, column_names[i], index, after.cells[i]);
        }
    }
}

void heap_resize(struct heap *heap, size_t count)
{
    const bool patches = heap->patch != NULL && heap->published && count != heap->region_count;
    ARRAY_GROW(heap->regions, heap->region_capacity, count);
    if (patches) {
        patch_row_count(heap->patch, table_name, count);
    }
    for (size_t i = heap->region_count; i < count; i++) {
        heap->regions[i] = (struct region){.age = NO_AGE};
        if (patches) {
            patch_cell(heap->patch, table_name, "index", i, (double)i);
        }
    }
    for (size_t i = count; i < heap->region_count; i++) {
        count_region(&heap->totals, &heap->regions[i], UINT64_MAX);
    }
    heap->is_resized |= count != heap->region_count;
    heap->region_count = count;
}

void heap_set_region(struct heap *heap, size_t index, const struct region *region)
{
    struct region *held = &heap->regions[index];
    held->address = region->address;
    held->descriptor = region->descriptor;
    if (held->used == region->used && held->state == region->state && held->live == region->live &&
        held->size == region->size && held->generation == region->generation &&
        held->age == region->age && held->starts_object == region->starts_object) {
        return;
    }
    if (heap->patch != NULL && heap->published) {
        patch_region(heap, index, region);
    }
    count_region(&heap->totals, held, UINT64_MAX);
    count_region(&heap->totals, region, 1);
    *held = *region;
    const bool first = heap->changed_to == 0;
    heap->changed_from = first || index < heap->changed_from ? index : heap->changed_from;
    heap->changed_to = index >= heap->changed_to ? index + 1 : heap->changed_to;
}

static bool is_empty(const struct heap *heap, size_t index, enum region_state also_empty)
{
    return heap->regions[index].state == REGION_FREE || heap->regions[index].state == also_empty;
}

struct range heap_beyond_reach(const struct heap *heap, size_t count, enum region_state also_empty)
{
    size_t low = 0;
    size_t high = heap->region_count;
    for (size_t left = count; left > 0 && low < high; low++) {
        left -= is_empty(heap, low, also_empty);
    }
    for (size_t left = count; left > 0 && low < high; high--) {
        left -= is_empty(heap, high - 1, also_empty);
    }
    return (struct range){.address = low, .length = high - low};
}

void heap_add_space(struct heap *heap, const char *name, double used, double committed)
{
    heap->spaces[heap->space_count++] =
        (struct space){.name = name, .used = used, .committed = committed};
}

bool heap_too_many_faults(const struct heap *heap, size_t faults)
{
    return faults > 2 + heap->region_count / 64;
}

double heap_sweep_period(const struct heap *heap)
{
    return heap->region_count > USUAL_REGION_COUNT ? (double)heap->region_count / REGIONS_PER_SECOND
                                                   : 0;
}

/*
 * No table exports it. It follows the capacity at that time, and the two are the only sizes among
 * the pointers that come before the heap's reserved range.
 */
uint64_t heap_find_after_collection(const struct vm *vm)
{
    const uint64_t end = vm_member(vm, vm_heap(vm), "CollectedHeap::_reserved");
    const double most = vm_flag(vm, "MaxHeapSize");
    for (uint64_t at = vm_heap(vm) + WORD_SIZE; at + WORD_SIZE < end; at += WORD_SIZE) {
        const double capacity = reader_number(vm_reader(vm), at, WORD_SIZE);
        if (capacity >= MIB && capacity <= most && fmod(capacity, SMALLEST_REGION) == 0 &&
            reader_number(vm_reader(vm), at + WORD_SIZE, WORD_SIZE) <= capacity) {
            return at + WORD_SIZE;
        }
    }
    return 0;
}

static void publish_live(const struct heap *heap, struct frame *part)
{
    struct scalar *live = frame_set(part, "heap.live", heap->live);
    if (heap->old_note != NULL && !isnan(heap->live)) {
        scalar_qualify(live, QUALITY_STALE, heap->old_note);
    }
}

/* NULL, and the column is absent, unless `known`. */
static double *optional_cells(const struct heap *heap, struct table *table, const char *name,
                              bool known, const char *why)
{
    if (!known && !heap->published) {
        column_qualify(table_column(table, name), QUALITY_ABSENT, why);
    }
    return known ? table_column(table, name)->cells : NULL;
}

static void fill_regions(const struct heap *heap, struct table *table)
{
    double *indexes = table_column(table, "index")->cells;
    double *columns[COLUMN_LIMIT];
    for (size_t i = 0; i <= COLUMN_USED; i++) {
        columns[i] = table_column(table, column_names[i])->cells;
    }
    columns[COLUMN_LIVE] =
        optional_cells(heap, table, "live", heap->has_live,
                       "only Shenandoah's live bytes can be read region by region");
    columns[COLUMN_GENERATION] = optional_cells(heap, table, "generation", heap->has_generations,
                                                "this heap has a single generation");
    columns[COLUMN_AGE] =
        optional_cells(heap, table, "age", heap->has_ages,
                       "only generational Shenandoah and ZGC give regions an age");
    for (size_t row = heap->changed_from; row < heap->changed_to; row++) {
        const struct region_row values = row_for(heap, &heap->regions[row]);
        indexes[row] = (double)(int64_t)row;
        for (size_t i = 0; i < COLUMN_LIMIT; i++) {
            if (columns[i] != NULL) {
                columns[i][row] = values.cells[i];
            }
        }
    }
    if (heap->has_live && heap->live_doubt != NULL) {
        column_qualify(table_column(table, "live"), QUALITY_LOWER_BOUND, heap->live_doubt);
    }
}

static void intern_words(struct heap *heap, struct table *table)
{
    heap->state_words[REGION_UNKNOWN] = heap->generation_words[GENERATION_NONE] = NAN;
    for (enum region_state state = REGION_UNKNOWN + 1; state < REGION_STATE_LIMIT; state++) {
        heap->state_words[state] = table_intern(table, region_state_name(state));
    }
    for (enum generation kind = GENERATION_NONE + 1; kind < GENERATION_LIMIT; kind++) {
        heap->generation_words[kind] = table_intern(table, generation_name(kind));
    }
}

static void publish_regions(struct heap *heap, struct frame *part)
{
    struct table *table = frame_add_table(part, table_name);
    heap->published &= !heap->is_resized;
    heap->is_resized = false;
    if (!heap->published) {
        table_reset(table);
        table_resize(table, heap->region_count);
        intern_words(heap, table);
        heap->changed_from = 0;
        heap->changed_to = heap->region_count;
    }
    if (heap->changed_to > 0) {
        /* A doubt changes a whole column. */
        if (heap->published && heap->live_doubt == NULL) {
            table_touch_rows(table, (struct row_span){heap->changed_from, heap->changed_to});
        } else {
            table_touch(table);
        }
        fill_regions(heap, table);
    }
    heap->changed_to = 0;
    heap->published = true;
}

static double counted(const struct frame *upstream, const char *space, const char *column)
{
    const struct table *table = frame_table(upstream, "spaces");
    size_t row = 0;
    return table != NULL && table_find_row(table, "name", space, &row)
               ? table_number(table_find(table, column), row)
               : (double)NAN;
}

/* Where the reader has left it to the counters, which lag behind a space that is growing. */
static double committed_of(const struct space *space, double counted)
{
    return !isnan(space->committed) ? space->committed
           : counted < space->used  ? space->used
                                    : counted;
}

/* True when they differ from those that were published. */
static bool complete_spaces(struct heap *heap, const struct frame *upstream)
{
    bool changed = false;
    for (size_t i = 0; i < heap->space_count; i++) {
        struct space space = heap->spaces[i];
        space.max = counted(upstream, space.name, "max");
        space.committed = committed_of(&space, counted(upstream, space.name, "committed"));
        struct space *published = &heap->published_spaces[i];
        changed |= space.used != published->used || !same_number(space.max, published->max) ||
                   !same_number(space.committed, published->committed);
        *published = space;
    }
    return changed;
}

/* The counters' column, if the reader has left any of the committed sizes to them. */
static const struct column *borrowed_sizes(const struct heap *heap, const struct frame *upstream)
{
    return isnan(heap->spaces[0].committed)
               ? table_find(frame_table(upstream, "spaces"), "committed")
               : NULL;
}

static void publish_spaces(struct heap *heap, const struct frame *upstream, struct frame *part)
{
    if (heap->space_count == 0) {
        table_qualify(frame_add_table(part, "spaces"), QUALITY_ABSENT, NULL);
        return;
    }
    const struct column *borrowed = borrowed_sizes(heap, upstream);
    const enum quality quality = borrowed != NULL ? borrowed->quality : QUALITY_EXACT;
    const struct column *shown = table_find(frame_table(part, "spaces"), "committed");
    if (!complete_spaces(heap, upstream) && heap->published && shown != NULL &&
        shown->quality == quality) {
        return;
    }
    struct table *table = frame_begin_table(part, "spaces");
    table_resize(table, heap->space_count);
    for (size_t row = 0; row < heap->space_count; row++) {
        const struct space *space = &heap->published_spaces[row];
        table_put_text(table, "name", row, space->name);
        table_put(table, "used", row, space->used);
        table_put(table, "committed", row, space->committed);
        table_put(table, "max", row, space->max);
    }
    if (quality != QUALITY_EXACT) {
        column_qualify(table_column(table, "committed"), quality, text_get(&borrowed->note));
    }
}

void heap_publish(struct heap *heap, const struct frame *upstream, struct frame *part)
{
    frame_set(part, "heap.used", heap->used);
    frame_set(part, "heap.committed", heap->committed);
    publish_live(heap, part);
    publish_spaces(heap, upstream, part);
    if (heap->sums_only || heap->no_map != NULL) {
        table_qualify(frame_add_table(part, "regions"), QUALITY_ABSENT, heap->no_map);
        heap->published = false;
        return;
    }
    if (heap->counts_humongous) {
        frame_set(part, "heap.humongous.used", (double)heap->totals.humongous_bytes);
        frame_set(part, "heap.humongous.objects", (double)heap->totals.humongous_objects);
    }
    if (heap->no_free_runs != NULL) {
        frame_set_absent(part, "regions.longest_free_run", heap->no_free_runs);
        frame_set_absent(part, "regions.fragmentation", heap->no_free_runs);
    }
    publish_regions(heap, part);
}

static void patch_spaces(const struct heap *heap, struct patch *patch)
{
    const struct table *table = frame_table(patch->frame, "spaces");
    for (size_t row = 0;
         table != NULL && table->row_count == heap->space_count && row < heap->space_count; row++) {
        const struct space *space = &heap->spaces[row];
        patch_cell(patch, "spaces", "used", row, space->used);
        patch_cell(patch, "spaces", "committed", row,
                   committed_of(space, heap->published_spaces[row].committed));
    }
}

bool heap_patch_sums(const struct heap *heap, struct patch *patch)
{
    patch_spaces(heap, patch);
    return heap->published && patch_metric(patch, "heap.used", heap->used) &&
           (isnan(heap->committed) || patch_metric(patch, "heap.committed", heap->committed)) &&
           (!heap->counts_humongous ||
            (patch_metric(patch, "heap.humongous.used", (double)heap->totals.humongous_bytes) &&
             patch_metric(patch, "heap.humongous.objects",
                          (double)heap->totals.humongous_objects)));
}

void heap_withdraw(struct heap *heap, struct frame *part, const char *why)
{
    frame_set_absent(part, "heap.used", why);
    frame_set_absent(part, "heap.committed", why);
    frame_set(part, "heap.live", NAN);
    table_qualify(frame_add_table(part, "spaces"), QUALITY_ABSENT, NULL);
    table_qualify(frame_add_table(part, "regions"), QUALITY_ABSENT, why);
    heap->published = false;
}

void heap_free(struct heap *heap)
{
    free(heap->regions);
}
