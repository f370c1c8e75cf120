#include "report/stacks_page.h"

#include "analysis/stack_groups.h"
#include "export/json.h"

#include <stdlib.h>

struct stacks_page {
    struct buffer *out;
    const struct table *threads;
    const struct table *frames;
    struct key_map first_frames; /* by tid */
};

/* Without a class, the method is a remark such as FRAME_CUT. */
struct printed_frame {
    const char *class, *method, *file;
    double line;
};

static double tid_at(const struct table *table, size_t row)
{
    return table_number(table_find(table, "tid"), row);
}

static void add_parsed_frame(struct table *frames, double tid, char *text)
{
    const size_t row = table_add_row(frames);
    char *colon = strrchr(text, ':');
    if (colon != NULL) {
        table_put(frames, "line", row, (double)strtol(colon + 1, NULL, 10));
        *colon = '\0';
    }
    char *dot = strrchr(text, '.');
    if (dot != NULL) {
        *dot = '\0';
        table_put_text(frames, "class", row, text);
    }
    table_put_text(frames, "method", row, dot != NULL ? dot + 1 : text);
    table_put(frames, "tid", row, tid);
}

static void parse_stacks(const struct table *threads, struct table *frames)
{
    for (size_t row = 0; row < threads->row_count; row++) {
        const char *stack = table_text_at(threads, "stack", row);
        char text[TEXT_MAX_SIZE];
        text_copy(text, sizeof text, stack != NULL ? stack : "");
        while (text[0] != '\0' && frames->row_count < TABLE_MAX_ROWS) {
            char *last = strrchr(text, ';');
            add_parsed_frame(frames, tid_at(threads, row), last != NULL ? last + 1 : text);
            *(last != NULL ? last : text) = '\0';
        }
    }
}

static struct row_span frames_of(const struct stacks_page *page, size_t thread)
{
    const double tid = tid_at(page->threads, thread);
    const size_t first = tid >= 0 && tid <= INT32_MAX
                             ? key_map_get(&page->first_frames, (uint64_t)tid)
                             : KEY_MISSING;
    size_t end = first;
    while (end < page->frames->row_count && tid_at(page->frames, end) == tid) {
        end++;
    }
    return (struct row_span){first, end};
}

static struct printed_frame frame_at(const struct stacks_page *page, size_t row)
{
    const char *method = table_text_at(page->frames, "method", row);
    return (struct printed_frame){table_text_at(page->frames, "class", row),
                                  method != NULL ? method : "",
                                  table_text_at(page->frames, "file", row),
                                  table_number(table_find(page->frames, "line"), row)};
}

static bool is_running(const struct stacks_page *page, size_t thread)
{
    const char *stack = table_text_at(page->threads, "stack", thread);
    return stack != NULL && text_equals(stack, FRAME_RUNNING);
}

/* The JVM's word for it was read at another instant, so where the stack tells, that goes first. */
static const char *state_of(const struct stacks_page *page, size_t thread)
{
    static const char *const idle[][2] = {
        {"park", "parked"}, {"sleep", "sleeping"}, {"wait", "waiting"}};
    const char *said = table_text_at(page->threads, "state", thread);
    const char *reason = table_text_at(page->threads, "waits_for", thread);
    const struct row_span frames = frames_of(page, thread);
    if (is_running(page, thread) || frames.from >= frames.to || said == NULL) {
        return is_running(page, thread) ? "running" : said;
    }
    const struct printed_frame top = frame_at(page, frames.from);
    const bool has_lock = table_text_at(page->threads, "lock", thread) != NULL;
    for (size_t i = 0; i < (has_lock ? 1 : 3) && isnan(top.line); i++) {
        if (text_starts_with(top.method, idle[i][0]) && top.class != NULL &&
            stack_frame_is_of_jdk(top.class)) {
            return idle[i][1];
        }
    }
    if (reason != NULL) {
        return has_lock ? "blocked" : "waiting";
    }
    return text_equals(said, "native") || text_equals(said, "waiting") ? said : "running";
}

