/* One row a frame, as RFC 4180 has it, and safe to open in a spreadsheet. */
#include "export/format.h"

#include "base/memory.h"
#include "export/json.h"
#include "frame/catalogue.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct csv {
    const struct metric_filter *selection;
    struct string_pool columns;
    bool has_header;
    struct buffer inexact;
};

static void *open_csv(const struct metric_filter *selection)
{
    struct csv *csv = memory_alloc(1, sizeof *csv);
    csv->selection = selection;
    return csv;
}

static void add_text(struct buffer *out, const char *text)
{
    /* A spreadsheet would run these as a formula; an apostrophe makes them text. */
    const char first = text[strspn(text, " ")];
    const bool is_formula = first != '\0' && strchr("=+-@", first) != NULL;
    /* Semicolons too, as they part the fields in many locales. */
    const bool quoted = strpbrk(text, "\",;") != NULL;
    buffer_add_text(out, quoted ? "\"" : "");
    buffer_add_text(out, is_formula ? "'" : "");
    for (; *text != '\0'; text++) {
        buffer_add(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    }
    buffer_add_text(out, quoted ? "\"" : "");
}

static void add_number(struct buffer *out, double number)
{
    if (isfinite(number)) {
        json_add_decimal(out, number);
    }
}

/* With nothing chosen: every metric that changes, and all that a program that is no JVM gives. */
static void choose_default_columns(struct string_pool *columns, const struct frame *frame)
{
    const struct topic *topic = NULL;
    for (size_t i = 0; (topic = catalogue_topic(i)) != NULL; i++) {
        for (const struct definition *metric = topic->metrics; metric->name != NULL; metric++) {
            if (metric->kind != KIND_TEXT || text_starts_with(metric->name, "gc.")) {
                string_pool_intern(columns, metric->name);
            }
        }
    }
    for (size_t i = 0; i < frame->counters.count; i++) {
        if (metric_filter_shows_counter(frame, &frame->counters.items[i])) {
            string_pool_intern(columns, frame->counters.items[i].name);
        }
    }
}

static void add_header(struct csv *csv, const struct frame *frame, struct buffer *out)
{
    if (csv->selection == NULL) {
        choose_default_columns(&csv->columns, frame);
    }
    for (size_t i = 0; csv->selection != NULL && metric_filter_column(csv->selection, i) != NULL;
         i++) {
        string_pool_intern(&csv->columns, metric_filter_column(csv->selection, i));
    }
    buffer_add_text(out, "time,uptime,");
    for (uint32_t i = 0; i < csv->columns.count; i++) {
        add_text(out, string_pool_get(&csv->columns, i));
        buffer_add_byte(out, ',');
    }
    buffer_add_text(out, "quality\n");
    csv->has_header = true;
}

static void add_cell(struct csv *csv, const struct scalar *scalar, struct buffer *out)
{
    if (scalar == NULL || scalar->quality == QUALITY_ABSENT) {
        return;
    }
    if (scalar->kind == KIND_TEXT) {
        add_text(out, text_get(&scalar->text));
    } else if (scalar->is_integer) {
        buffer_printf(out, "%" PRId64, scalar->integer);
    } else {
        add_number(out, scalar->number);
    }
    if (scalar->quality != QUALITY_EXACT) {
        buffer_printf(&csv->inexact, "%s%s:%s", csv->inexact.length > 0 ? " " : "", scalar->name,
                      quality_name(scalar->quality));
    }
}

static bool add_row(void *state, const struct frame *frame, struct buffer *out, struct error *err)
{
    struct csv *csv = state;
    if (!csv->has_header) {
        add_header(csv, frame, out);
    }
    if (csv->columns.count == 0) {
        buffer_clear(out);
        error_set(err, "--metrics chooses only tables, and a CSV row holds single values");
        return error_advise(err, "use --format jsonl, or an expression such as sum(threads.cpu)");
    }
    add_number(out, frame->time);
    buffer_add_byte(out, ',');
    add_number(out, frame->uptime);
    buffer_add_byte(out, ',');
    buffer_clear(&csv->inexact);
    for (uint32_t i = 0; i < csv->columns.count; i++) {
        const char *name = string_pool_get(&csv->columns, i);
        const struct scalar *metric = scalars_find(&frame->metrics, name);
        add_cell(csv, metric != NULL ? metric : scalars_find(&frame->counters, name), out);
        buffer_add_byte(out, ',');
    }
    add_text(out, buffer_text(&csv->inexact));
    buffer_add_byte(out, '\n');
    return true;
}

static void finish_csv(void *state, struct buffer *out)
{
    (void)out;
    struct csv *csv = state;
    string_pool_free(&csv->columns);
    buffer_free(&csv->inexact);
    free(csv);
}

const struct export_format csv_format = {
    .name = "csv", .open = open_csv, .add = add_row, .finish = finish_csv};
