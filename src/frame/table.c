#include "frame/table.h"

#include "base/memory.h"
#include "frame/catalogue.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct table *table_new(const char *name)
{
    char safe[NAME_MAX_SIZE];
    text_copy(safe, sizeof safe, name);
    struct table *table = memory_alloc(1, sizeof *table);
    table->name = memory_copy_text(safe);
    table_touch(table);
    return table;
}

void table_free(struct table *table)
{
    if (table == NULL) {
        return;
    }
    for (size_t i = 0; i < table->column_count; i++) {
        free(table->columns[i].name);
        free(table->columns[i].cells);
        text_free(&table->columns[i].note);
    }
    string_pool_free(&table->strings);
    text_free(&table->note);
    free(table->name);
    free(table);
}

void table_touch(struct table *table)
{
    static atomic_uint_fast64_t last_stamp;
    table->stamp = atomic_fetch_add(&last_stamp, 1) + 1;
    table->earlier_stamp = 0;
}

void table_touch_rows(struct table *table, struct row_span rows)
{
    assert(rows.to <= table->row_count);
    const uint64_t earlier = table->stamp;
    table_touch(table);
    table->earlier_stamp = earlier;
    table->changed = rows;
}

void table_reset(struct table *table)
{
    table_touch(table);
    table->quality = QUALITY_EXACT;
    table->row_count = 0;
    text_set(&table->note, NULL);
    string_pool_clear(&table->strings);
    for (size_t i = 0; i < table->column_count; i++) {
        column_qualify(&table->columns[i], QUALITY_ABSENT, NULL);
    }
}

void table_qualify(struct table *table, enum quality quality, const char *note)
{
    const bool same =
        quality == table->quality && text_equals(text_get(&table->note), note != NULL ? note : "");
    if (same || quality > table->quality) {
        return;
    }
    if (quality == QUALITY_ABSENT) {
        table_reset(table);
    }
    table_touch(table);
    table->quality = quality;
    text_set(&table->note, note);
}

static size_t column_index(const struct table *table, const char *name)
{
    size_t index = 0;
    while (index < table->column_count && !text_equals(table->columns[index].name, name)) {
        index++;
    }
    return index;
}

static void extend_column(struct column *column, size_t from, size_t to)
{
    if (to > column->capacity) {
        ARRAY_GROW(column->cells, column->capacity, to);
    }
    for (size_t row = from; row < to; row++) {
        column->cells[row] = NAN;
    }
}

struct column *table_add_column(struct table *table, const char *name, enum unit unit,
                                enum kind kind)
{
    char safe[NAME_MAX_SIZE];
    size_t index = column_index(table, name);
    if (index == table->column_count) {
        text_copy(safe, sizeof safe, name);
        index = column_index(table, safe);
    }
    if (index == TABLE_MAX_COLUMNS) {
        return NULL;
    }
    struct column *column = &table->columns[index];
    if (index == table->column_count) {
        table->column_count++;
        column->name = memory_copy_text(safe);
    }
    if (column->quality == QUALITY_ABSENT || column->kind != kind) {
        extend_column(column, 0, table->row_count);
        column->quality = QUALITY_EXACT;
        text_set(&column->note, NULL);
    }
    column->unit = unit;
    column->kind = kind;
    return column;
}

struct column *table_column(struct table *table, const char *name)
{
    const struct column *known = table_find(table, name);
    if (known != NULL) {
        return table_add_column(table, name, known->unit, known->kind);
    }
    const struct definition *definition = catalogue_column(table->name, name);
    assert(definition != NULL && "a column that the catalogue lacks");
    struct column *column = table_add_column(table, name, definition->unit, definition->kind);
    assert(column != NULL);
    return column;
}

void column_qualify(struct column *column, enum quality quality, const char *note)
{
    if (quality <= column->quality) {
        column->quality = quality;
        text_set(&column->note, note);
    }
}

void table_resize(struct table *table, size_t row_count)
{
    assert(row_count <= TABLE_MAX_ROWS);
    for (size_t i = 0; i < table->column_count; i++) {
        extend_column(&table->columns[i], table->row_count, row_count);
    }
    table->row_count = row_count;
}

size_t table_add_row(struct table *table)
{
    table_resize(table, table->row_count + 1);
    return table->row_count - 1;
}

