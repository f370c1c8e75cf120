#include "report/heap_page.h"

#include "export/json.h"
#include "export/jsonl.h"

#include <math.h>

/* The text leaves out what is smaller than this share of all. */
#define LEAST_SHARE 0.01

enum { SHOWN_CLASSES = 25, MOST_DEPTH = 64 };

static double sum_of(const struct table *table, const char *column, size_t from)
{
    const double *cells = table_cells(table, column);
    double sum = cells != NULL ? 0 : (double)NAN;
    for (size_t row = from; cells != NULL && row < table->row_count; row++) {
        sum += cells[row];
    }
    return sum;
}

static const char *text_at(const struct table *table, const char *column, size_t row)
{
    const char *text = table_text_at(table, column, row);
    return text != NULL ? text : "";
}

static double number_at(const struct table *table, const char *column, size_t row)
{
    return table_number(table_find(table, column), row);
}

static void add_figure(struct buffer *out, double number, enum unit unit, enum quality quality)
{
    char text[sizeof(struct formatted) + 2];
    const char *mark = quality == QUALITY_EXACT ? "" : quality == QUALITY_LOWER_BOUND ? ">=" : "~";
    snprintf(text, sizeof text, "%s%s", mark, unit_format(number, unit).text);
    buffer_printf(out, "%11s", isnan(number) ? "n/a" : text);
}

static void add_note(struct buffer *out, const char *subject, const struct text *note)
{
    if (note->length > 0) {
        buffer_printf(out, "%s: %s.\n", subject, text_get(note));
    }
}

static void add_class(struct buffer *out, const struct table *classes, double objects, double bytes,
                      double live, const char *name)
{
    add_figure(out, bytes, UNIT_BYTES, classes->quality);
    buffer_printf(out, "%6.1f%%", 100 * bytes / fmax(sum_of(classes, "bytes", 0), 1));
    add_figure(out, objects, UNIT_COUNT, classes->quality);
    add_figure(out, live, UNIT_BYTES, QUALITY_ESTIMATE);
    buffer_printf(out, "  %s\n", name);
}

static void add_sum(struct buffer *out, const struct table *classes, size_t from, const char *name)
{
    add_class(out, classes, sum_of(classes, "objects", from), sum_of(classes, "bytes", from),
              sum_of(classes, "live_bytes", from), name);
}

static void add_classes(struct buffer *out, const struct table *classes)
{
    buffer_printf(out, "%11s%7s%11s%11s  %s\n", "BYTES", "SHARE", "OBJECTS", "LIVE", "CLASS");
    for (size_t row = 0; row < classes->row_count && row < SHOWN_CLASSES; row++) {
        add_class(out, classes, number_at(classes, "objects", row),
                  number_at(classes, "bytes", row), number_at(classes, "live_bytes", row),
                  text_at(classes, "class", row));
    }
    if (classes->row_count > SHOWN_CLASSES) {
        add_sum(out, classes, SHOWN_CLASSES, "the rest, which --format json lists");
    }
    add_sum(out, classes, 0, "in all");
    buffer_add_byte(out, '\n');
    add_note(out, "Not exact", &classes->note);
    if (table_find(classes, "live_bytes") != NULL) {
        add_note(out, "LIVE", &table_find(classes, "live_bytes")->note);
    }
}

/* A row's parent comes before it, and `parent` is NaN for the roots. */
static void add_holders_under(struct buffer *out, const struct table *holders, double parent,
                              int depth, double least)
{
    for (size_t row = isnan(parent) ? 0 : (size_t)parent + 1;
         row < holders->row_count && depth < MOST_DEPTH; row++) {
        if (same_number(number_at(holders, "parent", row), parent) &&
            number_at(holders, "bytes", row) >= least) {
            add_figure(out, number_at(holders, "bytes", row), UNIT_BYTES, holders->quality);
            add_figure(out, number_at(holders, "objects", row), UNIT_COUNT, holders->quality);
            buffer_printf(out, "  %*s%s%s  %s\n", 2 * depth, "", depth > 0 ? "> " : "",
                          text_at(holders, "step", row), text_at(holders, "class", row));
            add_holders_under(out, holders, (double)row, depth + 1, least);
        }
    }
}

void heap_page_text(struct buffer *out, const struct table *classes, const struct table *holders)
{
    add_classes(out, classes);
    if (holders != NULL) {
        double total = 0;
        for (size_t row = 0; row < holders->row_count; row++) {
            total +=
                isnan(number_at(holders, "parent", row)) ? number_at(holders, "bytes", row) : 0;
        }
        buffer_printf(out, "\n%11s%11s  %s\n", "HOLDS", "OBJECTS", "ROOT > FIELD  CLASS");
        add_holders_under(out, holders, NAN, 0, LEAST_SHARE * total);
        buffer_add_byte(out, '\n');
        add_note(out, "HOLDS", &holders->note);
    }
}

static void put_quality(struct buffer *out, const struct table *table, bool as_notes)
{
    if (table == NULL) {
        return;
    }
    if (table->quality != QUALITY_EXACT) {
        json_put_text(out, table->name,
                      as_notes ? text_get(&table->note) : quality_name(table->quality));
    }
    for (const struct column *column = table->columns;
         column < table->columns + table->column_count; column++) {
        char key[2 * NAME_MAX_SIZE];
        snprintf(key, sizeof key, "%s.%s", table->name, column->name);
        if (column->quality != QUALITY_EXACT && (as_notes || column->quality != QUALITY_ABSENT)) {
            json_put_filled_text(
                out, key, as_notes ? text_get(&column->note) : quality_name(column->quality));
        }
    }
}

void heap_page_json(struct buffer *out, const struct table *classes, const struct table *holders)
{
    json_open_object(out, NULL);
    jsonl_put_table(out, classes);
    if (holders != NULL) {
        jsonl_put_table(out, holders);
    } else {
        json_open_array(out, "holders");
        json_close_array(out);
    }
    for (int as_notes = 0; as_notes < 2; as_notes++) {
        json_open_object(out, as_notes ? "notes" : "quality");
        put_quality(out, classes, as_notes);
        put_quality(out, holders, as_notes);
        json_close_object(out);
    }
    json_close_object(out);
    buffer_add_byte(out, '\n');
}
