#include "ui/widgets/regions/heap_map.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A table of regions holds few distinct texts: each is looked up once. */
enum { KNOWN_TEXTS = 32 };

const struct state_style *state_style(enum map_state state)
{
    static const struct state_style styles[STATE_LIMIT] = {
        [STATE_OLD] = {"old", 'O', ROLE_OLD},
        [STATE_HUMONGOUS] = {"humongous", 'H', ROLE_HUMONGOUS},
        [STATE_PINNED] = {"pinned", 'P', ROLE_PINNED},
        [STATE_REGULAR] = {"regular", 'R', ROLE_REGULAR},
        [STATE_SURVIVOR] = {"survivor", 'S', ROLE_SURVIVOR},
        [STATE_YOUNG] = {"young", 'Y', ROLE_YOUNG},
        [STATE_EDEN] = {"eden", 'E', ROLE_EDEN},
        [STATE_CSET] = {"cset", 'C', ROLE_CSET},
        [STATE_TRASH] = {"trash", 'X', ROLE_TRASH},
        [STATE_OTHER] = {"other", '?', ROLE_SHARED},
        [STATE_FREE] = {"free", '_', ROLE_FREE},
        [STATE_UNCOMMITTED] = {"uncommitted", '.', ROLE_UNCOMMITTED},
    };
    return &styles[state];
}

/* By prefix, since spaces are named survivor0 and survivor1. */
static enum map_state state_named(const char *name)
{
    for (enum map_state state = 0; state < STATE_LIMIT; state++) {
        if (text_starts_with(name, state_style(state)->name)) {
            return state;
        }
    }
    return text_equals(name, "heap") ? STATE_REGULAR : STATE_OTHER;
}

/* A table, made ready for reading many rows. A column that is absent is NULL. */
struct region_columns {
    const struct table *table;
    enum map_state states[KNOWN_TEXTS];
    const double *state, *size, *generation, *index, *used, *live, *age;
};

static double cell(const double *cells, size_t row)
{
    return cells != NULL ? cells[row] : (double)NAN;
}

static inline enum map_state state_in(const struct region_columns *known, const double *ids,
                                      size_t row)
{
    const struct string_pool *strings = &known->table->strings;
    const double id = cell(ids, row);
    if (!(id >= 0 && id < (double)strings->count)) {
        return STATE_OTHER;
    }
    return id < KNOWN_TEXTS ? known->states[(int)id]
                            : state_named(string_pool_get(strings, (uint32_t)id));
}

static enum generation generation_of(enum map_state state)
{
    const bool young = state == STATE_EDEN || state == STATE_SURVIVOR || state == STATE_YOUNG;
    return young ? GENERATION_YOUNG : state == STATE_OLD ? GENERATION_OLD : GENERATION_NONE;
}

static struct region_columns find_columns(const struct table *table, bool of_spaces)
{
    struct region_columns columns = {
        .table = table,
        .state = table_cells(table, of_spaces ? "name" : "state"),
        .size = table_cells(table, of_spaces ? "committed" : "size"),
        .generation = table_cells(table, "generation"),
        .index = table_cells(table, "index"),
        .used = table_cells(table, "used"),
        .live = table_cells(table, "live"),
        .age = table_cells(table, "age"),
    };
    for (uint32_t id = 0; id < KNOWN_TEXTS && id < table->strings.count; id++) {
        columns.states[id] = state_named(string_pool_get(&table->strings, id));
    }
    return columns;
}

static struct shown_region read_region(const struct region_columns *columns, size_t row)
{
    struct shown_region region = {
        .state = state_in(columns, columns->state, row),
        .index = cell(columns->index, row),
        .size = cell(columns->size, row),
        .used = cell(columns->used, row),
        .live = cell(columns->live, row),
        .age = cell(columns->age, row),
    };
    const enum map_state named = state_in(columns, columns->generation, row);
    region.generation = generation_of(named != STATE_OTHER ? named : region.state);
    /* In a heap of two generations, which one says more than "regular" does. */
    if (region.state == STATE_REGULAR && region.generation != GENERATION_NONE) {
        region.state = named;
    }
    region.index = isnan(region.index) ? (double)row : region.index;
    return region;
}

