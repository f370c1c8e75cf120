#include "base/memory.h"
#include "cli/command.h"
#include "cli/target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Enough frames for rates and for the threads' second reading. */
enum { FRAMES_TO_TAKE = 5, LINE_WIDTH = 80 };

static void add_wrapped(struct buffer *out, const char *text, size_t indent)
{
    for (size_t column = indent; *text != '\0'; text += strspn(text, " ")) {
        const size_t length = strcspn(text, " ");
        if (column > indent && column + 1 + length > LINE_WIDTH) {
            buffer_printf(out, "\n%*s", (int)indent, "");
            column = indent;
        }
        buffer_printf(out, "%s%.*s", column > indent ? " " : "", (int)length, text);
        column += length + (column > indent);
        text += length;
    }
    buffer_add_byte(out, '\n');
}

static void add_identity(struct buffer *out, const struct frame *frame)
{
    static const struct {
        const char *metric;
        const char *lead;
    } parts[] = {
        {"process.name", ""},
        {"jvm.version", ", JDK "},
        {"gc.collector", ", "},
        {"process.user", ", user "},
    };
    if (frame->pid != 0) {
        buffer_printf(out, "Process %d: ", frame->pid);
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const char *text = frame_text(frame, parts[i].metric);
        if (text != NULL) {
            buffer_printf(out, "%s%s",
                          parts[i].lead + (out->length > 0 ? 0 : strspn(parts[i].lead, ", ")),
                          text);
        }
    }
    buffer_add_byte(out, '\n');
}

static const char *cell(const struct table *table, const char *column, size_t row)
{
    const char *text = table_text_at(table, column, row);
    return text != NULL ? text : "";
}

static void add_sources(struct buffer *out, const struct table *sources)
{
    enum { NAME_WIDTH = 16, STATE_WIDTH = 12, INDENT = 2 + NAME_WIDTH + 1 + STATE_WIDTH };
    buffer_add_text(out, "\nSources\n");
    for (size_t row = 0; row < sources->row_count; row++) {
        buffer_printf(out, "  %-*s %-*s", NAME_WIDTH, cell(sources, "name", row), STATE_WIDTH,
                      cell(sources, "state", row));
        add_wrapped(out, cell(sources, "detail", row), INDENT);
        if (cell(sources, "remedy", row)[0] != '\0') {
            buffer_printf(out, "%*s", INDENT, "remedy: ");
            add_wrapped(out, cell(sources, "remedy", row), INDENT);
        }
    }
}

/* The values that are not exact, gathered under their reasons. */
struct doubts {
    struct string_pool reasons;
    struct buffer *names;
    size_t capacity;
};

static void add_doubt(struct doubts *doubts, const char *table, const char *name,
                      enum quality quality, const struct text *note)
{
    if (quality == QUALITY_EXACT || text_get(note)[0] == '\0') {
        return;
    }
    char reason[TEXT_MAX_SIZE];
    snprintf(reason, sizeof reason, "%s: %s",
             quality == QUALITY_LOWER_BOUND ? "lower bound" : quality_name(quality),
             text_get(note));
    const uint32_t id = string_pool_intern(&doubts->reasons, reason);
    ARRAY_GROW(doubts->names, doubts->capacity, id + 1);
    struct buffer *names = &doubts->names[id];
    buffer_printf(names, "%s%s%s%s", names->length > 0 ? ", " : "", table,
                  table[0] != '\0' ? "." : "", name);
}

static void add_doubts(struct buffer *out, const struct frame *frame)
{
    struct doubts doubts = {0};
    for (size_t i = 0; i < frame->metrics.count; i++) {
        const struct scalar *metric = &frame->metrics.items[i];
        add_doubt(&doubts, "", metric->name, metric->quality, &metric->note);
    }
    for (size_t i = 0; i < frame->table_count; i++) {
        const struct table *table = frame->tables[i];
        add_doubt(&doubts, "", table->name, table->quality, &table->note);
        for (size_t c = 0; c < table->column_count; c++) {
            const struct column *column = &table->columns[c];
            add_doubt(&doubts, table->name, column->name, column->quality, &column->note);
        }
    }
    buffer_add_text(out, doubts.reasons.count > 0 ? "\nValues that are not exact\n" : "");
    for (uint32_t id = 0; id < doubts.reasons.count; id++) {
        buffer_add_text(out, "  ");
        add_wrapped(out, buffer_text(&doubts.names[id]), 2);
        buffer_add_text(out, "      ");
        add_wrapped(out, string_pool_get(&doubts.reasons, id), 6);
        buffer_free(&doubts.names[id]);
    }
    free(doubts.names);
    string_pool_free(&doubts.reasons);
}

/* Keeps the diagnosis of the last frame. */
static enum status examine(struct session *session, struct error *err)
{
    struct buffer out = {0};
    const struct frame *frame = NULL;
    bool has_heap = false;
    enum session_step step = SESSION_END;
    while ((step = session_next(session, &frame, err)) == SESSION_FRAME) {
        buffer_clear(&out);
        add_identity(&out, frame);
        if (frame_table(frame, "sources") != NULL) {
            add_sources(&out, frame_table(frame, "sources"));
        }
        add_doubts(&out, frame);
        has_heap = frame->pid == 0 || frame->counters.count > 0 ||
                   frame_text(frame, "gc.collector") != NULL;
    }
    enum status status = step == SESSION_FAILED ? STATUS_UNREADABLE : STATUS_DONE;
    if (command_flush(&out, &status, err) && status == STATUS_DONE && !has_heap) {
        error_set(err, "no source can read this process's heap");
        error_advise(err, "see the remedies above");
        status = STATUS_UNREADABLE;
    }
    buffer_free(&out);
    return status;
}

static int run(const struct arguments *arguments, struct error *err)
{
    struct target target;
    const struct target_request request = {
        .use = TARGET_PRINTS,
        .options = {.count = FRAMES_TO_TAKE, .source = {.patient = true, .any_process = true}},
    };
    enum status status = target_open(&target, arguments, &request, err);
    if (status == STATUS_DONE) {
        status = examine(target.session, err);
        target_close(&target);
    }
    return (int)status;
}

const struct command doctor_command = {
    .name = "doctor",
    .operands = "TARGET",
    .summary = "tell which sources work, why others do not, and what would help",
    .options = (const struct option_spec *const[]){TARGET_OPTIONS, NULL},
    .min_operands = 1,
    .max_operands = 1,
    .joins_logs = true,
    .run = run,
};
