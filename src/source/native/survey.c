#include "source/native/survey.h"

#include "base/memory.h"

#include <stdlib.h>

static uint64_t size_of(const struct map_piece *piece)
{
    return piece->end - piece->start;
}

/* Takes up to `wanted` bytes from what is `left`. */
static uint64_t draw_from(uint64_t *left, uint64_t wanted)
{
    const uint64_t taken = wanted < *left ? wanted : *left;
    *left -= taken;
    return taken;
}

static struct page_count count_pages(struct survey *survey, const struct smaps_entry *entry,
                                     const struct map_piece *piece)
{
    struct page_count count;
    if (pages_count(survey->labeller.pages, piece->start, piece->end, &count)) {
        return count;
    }
    const double share =
        (double)size_of(piece) / (double)(entry->mapping.end - entry->mapping.start);
    survey->totals.guessed = true;
    return (struct page_count){.resident = (uint64_t)(share * (double)entry->resident),
                               .swapped = (uint64_t)(share * (double)entry->swapped)};
}

/* The kernel joins neighbours that look alike. The largest piece is not counted: it gets the rest.
 */
static void share_out(struct survey *survey, const struct smaps_entry *entry, size_t count)
{
    struct map_piece *pieces = survey->pieces;
    struct map_piece *largest = pieces;
    for (size_t i = 1; i < count; i++) {
        largest = size_of(&pieces[i]) > size_of(largest) ? &pieces[i] : largest;
    }
    largest->resident = entry->resident;
    largest->swapped = entry->swapped;
    for (size_t i = 0; i < count && largest->resident + largest->swapped > 0; i++) {
        if (&pieces[i] != largest) {
            const struct page_count counted = count_pages(survey, entry, &pieces[i]);
            pieces[i].resident = draw_from(&largest->resident, counted.resident);
            pieces[i].swapped = draw_from(&largest->swapped, counted.swapped);
        }
    }
}

static void add_piece(struct survey *survey, const struct map_piece *piece)
{
    struct area_total *total = &survey->totals.areas[piece->area];
    total->reserved += size_of(piece);
    total->committed += piece->committed ? size_of(piece) : 0;
    total->resident += piece->resident;
    total->swapped += piece->swapped;
    if (piece->area == AREA_STACKS && piece->region != 0) {
        survey->totals.claimed_stacks +=
            piece->committed ? piece->resident + piece->swapped : size_of(piece);
    }
    /* A guard belongs with the stack above it, so only a stack is counted as a region. */
    struct map_piece mapped = *piece;
    if (piece->area == AREA_STACKS && piece->region == 0) {
        mapped.region = piece->committed ? piece->start : piece->end;
    }
    address_map_add(&survey->map, &mapped);
}

static void add_entry(const struct smaps_entry *entry, void *context)
{
    struct survey *survey = context;
    size_t count = 0;
    for (uint64_t at = entry->mapping.start; at < entry->mapping.end; count++) {
        survey->pieces =
            memory_grow(survey->pieces, &survey->piece_capacity, count + 1, sizeof *survey->pieces);
        survey->pieces[count] = label_next(&survey->labeller, entry, at);
        at = survey->pieces[count].end;
    }
    share_out(survey, entry, count);
    for (size_t i = 0; i < count; i++) {
        add_piece(survey, &survey->pieces[i]);
    }
    survey->totals.mappings++;
    survey->totals.transparent_huge += entry->transparent_huge;
    survey->totals.explicit_huge += entry->explicit_huge;
}

bool survey_take(struct survey *survey, FILE *smaps, const struct labeller *labeller)
{
    survey->totals = (struct survey_totals){0};
    survey->labeller = *labeller;
    address_map_clear(&survey->map);
    return smaps_walk(smaps, add_entry, survey) && survey->totals.mappings > 0;
}

static void publish_areas(const struct survey_totals *totals, struct table *table)
{
    for (enum area area = 0; area < AREA_LIMIT; area++) {
        const struct area_total *total = &totals->areas[area];
        /* Only a JVM has the first few, and where they were not found they are not known as 0. */
        if (total->reserved == 0 && area < AREA_STACKS) {
            continue;
        }
        const size_t row = table_add_row(table);
        table_set_text(table, table_column(table, "area"), row, area_name(area));
        table_column(table, "bytes")->cells[row] = (double)total->resident;
        table_column(table, "swapped")->cells[row] = (double)total->swapped;
        table_column(table, "committed")->cells[row] = (double)total->committed;
        table_column(table, "reserved")->cells[row] = (double)total->reserved;
    }
    if (totals->guessed) {
        column_qualify(table_column(table, "bytes"), QUALITY_ESTIMATE,
                       "this kernel has no pagemap, so joined mappings were shared out by size");
    }
}

void survey_publish(struct survey *survey, struct frame *part)
{
    const struct survey_totals *totals = &survey->totals;
    publish_areas(totals, frame_begin_table(part, "resident"));
    address_map_publish(&survey->map, frame_begin_table(part, "mappings"), true);
    frame_set(part, "process.mappings", (double)totals->mappings);
    frame_set(part, "process.huge.transparent", (double)totals->transparent_huge);
    frame_set(part, "process.huge.explicit", (double)totals->explicit_huge);
}

void survey_free(struct survey *survey)
{
    address_map_free(&survey->map);
    free(survey->pieces);
}