static void read_regions(struct heap_map *heap, const struct table *table)
{
    const struct region_columns columns = find_columns(table, heap->of_spaces);
    for (size_t row = 0; row < table->row_count; row++) {
        const struct shown_region region = read_region(&columns, row);
        if (!(region.size <= 0)) {
            heap->has_sizes = heap->has_sizes && isfinite(region.size);
            heap->regions[heap->count++] = region;
        }
    }
}

static void count_region(struct heap_map *heap, const struct shown_region *region, int sign)
{
    struct state_total *total = &heap->totals[region->state];
    total->count += (size_t)sign;
    total->size += sign * region->size;
    total->used += sign * region->used;
}

/* Reads only the rows that have changed. False when all must be read after all. */
static bool follow_changes(struct heap_map *heap, const struct table *table)
{
    if (!table_follows(table, heap->stamp) || heap->of_spaces || !heap->has_sizes ||
        heap->count != table->row_count) {
        return false;
    }
    const struct region_columns columns = find_columns(table, false);
    for (size_t row = table->changed.from; row < table->changed.to; row++) {
        const struct shown_region region = read_region(&columns, row);
        struct shown_region *held = &heap->regions[row];
        if (region.size != held->size || !isfinite(region.used + held->used)) {
            return false;
        }
        count_region(heap, held, -1);
        count_region(heap, &region, 1);
        *held = region;
    }
    heap->earlier_stamp = heap->stamp;
    heap->changed = table->changed;
    heap->stamp = table->stamp;
    return true;
}

static void add_up(struct heap_map *heap)
{
    heap->grain = INFINITY;
    for (size_t i = 0; i < heap->count; i++) {
        struct shown_region *region = &heap->regions[i];
        if (!heap->has_sizes) {
            region->size = 1;
            region->used = region->live = NAN;
        }
        count_region(heap, region, 1);
        heap->size += region->size;
        heap->grain = region->size < heap->grain ? region->size : heap->grain;
    }
    for (size_t i = 0; i < heap->count && heap->grain > 0; i++) {
        const double size = heap->regions[i].size;
        if (heap->of_spaces || (size != heap->grain && fmod(size, heap->grain) != 0)) {
            heap->grain = 0;
        }
    }
}

void heap_map_read(struct heap_map *heap, const struct frame *frame)
{
    const struct table *regions = frame_table(frame, "regions");
    const struct table *table = regions != NULL ? regions : frame_table(frame, "spaces");
    if (table != NULL && (table->stamp == heap->stamp || follow_changes(heap, table))) {
        return;
    }
    *heap = (struct heap_map){
        .regions = heap->regions,
        .capacity = heap->capacity,
        .of_spaces = regions == NULL,
        .has_sizes = true,
    };
    if (table == NULL) {
        return;
    }
    heap->stamp = table->stamp;
    ARRAY_GROW(heap->regions, heap->capacity, table->row_count);
    read_regions(heap, table);
    add_up(heap);
}

void heap_map_free(struct heap_map *heap)
{
    free(heap->regions);
}

size_t heap_map_find(const struct heap_map *heap, double index)
{
    size_t low = 0;
    for (size_t high = heap->count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        *(heap->regions[middle].index <= index ? &low : &high) = middle;
    }
    return low;
}

const char *heap_map_absence(const struct frame *frame)
{
    const struct table *table = frame_find_table(frame, "regions");
    const char *note = table != NULL ? text_get(&table->note) : "";
    return note[0] != '\0' ? note
                           : "no source gives the regions here; 'heaptop doctor' tells what would";
}
