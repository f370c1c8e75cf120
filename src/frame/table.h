/* A table, held as columns of doubles. NaN is an absent cell; a text cell is a string's id. */
#pragma once

#include "base/string_pool.h"
#include "base/text.h"
#include "frame/value.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

enum { TABLE_MAX_COLUMNS = 48, TABLE_MAX_ROWS = 1 << 20 };

/* A column that is absent has only NaN cells. With no note it is the same as no column. */
struct column {
    char *name;
    enum unit unit;
    enum kind kind;
    enum quality quality;
    struct text note; /* why it is not exact, and what would help */
    double *cells;    /* moves when rows are added */
    size_t capacity;
};

struct row_span {
    size_t from;
    size_t to; /* one past the last */
};

/* Columns are only appended, and pointers to them last as long as the table. */
struct table {
    char *name;
    enum quality quality;
    struct text note;
    uint64_t stamp; /* equal stamps mean equal contents, so an unchanged table is never copied */
    uint64_t earlier_stamp; /* of contents that differ only in the rows `changed`; 0 for none */
    struct row_span changed;
    size_t row_count;
    size_t column_count;
    struct column columns[TABLE_MAX_COLUMNS];
    struct string_pool strings;
};

struct table *table_new(const char *name);
void table_free(struct table *table);

/* Starts new contents: exact, no rows, every column absent. */
void table_reset(struct table *table);
/* Takes a new stamp. Call it on changing a finished table in place. */
void table_touch(struct table *table);
/* The same when only cells of these rows change, which spares copying and coding the others. */
void table_touch_rows(struct table *table, struct row_span rows);
/* Lowers the quality and says why. QUALITY_ABSENT drops the rows and columns. */
void table_qualify(struct table *table, enum quality quality, const char *note);

/* A column that the catalogue lists for this table, made present. */
struct column *table_column(struct table *table, const char *name);
/* Any column, made present. NULL when the table has no room for it. */
struct column *table_add_column(struct table *table, const char *name, enum unit unit,
                                enum kind kind);
/* Lowers the quality and says why. Use QUALITY_ABSENT only on a column that has no values. */
void column_qualify(struct column *column, enum quality quality, const char *note);

/* New cells are absent. The caller caps its input at TABLE_MAX_ROWS. */
void table_resize(struct table *table, size_t row_count);
size_t table_add_row(struct table *table);

/* The cell value for a safe copy of `text`. It is good until the table is reset. */
double table_intern(struct table *table, const char *text);
void table_set_text(struct table *table, struct column *column, size_t row, const char *text);
/* By a column's name, for a small table. */
void table_put(struct table *table, const char *column, size_t row, double number);
void table_put_text(struct table *table, const char *column, size_t row, const char *text);

/* The readers take a NULL table or column as absent. */

/* Also finds an absent column, for its note. */
const struct column *table_find(const struct table *table, const char *name);

static inline double table_number(const struct column *column, size_t row)
{
    return column != NULL && column->quality != QUALITY_ABSENT ? column->cells[row] : (double)NAN;
}

/* For a loop over many rows. NULL when the column is absent. */
const double *table_cells(const struct table *table, const char *name);
/* NULL when the cell is absent. */
const char *table_text(const struct table *table, const struct column *column, size_t row);
const char *table_text_at(const struct table *table, const char *column, size_t row);
/* The first row whose text in `column` is `text`. */
bool table_find_row(const struct table *table, const char *column, const char *text, size_t *row);

/* True when `changed` holds all that differs from the contents that had `stamp`. */
bool table_follows(const struct table *table, uint64_t stamp);

void table_copy(struct table *to, const struct table *from);

/* Absent, with no note. */
static inline bool table_is_blank(const struct table *table)
{
    return table->quality == QUALITY_ABSENT && table->note.length == 0;
}

static inline bool column_is_blank(const struct column *column)
{
    return column->quality == QUALITY_ABSENT && column->note.length == 0;
}
