#include "ui/widgets/table/rows.h"

#include "base/memory.h"
#include "view/expression.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FNV_BASIS UINT64_C(14695981039346656037)
#define FNV_PRIME UINT64_C(1099511628211)

/* Texts that changed stay interned until there are this many more strings than rows need. */
enum { SPARE_STRINGS = 256 };

uint64_t rows_key_of_text(const char *text)
{
    uint64_t hash = FNV_BASIS;
    for (; *text != '\0'; text++) {
        hash = (hash ^ (uint8_t)*text) * FNV_PRIME;
    }
    return hash;
}

static uint64_t key_of_number(double number)
{
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

/* Says whether the cell changed. Comparing is much cheaper than interning. */
static bool update_text(struct table *table, struct column *column, size_t row, const char *text)
{
    const char *old = table_text(table, column, row);
    if (old == text || (old != NULL && text != NULL && strcmp(old, text) == 0)) {
        return false;
    }
    table_set_text(table, column, row, text);
    return true;
}

static void intern_names(struct table *table, double units[UNIT_LIMIT], double kinds[KIND_LIMIT])
{
    for (enum unit unit = 0; unit < UNIT_LIMIT; unit++) {
        units[unit] = table_intern(table, unit_name(unit));
    }
    for (enum kind kind = 0; kind < KIND_LIMIT; kind++) {
        kinds[kind] = table_intern(table, kind_name(kind));
    }
}

static void load_counters(struct rows *rows, const struct scalars *counters)
{
    if (rows->counters == NULL) {
        rows->counters = table_new("counters");
    }
    struct table *table = rows->counters;
    if (table->quality == QUALITY_ABSENT ||
        table->strings.count > 2 * counters->count + SPARE_STRINGS) {
        table_reset(table);
    }
    struct column *name = table_add_column(table, "name", UNIT_NONE, KIND_TEXT);
    struct column *value = table_add_column(table, "value", UNIT_NONE, KIND_GAUGE);
    struct column *text = table_add_column(table, "text", UNIT_NONE, KIND_TEXT);
    struct column *unit = table_add_column(table, "unit", UNIT_NONE, KIND_TEXT);
    struct column *kind = table_add_column(table, "kind", UNIT_NONE, KIND_TEXT);
    table_resize(table, counters->count);
    ARRAY_GROW(rows->keys, rows->key_capacity, counters->count);
    ARRAY_GROW(rows->units, rows->unit_capacity, counters->count);

    double unit_ids[UNIT_LIMIT];
    double kind_ids[KIND_LIMIT];
    intern_names(table, unit_ids, kind_ids);
    size_t row = 0;
    for (size_t i = 0; i < counters->count; i++) {
        const struct scalar *counter = &counters->items[i];
        if (counter->quality == QUALITY_ABSENT) {
            continue;
        }
        if (update_text(table, name, row, counter->name)) {
            rows->keys[row] = rows_key_of_text(counter->name);
        }
        unit->cells[row] = unit_ids[counter->unit];
        kind->cells[row] = kind_ids[counter->kind];
        update_text(table, text, row, counter->kind == KIND_TEXT ? text_get(&counter->text) : NULL);
        value->cells[row] = counter->number;
        rows->units[row++] = counter->unit;
    }
    table_resize(table, row);
    table_touch(table);
    rows->table = row > 0 ? table : NULL;
    rows->key_column = name;
    rows->count = row;
}

/* A row with no key, such as a thread known only from a log, goes by its name or its place. */
static uint64_t key_of_row(const struct rows *rows, const struct column *name, size_t row)
{
    const double number = table_number(rows->key_column, row);
    if (!isnan(number) && rows->key_column->kind != KIND_TEXT) {
        return key_of_number(number);
    }
    const char *text = table_text(rows->table, isnan(number) ? name : rows->key_column, row);
    return text != NULL ? rows_key_of_text(text) : ~(uint64_t)row;
}

void rows_load(struct rows *rows, const struct frame *frame, const char *table_name)
{
    if (text_equals(table_name, "counters")) {
        load_counters(rows, &frame->counters);
        return;
    }
    const struct table_definition *definition = expression_table(table_name);
    rows->table = frame_find_table(frame, table_name);
    rows->count = rows->table != NULL ? rows->table->row_count : 0;
    rows->key_column = definition != NULL && definition->key != NULL
                           ? table_find(rows->table, definition->key)
                           : NULL;
    ARRAY_GROW(rows->keys, rows->key_capacity, rows->count);
    const struct column *name = table_find(rows->table, "name");
    for (size_t row = 0; row < rows->count; row++) {
        rows->keys[row] = key_of_row(rows, name, row);
    }
}

void rows_free(struct rows *rows)
{
    table_free(rows->counters);
    free(rows->keys);
    free(rows->units);
}