double table_intern(struct table *table, const char *text)
{
    uint32_t id = 0;
    if (string_pool_find(&table->strings, text, &id)) {
        return id;
    }
    char safe[TEXT_MAX_SIZE];
    text_copy(safe, sizeof safe, text);
    return string_pool_intern(&table->strings, safe);
}

void table_set_text(struct table *table, struct column *column, size_t row, const char *text)
{
    /* States, roles and pools come in runs, and comparing is much cheaper than interning. */
    const char *above = row > 0 && text != NULL ? table_text(table, column, row - 1) : NULL;
    if (above != NULL && text_equals(above, text)) {
        column->cells[row] = column->cells[row - 1];
    } else {
        column->cells[row] = text != NULL ? table_intern(table, text) : (double)NAN;
    }
}

void table_put(struct table *table, const char *column, size_t row, double number)
{
    table_column(table, column)->cells[row] = number;
}

void table_put_text(struct table *table, const char *column, size_t row, const char *text)
{
    table_set_text(table, table_column(table, column), row, text);
}

const struct column *table_find(const struct table *table, const char *name)
{
    if (table == NULL) {
        return NULL;
    }
    const size_t index = column_index(table, name);
    return index < table->column_count ? &table->columns[index] : NULL;
}

const double *table_cells(const struct table *table, const char *name)
{
    const struct column *column = table_find(table, name);
    return column != NULL && column->quality != QUALITY_ABSENT ? column->cells : NULL;
}

const char *table_text(const struct table *table, const struct column *column, size_t row)
{
    const double id = table_number(column, row);
    if (isnan(id) || column->kind != KIND_TEXT) {
        return NULL;
    }
    return string_pool_get(&table->strings, (uint32_t)id);
}

const char *table_text_at(const struct table *table, const char *column, size_t row)
{
    return table_text(table, table_find(table, column), row);
}

bool table_find_row(const struct table *table, const char *column, const char *text, size_t *row)
{
    const struct column *found = table_find(table, column);
    uint32_t id = 0;
    if (found == NULL || found->kind != KIND_TEXT ||
        !string_pool_find(&table->strings, text, &id)) {
        return false;
    }
    for (*row = 0; *row < table->row_count; ++*row) {
        if (table_number(found, *row) == id) {
            return true;
        }
    }
    return false;
}

bool table_follows(const struct table *table, uint64_t stamp)
{
    return table->earlier_stamp != 0 && table->earlier_stamp == stamp;
}

/* All but the cells, for which it makes room. */
static void copy_shape(struct table *to, const struct table *from)
{
    table_reset(to);
    for (size_t i = 0; i < from->column_count; i++) {
        const struct column *column = &from->columns[i];
        struct column *copy = column_is_blank(column)
                                  ? NULL
                                  : table_add_column(to, column->name, column->unit, column->kind);
        if (copy != NULL) {
            column_qualify(copy, column->quality, column->note.chars);
        }
    }
    for (struct column *copy = to->columns; copy < to->columns + to->column_count; copy++) {
        extend_column(copy, copy->quality != QUALITY_ABSENT ? from->row_count : 0, from->row_count);
    }
    to->row_count = from->row_count;
    to->quality = from->quality;
    text_set(&to->note, from->note.chars);
}

static void copy_rows(struct table *to, const struct table *from, struct row_span rows)
{
    for (size_t i = 0; i < to->column_count && rows.from < rows.to; i++) {
        struct column *copy = &to->columns[i];
        if (copy->quality != QUALITY_ABSENT) {
            memcpy(copy->cells + rows.from, table_find(from, copy->name)->cells + rows.from,
                   (rows.to - rows.from) * sizeof *copy->cells);
        }
    }
}

void table_copy(struct table *to, const struct table *from)
{
    if (to->stamp == from->stamp) {
        return;
    }
    const bool follows = table_follows(from, to->stamp);
    if (!follows) {
        copy_shape(to, from);
    }
    copy_rows(to, from, follows ? from->changed : (struct row_span){0, from->row_count});
    if (!follows || to->strings.count != from->strings.count) {
        string_pool_copy(&to->strings, &from->strings);
    }
    to->stamp = from->stamp;
    to->earlier_stamp = from->earlier_stamp;
    to->changed = from->changed;
}
