#include "frame/patch.h"

#include "base/memory.h"

#include <stdlib.h>
#include <sys/param.h>

enum patch_kind { PATCH_METRIC, PATCH_COUNTER, PATCH_CELL, PATCH_ROWS, PATCH_END };

struct patch_entry {
    enum patch_kind kind;
    uint32_t index; /* of a metric or a row; or a count of rows */
    union {
        struct {
            const char *table;
            const char *column;
            double number;
        };
        struct {
            uint64_t key;
            int64_t integer;
        };
        struct patch_moment moment;
    };
};

static void add(struct patch *patch, struct patch_entry entry)
{
    *ARRAY_ADD(patch->entries, patch->count, patch->capacity) = entry;
}

bool patch_metric(struct patch *patch, const char *name, double number)
{
    const struct scalars *metrics = &patch->frame->metrics;
    const struct scalar *held = scalars_find(metrics, name);
    if (held == NULL || held->quality <= QUALITY_STALE || !isfinite(number)) {
        return isnan(number) && (held == NULL || held->quality == QUALITY_ABSENT);
    }
    add(patch, (struct patch_entry){.kind = PATCH_METRIC,
                                    .index = (uint32_t)(held - metrics->items),
                                    .number = number});
    return true;
}

void patch_counter(struct patch *patch, uint64_t key, int64_t integer)
{
    add(patch, (struct patch_entry){.kind = PATCH_COUNTER, .key = key, .integer = integer});
}

void patch_cell(struct patch *patch, const char *table, const char *column, size_t row,
                double number)
{
    add(patch, (struct patch_entry){.kind = PATCH_CELL,
                                    .index = (uint32_t)row,
                                    .table = table,
                                    .column = column,
                                    .number = number});
}

void patch_row_count(struct patch *patch, const char *table, size_t count)
{
    add(patch, (struct patch_entry){.kind = PATCH_ROWS, .index = (uint32_t)count, .table = table});
}

void patch_end_frame(struct patch *patch, struct patch_moment moment)
{
    add(patch, (struct patch_entry){.kind = PATCH_END, .moment = moment});
    patch->ended = patch->count;
}

void patch_drop_frame(struct patch *patch)
{
    patch->count = patch->ended;
}

static bool is_of_a_table(const struct patch_entry *entry)
{
    return entry->kind == PATCH_CELL || entry->kind == PATCH_ROWS;
}

static void apply_to_table(struct table *table, const struct patch_entry *entry,
                           const struct patch_entry *end)
{
    struct row_span rows = {SIZE_MAX, 0};
    bool is_resized = false;
    for (; entry < end; entry++) {
        if (entry->kind == PATCH_ROWS) {
            table_resize(table, entry->index);
            is_resized = true;
            continue;
        }
        const struct column *column = table_find(table, entry->column);
        if (column != NULL && column->quality != QUALITY_ABSENT &&
            entry->index < table->row_count) {
            column->cells[entry->index] = entry->number;
            rows = (struct row_span){MIN(rows.from, entry->index), MAX(rows.to, entry->index + 1U)};
        }
    }
    if (is_resized) {
        table_touch(table);
    } else if (rows.to > 0) {
        table_touch_rows(table, rows);
    }
}

/* All that follow and are of the same table. Returns the entry after them. */
static const struct patch_entry *apply_table(struct frame *frame, const struct patch_entry *first)
{
    const struct patch_entry *end = first + 1;
    while (is_of_a_table(end) && end->table == first->table) {
        end++;
    }
    if (frame_table(frame, first->table) != NULL) {
        apply_to_table(frame_add_table(frame, first->table), first, end);
    }
    return end;
}

uint32_t patch_apply(struct patch *patch)
{
    struct frame *frame = patch->frame;
    const struct patch_entry *entry = &patch->entries[patch->applied];
    while (entry->kind != PATCH_END) {
        if (entry->kind == PATCH_METRIC) {
            frame->metrics.items[entry->index].number = entry->number;
        } else if (entry->kind == PATCH_COUNTER) {
            scalars_renew_integer(&frame->counters, entry->key, entry->integer);
        }
        entry = is_of_a_table(entry) ? apply_table(frame, entry) : entry + 1;
    }
    frame->time = entry->moment.time;
    frame->uptime = entry->moment.uptime;
    frame->event_count = 0;
    patch->applied = (size_t)(entry + 1 - patch->entries);
    if (patch->applied == patch->count) {
        patch->applied = patch->ended = patch->count = 0;
    }
    return entry->moment.flags;
}

void patch_free(struct patch *patch)
{
    free(patch->entries);
}
