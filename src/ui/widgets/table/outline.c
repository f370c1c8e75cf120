#include "ui/widgets/table/outline.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct comparison {
    const struct sheet_column *field; /* NULL for the table's own order */
    bool descending;
    const struct sheet_column *tie_field;
};

/* Absent cells come last, whichever the direction. */
static int compare_in(const struct sheet_column *field, bool descending, uint32_t a, uint32_t b)
{
    if (field == NULL) {
        return 0;
    }
    const bool lacks_a = field->is_text ? field->texts[a] == NULL : isnan(field->numbers[a]);
    const bool lacks_b = field->is_text ? field->texts[b] == NULL : isnan(field->numbers[b]);
    if (lacks_a || lacks_b) {
        return lacks_a - lacks_b;
    }
    const int order = field->is_text ? strverscmp(field->texts[a], field->texts[b])
                                     : (field->numbers[a] > field->numbers[b]) -
                                           (field->numbers[a] < field->numbers[b]);
    return descending ? -order : order;
}

static int compare_cells(const struct comparison *by, uint32_t a, uint32_t b)
{
    const int order = compare_in(by->field, by->descending, a, b);
    return order != 0 ? order : compare_in(by->tie_field, true, a, b);
}

static int compare_rows(const void *left, const void *right, void *by)
{
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;
    const int order = compare_cells(by, a, b);
    return order != 0 ? order : (a > b) - (a < b);
}

static int compare_groups(const void *left, const void *right, void *by)
{
    const struct outline_line *a = left;
    const struct outline_line *b = right;
    const int order = compare_cells(by, a->row, b->row);
    return order != 0 ? order : (a->members[0] > b->members[0]) - (a->members[0] < b->members[0]);
}

static void reserve_rows(struct outline *outline, size_t count)
{
    uint32_t **arrays[] = {&outline->order, &outline->passed, &outline->group_of,
                           &outline->members};
    const size_t old_capacity = outline->row_capacity;
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        outline->row_capacity = old_capacity;
        *arrays[i] = memory_grow(*arrays[i], &outline->row_capacity, count + 1, sizeof(uint32_t));
    }
}

static void sort_rows(struct outline *outline, size_t count, struct comparison *by)
{
    for (size_t row = 0; row < count && count != outline->order_count; row++) {
        outline->order[row] = (uint32_t)row;
    }
    outline->order_count = count;
    for (size_t i = 1; i < count; i++) {
        if (compare_rows(&outline->order[i - 1], &outline->order[i], by) > 0) {
            qsort_r(outline->order, count, sizeof *outline->order, compare_rows, by);
            return;
        }
    }
}

static bool passes(const struct sheet *sheet, const struct search *search, uint32_t row)
{
    if (sheet->filter_field != NO_FIELD &&
        !reading_is_true(sheet_cell(sheet, &sheet->fields[sheet->filter_field], row))) {
        return false;
    }
    if (search->count == 0) {
        return true;
    }
    const char *texts[TABLE_MAX_COLUMNS];
    size_t count = 0;
    for (size_t i = 0; i < sheet->column_count && count < COUNT_OF(texts); i++) {
        if (sheet->fields[i].is_text || sheet->rows.units != NULL) {
            texts[count++] = sheet_cell(sheet, &sheet->fields[i], row).text;
        }
    }
    return search_matches(search, texts, count);
}

static void add_line(struct outline *outline, struct outline_line line)
{
    *ARRAY_ADD(outline->lines, outline->count, outline->line_capacity) = line;
}

static void add_rows(struct outline *outline, const struct sheet *sheet, enum line_kind kind,
                     const uint32_t *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        add_line(outline, (struct outline_line){.kind = kind,
                                                .row = rows[i],
                                                .key = sheet->rows.keys[rows[i]],
                                                .members = &rows[i],
                                                .member_count = 1});
    }
}

/* Fills `groups` with their members, still in sorted order, and returns how many there are. */
static size_t gather_groups(struct outline *outline, const struct sheet *sheet, size_t count)
{
    const struct sheet_column *field = &sheet->fields[sheet->group_field];
    string_pool_clear(&outline->group_names);
    for (size_t i = 0; i < count; i++) {
        const uint32_t row = outline->passed[i];
        struct formatted number;
        if (!field->is_text) {
            number = unit_format(field->numbers[row], field->unit);
        }
        const char *text = field->is_text ? field->texts[row] : number.text;
        outline->group_of[i] = string_pool_intern(&outline->group_names, text ? text : "n/a");
    }
    const size_t group_count = outline->group_names.count;
    ARRAY_GROW(outline->groups, outline->group_capacity, group_count + 1);
    struct outline_line *groups = outline->groups;
    memset(groups, 0, group_count * sizeof *groups);
    for (size_t i = 0; i < count; i++) {
        groups[outline->group_of[i]].member_count++;
    }
    const uint32_t *next = outline->members;
    for (size_t i = 0; i < group_count; i++) {
        groups[i].name = string_pool_get(&outline->group_names, (uint32_t)i);
        groups[i].members = next;
        next += groups[i].member_count;
        groups[i].member_count = 0;
    }
    for (size_t i = 0; i < count; i++) {
        struct outline_line *group = &groups[outline->group_of[i]];
        outline->members[group->members - outline->members + group->member_count++] =
            outline->passed[i];
    }
    return group_count;
}

