#include "base/memory.h"
#include "cli/command.h"
#include "cli/target.h"
#include "frame/catalogue.h"
#include "view/pattern.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Long enough for rates to have a value, and for the slower sources to have had a turn. */
#define WATCHING_TIME 1.2

enum { NAME_WIDTH = 28, COUNTER_WIDTH = 48, UNIT_WIDTH = 14, VALUE_WIDTH = 14 };

static const struct option_spec option_match = {
    .name = "match",
    .value = "PATTERN",
    .help = "only names that hold this; * stands for any text"};

struct listing {
    const struct frame *frame; /* NULL with no target */
    char pattern[NAME_MAX_SIZE];
    const char *heading; /* not yet printed */
    struct buffer out;
};

static const char *unit_word(enum unit unit, enum kind kind)
{
    static const char *const words[UNIT_LIMIT] = {
        [UNIT_NONE] = "number",
        [UNIT_PER_SECOND] = "count/s",
        [UNIT_BYTES_PER_SECOND] = "bytes/s",
        [UNIT_NANOSECONDS] = "seconds",
    };
    return kind == KIND_TEXT ? "text" : words[unit] != NULL ? words[unit] : unit_name(unit);
}

/* False when the name is not asked for. */
static bool begin_line(struct listing *listing, const char *name, int width, const char *unit,
                       enum kind kind)
{
    if (!pattern_matches(listing->pattern, name)) {
        return false;
    }
    if (listing->heading != NULL) {
        buffer_printf(&listing->out, "%s%s\n", listing->out.length > 0 ? "\n" : "",
                      listing->heading);
        listing->heading = NULL;
    }
    char measure[2 * UNIT_WIDTH];
    snprintf(measure, sizeof measure, "%s%s", unit, kind == KIND_COUNTER ? ", total" : "");
    buffer_printf(&listing->out, "  %-*s %-*s ", width, name, UNIT_WIDTH, measure);
    return true;
}

static void format_scalar(const struct scalar *scalar, char *text, size_t size)
{
    const bool present = scalar != NULL && scalar->quality != QUALITY_ABSENT;
    if (present && scalar->kind == KIND_TEXT) {
        text_copy(text, size, text_get(&scalar->text));
    } else {
        snprintf(text, size, "%s%s",
                 !present                                 ? ""
                 : scalar->quality == QUALITY_ESTIMATE    ? "~"
                 : scalar->quality == QUALITY_LOWER_BOUND ? ">="
                                                          : "",
                 present ? unit_format(scalar->number, scalar->unit).text : "n/a");
    }
}

static void end_line(struct listing *listing, const char *value, const char *meaning)
{
    if (listing->frame != NULL) {
        buffer_printf(&listing->out, "%-*s ", VALUE_WIDTH, value);
    }
    buffer_printf(&listing->out, "%s\n", meaning);
}

static void list_metric(struct listing *listing, const struct definition *metric)
{
    char value[VALUE_WIDTH + 1];
    if (begin_line(listing, metric->name, NAME_WIDTH, unit_word(metric->unit, metric->kind),
                   metric->kind)) {
        format_scalar(listing->frame != NULL ? scalars_find(&listing->frame->metrics, metric->name)
                                             : NULL,
                      value, sizeof value);
        end_line(listing, value, metric->meaning);
    }
}

/* Of a whole table when `column` is NULL. */
static struct formatted count_rows(const struct table *table, const char *column)
{
    struct formatted text = {"n/a"};
    const struct column *cells = column != NULL ? table_find(table, column) : NULL;
    size_t count = 0;
    for (size_t row = 0; table != NULL && row < table->row_count; row++) {
        count += column == NULL || !isnan(table_number(cells, row));
    }
    if (count > 0 || (table != NULL && column == NULL)) {
        snprintf(text.text, sizeof text.text, "%zu row%s", count, count == 1 ? "" : "s");
    }
    return text;
}

