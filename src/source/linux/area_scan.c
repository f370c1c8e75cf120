#include "source/linux/area_scan.h"

#include "base/memory.h"
#include "source/linux/rss.h"

#include <stdlib.h>

/* The kernel's own [vsyscall] page lies above this, and is no part of the process. */
#define ADDRESS_LIMIT (UINT64_C(1) << 57)
#define NOTABLE_SHARE 0.01

struct piece_label {
    uint64_t region;
    uint32_t name; /* in the scan's pool */
    uint8_t area;
    bool is_unproven;
};

/* A mapping is labelled once the next is known. */
struct walk {
    struct area_scan *scan;
    struct labeller labeller;
    struct mapping held;
    struct buffer held_path;
    struct page_set heap_pages;
};

static void keep_piece(struct walk *walk, const struct map_piece *piece)
{
    struct area_scan *scan = walk->scan;
    const struct mapping *mapping = &walk->held;
    const size_t i = scan->count++;
    ARRAY_GROW(scan->ranges, scan->range_capacity, i + 1);
    ARRAY_GROW(scan->labels, scan->label_capacity, i + 1);
    scan->ranges[i] = (struct counted_range){
        .range = {piece->start, piece->end, mapping_backing(mapping),
                  mapping_is_heap_file(mapping) ? &walk->heap_pages : NULL,
                  mapping->offset + piece->start - mapping->start},
        .is_closed = !piece->committed,
    };
    scan->labels[i] =
        (struct piece_label){piece->region, string_pool_intern(&scan->names, piece->name),
                             (uint8_t)piece->area, walk->labeller.is_unproven};
}

static void label_held(struct walk *walk, const struct mapping *next)
{
    for (uint64_t at = walk->held.start; at < walk->held.end && walk->scan->count < MAX_PIECES;) {
        const struct map_piece piece = label_next(&walk->labeller, &walk->held, next, at);
        keep_piece(walk, &piece);
        at = piece.end;
    }
}

static bool add_mapping(const struct mapping *mapping, void *context)
{
    struct walk *walk = context;
    /* The kernel lets go of its lock between reads, and may repeat what was merged then. */
    if (mapping->end > walk->held.end && mapping->end > mapping->start &&
        mapping->end < ADDRESS_LIMIT) {
        struct mapping next = *mapping;
        next.start = next.start > walk->held.end ? next.start : walk->held.end;
        next.offset += next.start - mapping->start;
        label_held(walk, &next);
        buffer_clear(&walk->held_path);
        buffer_add_text(&walk->held_path, next.path);
        walk->held = next;
        walk->held.path = buffer_text(&walk->held_path);
        walk->scan->totals.mappings++;
    }
    return walk->scan->count < MAX_PIECES;
}

static void add_piece(struct area_scan *scan, const struct counted_range *counted,
                      const struct piece_label *label, struct page_set *heap_granules)
{
    const struct page_range *range = &counted->range;
    struct map_piece piece = {
        .start = range->start,
        .end = range->end,
        .region = label->region,
        .area = label->area,
        .name = string_pool_get(&scan->names, label->name),
        .committed = !counted->is_closed,
        .resident = counted->resident,
    };
    const uint64_t size = range->end - range->start;
    uint64_t committed = piece.committed ? size : 0;
    if (range->seen != NULL) {
        committed = HEAP_GRANULE * pages_add_to_set(heap_granules, range->offset / HEAP_GRANULE,
                                                    committed / HEAP_GRANULE);
    }
    struct area_total *total = &scan->totals.areas[piece.area];
    total->reserved += size;
    total->committed += committed;
    total->resident += counted->resident;
    total->swapped += counted->swapped;
    scan->totals.unproven += label->is_unproven ? counted->resident : 0;
    if (piece.area == AREA_STACKS && piece.region != 0) {
        scan->totals.known_stacks += piece.committed ? counted->resident + counted->swapped : size;
    }
    /* A guard belongs with the stack above it, so only a stack is counted as a region. */
    if (piece.area == AREA_STACKS && piece.region == 0) {
        piece.region = piece.committed ? piece.start : piece.end;
    }
    address_map_add(&scan->map, &piece);
}