static void add_heading(const struct stacks_page *page, size_t thread)
{
    const char *name = table_text_at(page->threads, "name", thread);
    const char *state = state_of(page, thread);
    const char *mounted = table_text_at(page->threads, "virtual", thread);
    buffer_printf(page->out, "\"%s\" nid=%.0f %s", name != NULL ? name : "",
                  tid_at(page->threads, thread), state != NULL ? state : "");
    if (mounted != NULL) {
        buffer_printf(page->out, ", carrying \"%s\"", mounted);
    }
    buffer_add_byte(page->out, '\n');
}

static void add_text_frame(struct buffer *out, struct printed_frame frame)
{
    if (frame.class == NULL) {
        buffer_printf(out, "\t%s\n",
                      text_equals(frame.method, FRAME_RUNNING)
                          ? "(running Java code: it has no stack that can be read without a stop)"
                          : "(cut short: there are more frames)");
    } else if (frame.file == NULL && !isnan(frame.line)) {
        buffer_printf(out, "\tat %s.%s(line %.0f)\n", frame.class, frame.method, frame.line);
    } else {
        buffer_printf(out, "\tat %s.%s(%s", frame.class, frame.method,
                      frame.file != NULL ? frame.file : "Unknown Source");
        buffer_printf(out, isnan(frame.line) ? ")\n" : ":%.0f)\n", frame.line);
    }
}

static void add_text_group(const struct stacks_page *page, const struct stack_groups *groups,
                           const struct stack_group *group)
{
    for (size_t row = group->first; row != NO_MEMBER; row = groups->next[row]) {
        add_heading(page, row);
    }
    if (group->count > 1) {
        buffer_printf(page->out, "   these %zu threads are all here:\n", group->count);
    }
    char wait[2 * NAME_MAX_SIZE];
    stack_groups_describe_wait(page->threads, group->first, wait, sizeof wait);
    const struct row_span frames = frames_of(page, group->first);
    for (size_t row = frames.from; row < frames.to; row++) {
        add_text_frame(page->out, frame_at(page, row));
        if (row == frames.from && wait[0] != '\0') {
            buffer_printf(page->out, "\t- %s\n", wait);
        }
    }
    buffer_add_byte(page->out, '\n');
}

static void add_remarks(const struct stacks_page *page, const struct frame *frame)
{
    if (frame_number(frame, "threads.deadlocked") > 0) {
        buffer_add_text(page->out, "Deadlocked threads:\n");
    }
    for (size_t row = 0; row < page->threads->row_count; row++) {
        const char *reason = table_text_at(page->threads, "waits_for", row);
        const char *mounted = table_text_at(page->threads, "virtual", row);
        const char *name = mounted != NULL ? mounted : table_text_at(page->threads, "name", row);
        if (reason != NULL && name != NULL && text_equals(reason, "deadlock")) {
            char wait[2 * NAME_MAX_SIZE];
            stack_groups_describe_wait(page->threads, row, wait, sizeof wait);
            buffer_printf(page->out, "\"%s\" is %s\n", name, wait);
        }
    }
    const struct scalar *mounted = scalars_find(&frame->metrics, "threads.virtual");
    if (mounted != NULL && mounted->quality == QUALITY_LOWER_BOUND) {
        buffer_printf(page->out, "There may be more threads: %s.\n", text_get(&mounted->note));
    }
}

