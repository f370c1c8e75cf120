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

struct text_states {
    const struct table *table;
    enum map_state states[KNOWN_TEXTS];
};

/* These run for every region of every frame, and so skip the checks of table_number. */
static const double *cells_of(const struct table *table, const char *name)
{
    const struct column *column = table_find(table, name);
    return column != NULL && column->quality != QUALITY_ABSENT ? column->cells : NULL;
}

static double cell(const double *cells, size_t row)
{
    return cells != NULL ? cells[row] : (double)NAN;
}

static inline enum map_state state_in(const struct text_states *known, const double *ids,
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

static void read_regions(struct heap_map *heap, const struct table *table)
{
    struct text_states known = {.table = table};
    for (uint32_t id = 0; id < KNOWN_TEXTS && id < table->strings.count; id++) {
        known.states[id] = state_named(string_pool_get(&table->strings, id));
    }
    const double *state = cells_of(table, heap->of_spaces ? "name" : "state");
    const double *size = cells_of(table, heap->of_spaces ? "committed" : "size");
    const double *generation = cells_of(table, "generation");
    const double *index = cells_of(table, "index");
    const double *used = cells_of(table, "used");
    const double *live = cells_of(table, "live");
    const double *age = cells_of(table, "age");
    for (size_t row = 0; row < table->row_count; row++) {
        struct region region = {
            .state = state_in(&known, state, row),
            .index = cell(index, row),
            .size = cell(size, row),
            .used = cell(used, row),
            .live = cell(live, row),
            .age = cell(age, row),
        };
        const enum map_state named = state_in(&known, generation, row);
        region.generation = generation_of(named != STATE_OTHER ? named : region.state);
        /* In a heap of two generations, which one says more than "regular" does. */
        if (region.state == STATE_REGULAR && region.generation != GENERATION_NONE) {
            region.state = named;
        }
        region.index = isnan(region.index) ? (double)row : region.index;
        if (!(region.size <= 0)) {
            heap->has_sizes = heap->has_sizes && isfinite(region.size);
            heap->regions[heap->count++] = region;
        }
    }
}

static void add_up(struct heap_map *heap)
{
    heap->grain = INFINITY;
    for (size_t i = 0; i < heap->count; i++) {
        struct region *region = &heap->regions[i];
        if (!heap->has_sizes) {
            region->size = 1;
            region->used = region->live = NAN;
        }
        struct state_total *total = &heap->totals[region->state];
        total->count++;
        total->size += region->size;
        total->used += region->used;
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
    if (table != NULL && table->stamp == heap->stamp) {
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
    heap->regions =
        memory_grow(heap->regions, &heap->capacity, table->row_count, sizeof *heap->regions);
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
