#include "source/linux/address_map.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Which regions get rows of their own. Few, as each costs a line on screen and bytes on disk. */
static const struct {
    size_t count;
    uint64_t least_size;
} limits[AREA_LIMIT] = {
    [AREA_HEAP] = {8, 0},
    [AREA_METASPACE] = {4, 0},
    [AREA_CODE] = {3, 1 << 20},
    [AREA_GC] = {4, 1 << 20},
    [AREA_STACKS] = {0, 0},
    [AREA_MALLOC] = {4, 1 << 20},
    [AREA_ANONYMOUS] = {MAP_REGIONS_PER_AREA, 256 << 10},
    [AREA_FILES] = {8, 1 << 20},
    [AREA_LIBRARIES] = {3, 1 << 20},
};

static void absorb(struct map_span *sum, const struct map_span *span)
{
    sum->start = sum->reserved == 0 || span->start < sum->start ? span->start : sum->start;
    sum->reserved += span->reserved;
    sum->committed += span->committed;
    sum->resident += span->resident;
}

static uint64_t weight(const struct map_region *region)
{
    return region->total.committed + region->total.reserved / 16;
}

static void swap_regions(struct map_region *a, struct map_region *b)
{
    const struct map_region held = *a;
    *a = *b;
    *b = held;
}

static struct map_region *lightest_region(struct map_area *area)
{
    struct map_region *lightest = area->regions;
    for (size_t i = 1; i < area->count; i++) {
        lightest = weight(&area->regions[i]) <= weight(lightest) ? &area->regions[i] : lightest;
    }
    return lightest;
}

static void close_region(struct address_map *map)
{
    struct map_region *open = &map->open;
    struct map_area *area = &map->areas[open->area];
    const bool is_large =
        open->span_count > 0 && open->total.reserved >= limits[open->area].least_size;
    if (is_large && area->count < limits[open->area].count) {
        swap_regions(open, &area->regions[area->count++]);
        open->span_count = 0;
    } else if (is_large && area->count > 0 && weight(open) > weight(lightest_region(area))) {
        swap_regions(open, lightest_region(area));
    }
    if (open->span_count > 0) {
        absorb(&area->rest, &open->total);
        area->rest_count++;
    }
    open->span_count = 0;
}

static void halve_spans(struct map_region *region)
{
    region->span_count /= 2;
    for (size_t i = 0; i < region->span_count; i++) {
        region->spans[i] = region->spans[2 * i];
        absorb(&region->spans[i], &region->spans[2 * i + 1]);
    }
}

static void add_span(struct map_region *region, const struct map_span *span)
{
    absorb(&region->total, span);
    if (region->span_count > 0) {
        struct map_span *last = &region->spans[region->span_count - 1];
        if (last->start + last->reserved == span->start &&
            last->committed == (span->committed > 0 ? last->reserved : 0)) {
            absorb(last, span);
            return;
        }
    }
    if (region->span_count == MAP_SPANS_PER_REGION) {
        halve_spans(region);
    }
    *ARRAY_ADD(region->spans, region->span_count, region->span_capacity) = *span;
}

void address_map_add(struct address_map *map, const struct map_piece *piece)
{
    struct map_region *open = &map->open;
    char name[MAP_NAME_SIZE];
    text_copy(name, sizeof name, piece->name);
    const bool adjoins =
        open->end == piece->start && open->area == piece->area && text_equals(open->name, name);
    if (open->span_count == 0 || open->id != piece->region || (open->id == 0 && !adjoins)) {
        close_region(map);
        open->total = (struct map_span){0};
        open->id = piece->region;
        open->area = piece->area;
        text_copy(open->name, sizeof open->name, name);
    }
    const uint64_t size = piece->end - piece->start;
    open->end = piece->end;
    add_span(open,
             &(struct map_span){piece->start, size, piece->committed ? size : 0, piece->resident});
}

static void add_row(struct table *table, const struct map_span *span, double region, enum area area,
                    const char *name)
{
    const size_t row = table_add_row(table);
    table_put(table, "start", row, (double)span->start);
    table_put(table, "region", row, region);
    table_put_text(table, "area", row, area_name(area));
    table_put_text(table, "name", row, name);
    table_put(table, "reserved", row, (double)span->reserved);
    table_put(table, "committed", row, (double)span->committed);
}

static int compare_regions(const void *left, const void *right)
{
    const uint64_t a = (*(const struct map_region *const *)left)->total.start;
    const uint64_t b = (*(const struct map_region *const *)right)->total.start;
    return (a > b) - (a < b);
}

static void set_resident(struct table *table, const struct map_span *span, bool known)
{
    if (known) {
        table_put(table, "resident", table->row_count - 1, (double)span->resident);
    }
}

void address_map_publish(struct address_map *map, struct table *table, bool has_resident)
{
    close_region(map);
    const struct map_region *regions[AREA_LIMIT * MAP_REGIONS_PER_AREA];
    size_t count = 0;
    for (enum area area = 0; area < AREA_LIMIT; area++) {
        for (size_t i = 0; i < map->areas[area].count; i++) {
            regions[count++] = &map->areas[area].regions[i];
        }
    }
    qsort((void *)regions, count, sizeof(struct map_region *), compare_regions);
    for (size_t i = 0; i < count; i++) {
        const struct map_region *region = regions[i];
        for (size_t span = 0; span < region->span_count; span++) {
            add_row(table, &region->spans[span], (double)region->total.start, region->area,
                    region->name);
            set_resident(table, &region->spans[span], has_resident);
        }
    }
    for (enum area area = 0; area < AREA_LIMIT; area++) {
        const struct map_area *others = &map->areas[area];
        if (others->rest_count > 0) {
            char name[MAP_NAME_SIZE];
            snprintf(name, sizeof name, "%zu %sregion%s", others->rest_count,
                     others->count > 0 ? "more " : "", others->rest_count > 1 ? "s" : "");
            add_row(table, &others->rest, NAN, area, name);
            set_resident(table, &others->rest, has_resident);
        }
    }
    address_map_clear(map);
}

void address_map_clear(struct address_map *map)
{
    map->open.span_count = 0;
    for (enum area area = 0; area < AREA_LIMIT; area++) {
        map->areas[area].count = map->areas[area].rest_count = 0;
        map->areas[area].rest = (struct map_span){0};
    }
}

void address_map_free(struct address_map *map)
{
    free(map->open.spans);
    for (enum area area = 0; area < AREA_LIMIT; area++) {
        for (size_t i = 0; i < MAP_REGIONS_PER_AREA; i++) {
            free(map->areas[area].regions[i].spans);
        }
    }
}
