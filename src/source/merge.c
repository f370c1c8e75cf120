#include "source/merge.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The kernel cuts a thread's name to this. */
enum { KERNEL_NAME_LENGTH = 15 };

#define THREADS_PER_SECOND 1000.0
/* A command that is over sooner gets them fresh. */
#define FRESH_AT_FIRST 5.0

bool merge_pace_threads(struct merge *merge, const struct frame *merged, bool wanted, double uptime)
{
    const struct table *table = frame_table(merged, "threads");
    const double period = table != NULL ? (double)table->row_count / THREADS_PER_SECOND : 0;
    if (period <= 1 || merge->threads_since == 0) {
        merge->threads_since = period <= 1 ? 0 : uptime;
    }
    const bool was_pacing = merge->paces_threads;
    merge->paces_threads = !wanted && period > 1 && uptime >= merge->threads_since + FRESH_AT_FIRST;
    merge->keeps_threads = was_pacing && merge->paces_threads && uptime < merge->threads_due;
    if (!merge->keeps_threads) {
        merge->threads_due = uptime + period;
    }
    return merge->keeps_threads;
}

void merge_begin(struct merge *merge, struct frame *merged)
{
    /* The tables stay for now, so that one that has not changed need not be copied again. */
    merge->tables_given = 0;
    scalars_clear(&merged->metrics);
    scalars_clear(&merged->counters);
    merged->event_count = 0;
}

static void merge_scalars(struct scalars *merged, const struct scalars *part)
{
    for (size_t i = 0; i < part->count; i++) {
        const struct scalar *offered = &part->items[i];
        struct scalar *held =
            scalar_is_blank(offered) ? NULL : scalars_add_like(merged, offered, i);
        if (held != NULL && offered->quality >= held->quality) {
            scalar_copy(held, offered);
        }
    }
}

static uint64_t key_of(double tid)
{
    return (uint64_t)fmin(fabs(tid), INT32_MAX);
}

static void match_by_tid(struct merge *merge, struct table *merged, const struct table *part)
{
    const struct column *tids = table_column(merged, "tid");
    key_map_clear(&merge->rows);
    for (size_t row = 0; row < merged->row_count; row++) {
        if (isfinite(tids->cells[row])) {
            key_map_set(&merge->rows, key_of(tids->cells[row]), row);
        }
    }
    const struct column *wanted = table_find(part, "tid");
    for (size_t row = 0; row < part->row_count; row++) {
        const double tid = table_number(wanted, row);
        const size_t found = isfinite(tid) ? key_map_get(&merge->rows, key_of(tid)) : KEY_MISSING;
        merge->matches[row] = found != KEY_MISSING ? found : table_add_row(merged);
    }
}

static void match_by_name(struct merge *merge, struct table *merged, const struct table *part)
{
    const struct column *names = table_find(part, "name");
    for (size_t row = 0; row < part->row_count; row++) {
        const char *name = table_text(part, names, row);
        char cut[KERNEL_NAME_LENGTH + 1];
        text_copy(cut, sizeof cut, name != NULL ? name : "");
        size_t *match = &merge->matches[row];
        if (name == NULL || (!table_find_row(merged, "name", name, match) &&
                             !table_find_row(merged, "name", cut, match))) {
            *match = table_add_row(merged);
        }
        /* At once, so that the next name with the same first letters takes another row. */
        table_put_text(merged, "name", *match, name);
    }
}

static size_t count_values(const struct column *column, size_t rows)
{
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        count += isnan(column->cells[row]) ? 0 : 1;
    }
    return count;
}

/* Many rows share a text, and a stack is long. */
static double join_text(struct merge *merge, struct table *merged, const struct table *part,
                        const struct column *offered, size_t row)
{
    const uint64_t key = (uint64_t)offered->cells[row];
    size_t id = key_map_get(&merge->texts, key);
    if (id == KEY_MISSING) {
        id = (size_t)table_intern(merged, table_text(part, offered, row));
        key_map_set(&merge->texts, key, id);
    }
    return (double)id;
}