bool area_scan_take(struct area_scan *scan, const struct process *process,
                    const struct labeller *labeller)
{
    struct area_scan_totals *totals = &scan->totals;
    *totals = (struct area_scan_totals){0};
    scan->count = 0;
    string_pool_clear(&scan->names);
    address_map_clear(&scan->map);
    struct walk walk = {.scan = scan, .labeller = *labeller};
    bool taken = maps_walk(process, add_mapping, &walk);
    label_held(&walk, &(struct mapping){.path = ""});
    taken = taken && scan->count > 0 && scan->count < MAX_PIECES;
    totals->has_pages = taken && residency_count(process, labeller->pages, scan->ranges,
                                                 scan->count, &totals->residency);
    struct page_set heap_granules = {0};
    for (size_t i = 0; taken && i < scan->count; i++) {
        add_piece(scan, &scan->ranges[i], &scan->labels[i], &heap_granules);
    }
    pages_free_set(&heap_granules);
    pages_free_set(&walk.heap_pages);
    buffer_free(&walk.held_path);
    return taken;
}

static void publish_areas(const struct area_scan_totals *totals, struct table *table)
{
    const double known = totals->has_pages ? 1 : (double)NAN;
    double resident = 0;
    for (enum area area = 0; area < AREA_LIMIT; area++) {
        const struct area_total *total = &totals->areas[area];
        /* Only a JVM has the first few, and where they were not found they are not known as 0. */
        if (total->reserved == 0 && area < AREA_STACKS) {
            continue;
        }
        const size_t row = table_add_row(table);
        table_put_text(table, "area", row, area_name(area));
        table_put(table, "bytes", row, known * (double)total->resident);
        table_put(table, "swapped", row, known * (double)total->swapped);
        table_put(table, "committed", row, (double)total->committed);
        table_put(table, "reserved", row, (double)total->reserved);
        resident += (double)total->resident;
    }
    struct column *bytes = table_column(table, "bytes");
    if (!totals->has_pages) {
        column_qualify(bytes, QUALITY_ABSENT, "the process's pagemap in /proc cannot be read");
    } else if (totals->residency.doubt != NULL) {
        column_qualify(bytes, QUALITY_ESTIMATE, totals->residency.doubt);
    } else if ((double)totals->unproven > NOTABLE_SHARE * resident) {
        column_qualify(
            bytes, QUALITY_ESTIMATE,
            "malloc and anonymous are told apart by shape, where the memory is not read");
    }
}

void area_scan_publish(struct area_scan *scan, struct frame *part)
{
    const struct area_scan_totals *totals = &scan->totals;
    const struct residency *residency = &totals->residency;
    publish_areas(totals, frame_begin_table(part, "resident"));
    struct table *mappings = frame_begin_table(part, "mappings");
    address_map_publish(&scan->map, mappings, totals->has_pages);
    if (totals->has_pages && residency->doubt != NULL) {
        column_qualify(table_column(mappings, "resident"), QUALITY_ESTIMATE, residency->doubt);
    }
    frame_set(part, "process.mappings", (double)totals->mappings);
    frame_set(part, "process.huge.explicit",
              totals->has_pages ? residency->explicit_huge : (double)NAN);
    if (totals->has_pages && !isnan(residency->transparent_huge)) {
        frame_set(part, "process.huge.transparent", residency->transparent_huge);
    } else {
        frame_set_absent(part, "process.huge.transparent",
                         "before Linux 6.7 only smaps tells, and reading it stalls the process");
    }
}

void area_scan_free(struct area_scan *scan)
{
    address_map_free(&scan->map);
    free(scan->ranges);
    free(scan->labels);
    string_pool_free(&scan->names);
}
