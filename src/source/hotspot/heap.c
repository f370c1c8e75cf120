#include "source/hotspot/heap.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_REGION_COUNT = 4096 };
#define REGIONS_PER_SECOND 20000.0

static const char *const state_names[REGION_STATE_LIMIT] = {
    [REGION_UNCOMMITTED] = "uncommitted",
    [REGION_FREE] = "free",
    [REGION_EDEN] = "eden",
    [REGION_SURVIVOR] = "survivor",
    [REGION_OLD] = "old",
    [REGION_REGULAR] = "regular",
    [REGION_HUMONGOUS] = "humongous",
    [REGION_CSET] = "cset",
    [REGION_PINNED] = "pinned",
    [REGION_TRASH] = "trash",
};

void heap_resize(struct heap *heap, size_t count)
{
    heap->regions =
        memory_grow(heap->regions, &heap->region_capacity, count, sizeof *heap->regions);
    for (size_t i = heap->region_count; i < count; i++) {
        heap->regions[i] = (struct region){.age = NO_AGE};
    }
    heap->regions_changed |= count != heap->region_count;
    heap->region_count = count;
}

void heap_set_region(struct heap *heap, size_t index, const struct region *region)
{
    if (memcmp(&heap->regions[index], region, sizeof *region) != 0) {
        heap->regions[index] = *region;
        heap->regions_changed = true;
    }
}

struct region_totals heap_totals(const struct heap *heap)
{
    struct region_totals totals = {0};
    for (size_t i = 0; i < heap->region_count; i++) {
        const struct region *region = &heap->regions[i];
        totals.used[region->state] += region->used;
        totals.used_in[region->generation] += region->used;
        totals.all_used += region->used;
        totals.committed += region->state != REGION_UNCOMMITTED ? region->size : 0;
    }
    return totals;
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

/* A concurrent cycle frees memory more than once: only its last fall counts. */
void heap_follow_low_water(struct heap *heap, const struct moment *moment)
{
    struct low_water *low = &heap->low_water;
    if (moment->cycle != low->fall_cycle) {
        low->live = low->after_fall;
    }
    if (heap->used < low->previous) {
        low->after_fall = heap->used;
        low->fall_cycle = moment->cycle;
    }
    if (moment->phase == NULL || text_equals(moment->phase, "idle")) {
        low->live = low->after_fall;
    }
    low->previous = heap->used;
}

static void publish_live(const struct heap *heap, const struct frame *so_far, struct frame *part)
{
    const bool wanted = heap->low_water.live > 0 && isnan(frame_number(so_far, "heap.live"));
    struct scalar *live = frame_set(part, "heap.live", wanted ? heap->low_water.live : (double)NAN);
    if (wanted) {
        scalar_qualify(live, QUALITY_ESTIMATE, "as first seen after the collection");
    }
}

static void fill_states(const struct heap *heap, struct table *table)
{
    double words[REGION_STATE_LIMIT] = {NAN};
    for (size_t state = REGION_UNKNOWN + 1; state < REGION_STATE_LIMIT; state++) {
        words[state] = table_intern(table, state_names[state]);
    }
    double *indexes = table_column(table, "index")->cells;
    double *states = table_column(table, "state")->cells;
    double *sizes = table_column(table, "size")->cells;
    double *used = table_column(table, "used")->cells;
    for (int64_t row = 0; row < (int64_t)heap->region_count; row++) {
        const struct region *region = &heap->regions[row];
        const bool known = region->state != REGION_UNKNOWN;
        indexes[row] = (double)row;
        states[row] = words[region->state];
        sizes[row] = known ? (double)(int64_t)region->size : (double)NAN;
        used[row] = known ? (double)(int64_t)region->used : (double)NAN;
    }
}

/* NULL, and the column is absent, unless `known`. */
static double *optional_cells(struct table *table, const char *name, bool known, const char *why)
{
    struct column *column = table_column(table, name);
    if (!known) {
        column_qualify(column, QUALITY_ABSENT, why);
    }
    return known ? column->cells : NULL;
}

static void fill_details(const struct heap *heap, struct table *table)
{
    const double words[GENERATION_LIMIT] = {
        [GENERATION_NONE] = NAN,
        [GENERATION_YOUNG] = table_intern(table, generation_name(GENERATION_YOUNG)),
        [GENERATION_OLD] = table_intern(table, generation_name(GENERATION_OLD)),
    };
    double *live = optional_cells(table, "live", heap->has_live,
                                  "only Shenandoah's live bytes can be read region by region");
    double *generations = optional_cells(table, "generation", heap->has_generations,
                                         "this heap has a single generation");
    double *ages = optional_cells(table, "age", heap->has_ages,
                                  "only generational Shenandoah and ZGC give regions an age");
    for (size_t row = 0; row < heap->region_count; row++) {
        const struct region *region = &heap->regions[row];
        if (live != NULL && region->live > 0) {
            live[row] = (double)region->live;
        }
        if (generations != NULL) {
            generations[row] = words[region->generation];
        }
        if (ages != NULL && region->age != NO_AGE) {
            ages[row] = region->age;
        }
    }
    if (live != NULL && heap->live_doubt != NULL) {
        column_qualify(table_column(table, "live"), QUALITY_ESTIMATE, heap->live_doubt);
    }
}

static double counted(const struct frame *so_far, const char *space, const char *column)
{
    const struct table *table = frame_table(so_far, "spaces");
    size_t row = 0;
    return table != NULL && table_find_row(table, "name", space, &row)
               ? table_number(table_find(table, column), row)
               : (double)NAN;
}

static void publish_spaces(const struct heap *heap, const struct frame *so_far, struct frame *part)
{
    struct table *table = frame_begin_table(part, "spaces");
    table_resize(table, heap->space_count);
    for (size_t row = 0; row < heap->space_count; row++) {
        const struct space *space = &heap->spaces[row];
        const double committed =
            isnan(space->committed) ? counted(so_far, space->name, "committed") : space->committed;
        table_set_text(table, table_column(table, "name"), row, space->name);
        table_column(table, "used")->cells[row] = space->used;
        /* The counters lag behind a space that is growing. */
        table_column(table, "committed")->cells[row] =
            committed < space->used ? space->used : committed;
        table_column(table, "max")->cells[row] = counted(so_far, space->name, "max");
    }
}

void heap_publish(struct heap *heap, const struct frame *so_far, struct frame *part)
{
    frame_set(part, "heap.used", heap->used);
    if (heap->used_only) {
        return;
    }
    frame_set(part, "heap.committed", heap->committed);
    publish_live(heap, so_far, part);
    publish_spaces(heap, so_far, part);
    if (heap->no_free_runs != NULL) {
        frame_set_absent(part, "regions.longest_free_run", heap->no_free_runs);
        frame_set_absent(part, "regions.fragmentation", heap->no_free_runs);
    }
    if (heap->regions_changed) {
        struct table *table = frame_begin_table(part, "regions");
        table_resize(table, heap->region_count);
        fill_states(heap, table);
        fill_details(heap, table);
        heap->regions_changed = false;
    }
}

void heap_withdraw(struct heap *heap, struct frame *part, const char *why)
{
    frame_set(part, "heap.used", NAN);
    frame_set(part, "heap.live", NAN);
    frame_set(part, "heap.committed", NAN);
    table_qualify(frame_add_table(part, "spaces"), QUALITY_ABSENT, NULL);
    table_qualify(frame_add_table(part, "regions"), QUALITY_ABSENT, why);
    heap->regions_changed = true;
}

void heap_free(struct heap *heap)
{
    free(heap->regions);
}