/* A column is as good as the worst source that still has a cell in it. */
static void join_column(struct merge *merge, struct table *merged, const struct table *part,
                        const struct column *offered)
{
    const bool was_absent = table_find(merged, offered->name) == NULL ||
                            table_find(merged, offered->name)->quality == QUALITY_ABSENT;
    if (column_is_blank(offered) || (offered->quality == QUALITY_ABSENT && !was_absent)) {
        return;
    }
    struct column *held = table_add_column(merged, offered->name, offered->unit, offered->kind);
    if (held == NULL) {
        return;
    }
    const bool wins = offered->quality >= held->quality;
    size_t taken = 0;
    key_map_clear(&merge->texts);
    for (size_t row = 0; row < part->row_count; row++) {
        double *cell = &held->cells[merge->matches[row]];
        if (!isnan(table_number(offered, row)) && (wins || isnan(*cell))) {
            *cell = offered->kind == KIND_TEXT ? join_text(merge, merged, part, offered, row)
                                               : offered->cells[row];
            taken++;
        }
    }
    if (wins && taken >= count_values(held, merged->row_count)) {
        held->quality = QUALITY_EXACT;
    }
    if (was_absent || taken > 0) {
        column_qualify(held, offered->quality, offered->note.chars);
    }
}

static void join_threads(struct merge *merge, struct table *merged, const struct table *part)
{
    if (merged->row_count + part->row_count > TABLE_MAX_ROWS) {
        return;
    }
    table_touch(merged);
    ARRAY_GROW(merge->matches, merge->match_capacity, part->row_count);
    const struct column *tids = table_find(part, "tid");
    if (tids != NULL && tids->quality != QUALITY_ABSENT && part->row_count > 0) {
        match_by_tid(merge, merged, part);
    } else {
        match_by_name(merge, merged, part);
    }
    for (size_t i = 0; i < part->column_count; i++) {
        join_column(merge, merged, part, &part->columns[i]);
    }
}

static uint64_t table_bit(const struct frame *frame, const struct table *table)
{
    size_t index = 0;
    while (frame->tables[index] != table) {
        index++;
    }
    return UINT64_C(1) << index;
}

static void merge_table(struct merge *merge, struct frame *merged, const struct table *offered)
{
    struct table *held = frame_add_table(merged, offered->name);
    if (held == NULL) {
        return;
    }
    const uint64_t bit = table_bit(merged, held);
    const bool first = (merge->tables_given & bit) == 0;
    const bool is_threads = text_equals(offered->name, "threads");
    merge->tables_given |= bit;
    if (is_threads && merge->keeps_threads) {
        return;
    }
    if (is_threads && !first && held->quality != QUALITY_ABSENT &&
        offered->quality != QUALITY_ABSENT) {
        join_threads(merge, held, offered);
    } else if (first || offered->quality >= held->quality) {
        table_copy(held, offered);
    }
}

void merge_metrics(struct frame *merged, const struct frame *part)
{
    merge_scalars(&merged->metrics, &part->metrics);
}

void merge_add(struct merge *merge, struct frame *merged, const struct frame *part)
{
    merge_metrics(merged, part);
    merge_scalars(&merged->counters, &part->counters);
    for (size_t i = 0; i < part->table_count; i++) {
        if (!table_is_blank(part->tables[i])) {
            merge_table(merge, merged, part->tables[i]);
        }
    }
}

void merge_end(const struct merge *merge, struct frame *merged)
{
    for (size_t i = 0; i < merged->table_count; i++) {
        if ((merge->tables_given >> i & 1) == 0) {
            table_qualify(merged->tables[i], QUALITY_ABSENT, NULL);
        }
    }
    if (merge->paces_threads && !merge->keeps_threads) {
        struct table *threads = frame_add_table(merged, "threads");
        char note[160];
        snprintf(note, sizeof note,
                 "up to %.0f s old: so many threads are listed in every frame only in the threads "
                 "view, or with --stacks",
                 ceil((double)threads->row_count / THREADS_PER_SECOND));
        table_qualify(threads, QUALITY_STALE, note);
    }
}

void merge_free(struct merge *merge)
{
    key_map_free(&merge->rows);
    key_map_free(&merge->texts);
    free(merge->matches);
}