static void add_json_thread(const struct stacks_page *page, size_t thread)
{
    static const char *const columns[] = {"site", "waits_for", "lock", "lock_owner", "virtual"};
    struct buffer *out = page->out;
    const struct row_span frames = frames_of(page, thread);
    bool is_cut = false;
    json_open_object(out, NULL);
    json_put_text(out, "name", table_text_at(page->threads, "name", thread));
    json_put_number(out, "tid", tid_at(page->threads, thread));
    json_put_text(out, "state", state_of(page, thread));
    json_open_array(out, "frames");
    for (size_t row = frames.from; row < frames.to; row++) {
        const struct printed_frame frame = frame_at(page, row);
        is_cut |= frame.class == NULL && !is_running(page, thread);
        if (frame.class != NULL) {
            const bool is_native = frame.file != NULL && text_equals(frame.file, FILE_OF_NATIVE);
            json_open_object(out, NULL);
            json_put_text(out, "class", frame.class);
            json_put_text(out, "method", frame.method);
            json_put_number(out, "line", frame.line);
            json_put_text(out, "file", is_native ? NULL : frame.file);
            if (is_native) {
                json_put_bool(out, "native", true);
            }
            json_close_object(out);
        }
    }
    json_close_array(out);
    json_put_number(out, "lock_owner_tid",
                    table_number(table_find(page->threads, "lock_owner_tid"), thread));
    if (is_cut) {
        json_put_bool(out, "cut_short", true);
    }
    for (size_t i = is_running(page, thread); i < sizeof columns / sizeof *columns; i++) {
        json_put_text(out, columns[i], table_text_at(page->threads, columns[i], thread));
    }
    json_close_object(out);
}

static void add_collapsed_group(const struct stacks_page *page, const struct stack_group *group)
{
    const struct row_span frames = frames_of(page, group->first);
    for (size_t row = frames.to; row-- > frames.from;) {
        const struct printed_frame frame = frame_at(page, row);
        const size_t start = page->out->length;
        buffer_printf(page->out, "%s%s%s", frame.class != NULL ? frame.class : "",
                      frame.class != NULL ? "." : "", frame.method);
        for (uint8_t *at = page->out->bytes + start; at < page->out->bytes + page->out->length;
             at++) {
            *at = *at == ';' ? '?' : *at;
        }
        if (row > frames.from) {
            buffer_add_byte(page->out, ';');
        } else {
            buffer_printf(page->out, " %zu\n", group->count);
        }
    }
}

/* The JVM's own Java threads have no stack. One of the program's that has none has just ended. */
static void add_json(const struct stacks_page *page)
{
    const struct column *allocated = table_find(page->threads, "alloc_total");
    json_open_array(page->out, NULL);
    for (size_t row = 0; row < page->threads->row_count; row++) {
        const char *role = table_text_at(page->threads, "role", row);
        if (table_text_at(page->threads, "stack", row) != NULL ||
            (page->frames->quality == QUALITY_EXACT && !isnan(table_number(allocated, row)) &&
             !text_equals(role != NULL ? role : "app", "app"))) {
            add_json_thread(page, row);
        }
    }
    json_close_array(page->out);
    buffer_add_byte(page->out, '\n');
}

void stacks_page_write(struct buffer *out, const struct frame *frame, enum stacks_format format)
{
    struct table *parsed = table_new("frames");
    struct stacks_page page = {.out = out,
                               .threads = frame_table(frame, "threads"),
                               .frames = frame_table(frame, "frames")};
    if (page.frames == NULL) {
        table_reset(parsed);
        parse_stacks(page.threads, parsed);
        table_qualify(parsed, QUALITY_LOWER_BOUND, NULL);
        page.frames = parsed;
    }
    for (size_t row = page.frames->row_count; row-- > 0;) {
        const double tid = tid_at(page.frames, row);
        if (tid >= 0 && tid <= INT32_MAX) {
            key_map_set(&page.first_frames, (uint64_t)tid, row);
        }
    }
    struct stack_groups groups = {0};
    if (format == STACKS_JSON) {
        add_json(&page);
    } else {
        stack_groups_build(&groups, page.threads, NULL, NULL);
    }
    for (size_t i = 0; i < groups.count; i++) {
        if (format == STACKS_TEXT) {
            add_text_group(&page, &groups, &groups.items[i]);
        } else {
            add_collapsed_group(&page, &groups.items[i]);
        }
    }
    if (format == STACKS_TEXT) {
        add_remarks(&page, frame);
    }
    stack_groups_free(&groups);
    key_map_free(&page.first_frames);
    table_free(parsed);
}