static size_t open_index(const struct outline *outline, uint64_t key)
{
    size_t index = 0;
    while (index < outline->open_count && outline->open[index] != key) {
        index++;
    }
    return index;
}

static size_t within_limit(const struct sheet *sheet, size_t count)
{
    const size_t limit = (size_t)sheet->panel->limit;
    return limit > 0 && limit < count ? limit : count;
}

/* A group of one is shown as the row itself. */
static void add_groups(struct outline *outline, struct sheet *sheet, size_t count,
                       struct comparison *by)
{
    const size_t group_count = gather_groups(outline, sheet, count);
    for (size_t i = 0; i < group_count; i++) {
        struct outline_line *group = &outline->groups[i];
        group->kind = LINE_GROUP;
        group->key = ~rows_key_of_text(group->name);
        group->open = open_index(outline, group->key) < outline->open_count;
        group->row = group->members[0];
        if (group->member_count > 1 && (by->field == NULL || !by->field->is_text)) {
            group->row = (uint32_t)sheet_add_summary(sheet, group->members, group->member_count);
        }
    }
    qsort_r(outline->groups, group_count, sizeof *outline->groups, compare_groups, by);
    for (size_t i = 0; i < within_limit(sheet, group_count); i++) {
        struct outline_line *group = &outline->groups[i];
        if (group->member_count == 1) {
            add_rows(outline, sheet, LINE_ROW, group->members, 1);
            continue;
        }
        /* By text, a group takes the place of its first member. */
        if (group->row == group->members[0]) {
            group->row = (uint32_t)sheet_add_summary(sheet, group->members, group->member_count);
        }
        add_line(outline, *group);
        add_rows(outline, sheet, LINE_MEMBER, group->members,
                 group->open ? group->member_count : 0);
    }
}

void outline_build(struct outline *outline, struct sheet *sheet, struct sorting sorting,
                   const struct search *search)
{
    struct comparison by = {
        .field = sorting.field != NO_FIELD ? &sheet->fields[sorting.field] : NULL,
        .descending = sorting.descending,
        .tie_field = sorting.tie_field != NO_FIELD ? &sheet->fields[sorting.tie_field] : NULL,
    };
    sheet->row_count = sheet->rows.count;
    reserve_rows(outline, sheet->rows.count);
    sort_rows(outline, sheet->rows.count, &by);
    size_t count = 0;
    for (size_t i = 0; i < sheet->rows.count; i++) {
        if (passes(sheet, search, outline->order[i])) {
            outline->passed[count++] = outline->order[i];
        }
    }

    outline->count = 0;
    if (sheet->group_field != NO_FIELD && sheet->fields[sheet->group_field].present) {
        add_groups(outline, sheet, count, &by);
    } else {
        add_rows(outline, sheet, LINE_ROW, outline->passed, within_limit(sheet, count));
    }
    outline->total = (struct outline_line){.kind = LINE_TOTAL,
                                           .name = "total",
                                           .members = outline->passed,
                                           .member_count = (uint32_t)count};
    if (sheet->panel->total) {
        outline->total.row = (uint32_t)sheet_add_summary(sheet, outline->passed, count);
    }
}

void outline_set_open(struct outline *outline, uint64_t group_key, bool open)
{
    size_t index = open_index(outline, group_key);
    if (index == OUTLINE_MAX_OPEN && open) {
        index = 0; /* the group opened longest ago makes room */
    }
    if (index < outline->open_count) {
        outline->open_count--;
        memmove(&outline->open[index], &outline->open[index + 1],
                (outline->open_count - index) * sizeof *outline->open);
    }
    if (open) {
        outline->open[outline->open_count++] = group_key;
    }
}

bool outline_find(const struct outline *outline, uint64_t key, size_t *index)
{
    for (*index = 0; *index < outline->count; ++*index) {
        if (outline->lines[*index].key == key) {
            return true;
        }
    }
    return false;
}

void outline_free(struct outline *outline)
{
    free(outline->lines);
    free(outline->order);
    free(outline->passed);
    free(outline->group_of);
    free(outline->members);
    free(outline->groups);
    string_pool_free(&outline->group_names);
}