static void list_table(struct listing *listing, const struct table_definition *definition)
{
    const struct table *table =
        listing->frame != NULL ? frame_table(listing->frame, definition->name) : NULL;
    if (begin_line(listing, definition->name, NAME_WIDTH, "table", KIND_GAUGE)) {
        end_line(listing, count_rows(table, NULL).text, definition->meaning);
    }
    for (const struct definition *column = definition->columns; column->name != NULL; column++) {
        char name[NAME_MAX_SIZE];
        snprintf(name, sizeof name, "%s.%s", definition->name, column->name);
        if (begin_line(listing, name, NAME_WIDTH, unit_word(column->unit, column->kind),
                       column->kind)) {
            end_line(listing, count_rows(table, column->name).text, column->meaning);
        }
    }
}

static int by_name(const void *a, const void *b)
{
    return strverscmp(((const struct scalar *)a)->name, ((const struct scalar *)b)->name);
}

static void list_counters(struct listing *listing, const struct scalars *counters)
{
    struct scalar *sorted = memory_alloc(counters->count + 1, sizeof *sorted);
    for (size_t i = 0; i < counters->count; i++) {
        sorted[i] = counters->items[i];
    }
    qsort(sorted, counters->count, sizeof *sorted, by_name);
    listing->heading = "Raw counters";
    for (size_t i = 0; i < counters->count; i++) {
        const struct scalar *counter = &sorted[i];
        char value[COUNTER_WIDTH];
        if (counter->quality != QUALITY_ABSENT &&
            begin_line(listing, counter->name, COUNTER_WIDTH,
                       unit_word(counter->unit, counter->kind), counter->kind)) {
            format_scalar(counter, value, sizeof value);
            buffer_printf(&listing->out, "%s\n", value);
        }
    }
    free(sorted);
}

static enum status print(const struct frame *frame, const char *match, struct error *err)
{
    struct listing listing = {.frame = frame};
    snprintf(listing.pattern, sizeof listing.pattern, "*%s*", match != NULL ? match : "");
    for (size_t i = 0; catalogue_topic(i) != NULL; i++) {
        const struct topic *topic = catalogue_topic(i);
        listing.heading = topic->title;
        for (const struct definition *metric = topic->metrics; metric->name != NULL; metric++) {
            list_metric(&listing, metric);
        }
        for (const struct table_definition *table = topic->tables; table->name != NULL; table++) {
            list_table(&listing, table);
        }
    }
    if (frame != NULL) {
        list_counters(&listing, &frame->counters);
    }
    enum status status = listing.out.length > 0 ? STATUS_DONE : STATUS_USAGE;
    if (status == STATUS_DONE) {
        command_flush(&listing.out, &status, err);
    } else {
        error_set(err, "no name holds '%s'", match);
        error_advise(err, "%s",
                     frame == NULL ? "give a TARGET to search its raw counters too" : "");
    }
    buffer_free(&listing.out);
    return status;
}

static int run(const struct arguments *arguments, struct error *err)
{
    const char *match = arguments_text(arguments, &option_match);
    if (arguments->operand_count == 0) {
        return (int)print(NULL, match, err);
    }
    struct target target;
    const struct target_request request = {.use = TARGET_PRINTS,
                                           .options = {.duration = WATCHING_TIME}};
    enum status status = target_open(&target, arguments, &request, err);
    if (status != STATUS_DONE) {
        return (int)status;
    }
    struct frame *last = frame_new();
    const struct frame *frame = NULL;
    enum session_step step = SESSION_FRAME;
    while ((step = session_next(target.session, &frame, err)) == SESSION_FRAME) {
        frame_copy(last, frame);
    }
    status = step == SESSION_END ? print(last, match, err) : STATUS_UNREADABLE;
    frame_free(last);
    target_close(&target);
    return (int)status;
}

const struct command metrics_command = {
    .name = "metrics",
    .operands = "[TARGET]",
    .summary = "list the names that views can use, with unit and meaning",
    .details = "With a TARGET, also shows which of them have a value there, and its raw counters.\n"
               "A total only grows: put it in rate() or delta().",
    .options = (const struct option_spec *const[]){&option_match, TARGET_OPTIONS, NULL},
    .max_operands = 1,
    .run = run,
};
