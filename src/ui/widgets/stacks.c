/* The threads' stacks, with those that are the same grouped. A filter of "#TID" keeps one thread.
 */
#include "analysis/stack_groups.h"
#include "base/memory.h"
#include "frame/stack.h"
#include "ui/canvas/glyph.h"
#include "ui/widgets/draw.h"
#include "ui/widgets/registry.h"
#include "ui/widgets/search.h"
#include "ui/widgets/selection.h"

#include <stdlib.h>

enum { COUNT_WIDTH = 5, STATE_WIDTH = 11, MOST_NAME_WIDTH = 30, INDENT = 8, MOST_LINES = 1 << 16 };

struct stack_line {
    enum { STACK_GROUP, STACK_WAIT, STACK_FRAME, STACK_MEMBERS } kind;
    uint32_t group;
    uint32_t offset, length; /* of a frame, in the stack's text */
    bool is_open;
};

struct stacks_panel {
    const struct table *threads; /* good for one call */
    struct stack_groups groups;
    struct stack_line *lines;
    size_t count, capacity;
    struct key_map opened; /* by a group's key: what the user has chosen */
    uint64_t selected_key;
    size_t selected_depth; /* lines below the head of that group */
    double only_tid;
    struct search search;
    struct selection selection;
    struct rect body;
};

static const char *text_at(const struct stacks_panel *panel, const char *column, size_t row)
{
    const char *text = table_text_at(panel->threads, column, row);
    return text != NULL ? text : "";
}

static bool is_kept(void *context, size_t row)
{
    const struct stacks_panel *panel = context;
    if (!isnan(panel->only_tid)) {
        return table_number(table_find(panel->threads, "tid"), row) == panel->only_tid;
    }
    const char *const texts[] = {text_at(panel, "name", row), text_at(panel, "state", row),
                                 text_at(panel, "lock", row), text_at(panel, "stack", row)};
    return search_matches(&panel->search, texts, COUNT_OF(texts));
}

static void add_line(struct stacks_panel *panel, struct stack_line line)
{
    if (panel->count < MOST_LINES) {
        *ARRAY_ADD(panel->lines, panel->count, panel->capacity) = line;
    }
}

static void add_group(struct stacks_panel *panel, uint32_t index)
{
    const struct stack_group *group = &panel->groups.items[index];
    const size_t chosen = key_map_get(&panel->opened, group->key);
    const bool is_open = chosen != KEY_MISSING ? chosen == 1 : panel->groups.count == 1;
    add_line(panel, (struct stack_line){STACK_GROUP, index, .is_open = is_open});
    if (!is_open) {
        return;
    }
    if (text_at(panel, "waits_for", group->first)[0] != '\0') {
        add_line(panel, (struct stack_line){.kind = STACK_WAIT, .group = index});
    }
    const char *stack = text_at(panel, "stack", group->first);
    for (size_t end = strlen(stack); end > 0;) {
        const char *before = memrchr(stack, ';', end);
        const size_t start = before != NULL ? (size_t)(before - stack) + 1 : 0;
        add_line(panel, (struct stack_line){STACK_FRAME, index, (uint32_t)start,
                                            (uint32_t)(end - start), false});
        end = start - (start > 0);
    }
    if (group->count > 1) {
        add_line(panel, (struct stack_line){.kind = STACK_MEMBERS, .group = index});
    }
}

static size_t head_of(const struct stacks_panel *panel, size_t line)
{
    while (panel->lines[line].kind != STACK_GROUP) {
        line--;
    }
    return line;
}

static bool has_selection(const struct stacks_panel *panel)
{
    return panel->selection.active && panel->selection.index < panel->count;
}

static void remember_selection(struct stacks_panel *panel)
{
    if (has_selection(panel)) {
        const size_t index = panel->selection.index;
        panel->selected_key = panel->groups.items[panel->lines[index].group].key;
        panel->selected_depth = index - head_of(panel, index);
    }
}

static void list_lines(struct stacks_panel *panel, const struct widget_context *context)
{
    panel->threads = frame_table(context->frame, "threads");
    panel->only_tid = context->filter[0] == '#' ? strtod(context->filter + 1, NULL) : (double)NAN;
    search_parse(&panel->search, isnan(panel->only_tid) ? context->filter : "");
    stack_groups_build(&panel->groups, panel->threads, is_kept, panel);
    panel->count = 0;
    for (uint32_t i = 0; i < panel->groups.count; i++) {
        const size_t head = panel->count;
        add_group(panel, i);
        if (panel->selection.active && panel->groups.items[i].key == panel->selected_key &&
            head + panel->selected_depth < panel->count) {
            selection_follow(&panel->selection, head + panel->selected_depth);
        }
    }
}

static const char *name_of(const struct stacks_panel *panel, const struct stack_group *group)
{
    const char *pool = text_at(panel, "pool", group->first);
    for (size_t row = group->first; row != NO_MEMBER; row = panel->groups.next[row]) {
        if (!text_equals(text_at(panel, "pool", row), pool)) {
            return "several pools";
        }
    }
    const char *mounted = text_at(panel, "virtual", group->first);
    return mounted[0] != '\0' ? mounted
           : group->count > 1 ? pool
                              : text_at(panel, "name", group->first);
}

static void draw_head(const struct stacks_panel *panel, struct canvas *canvas, struct rect row,
                      const struct stack_line *line)
{
    const struct stack_group *group = &panel->groups.items[line->group];
    const char *reason = text_at(panel, "waits_for", group->first);
    const char *site = text_at(panel, "site", group->first);
    const bool runs = text_equals(site, FRAME_RUNNING);
    const int name_width = int_min(MOST_NAME_WIDTH, row.width / 3);
    canvas_put(canvas, row.x, row.y, line->is_open ? GLYPH_DOWN : GLYPH_RIGHT, pen_of(ROLE_MUTED));
    rect_cut_left(&row, 1);
    canvas_label(canvas, rect_cut_left(&row, COUNT_WIDTH),
                 unit_format((double)group->count, UNIT_COUNT).text, ALIGN_RIGHT,
                 pen_of(ROLE_TEXT));
    rect_cut_left(&row, 2);
    search_draw(&panel->search, canvas, rect_cut_left(&row, name_width), name_of(panel, group),
                pen_of(ROLE_TEXT));
    rect_cut_left(&row, 1);
    canvas_label(canvas, rect_cut_left(&row, STATE_WIDTH),
                 reason[0] != '\0' ? reason
                 : runs            ? "running"
                                   : text_at(panel, "state", group->first),
                 ALIGN_LEFT,
                 pen_of(text_equals(reason, "deadlock") ? ROLE_CRITICAL
                        : reason[0] != '\0'             ? ROLE_STRONG
                                                        : ROLE_MUTED));
    rect_cut_left(&row, 1);
    search_draw(&panel->search, canvas, row,
                runs ? "in Java code, so it has no stack to read" : site,
                pen_of(runs ? ROLE_MUTED : ROLE_TEXT));
}

static void list_members(const struct stacks_panel *panel, const struct stack_group *group,
                         char *text, size_t size)
{
    size_t length = 0;
    for (size_t row = group->first; row != NO_MEMBER && length + 1 < size;
         row = panel->groups.next[row]) {
        length += text_copy(text + length, size - length, length > 0 ? ", " : "threads: ");
        length += text_copy(text + length, size - length, text_at(panel, "name", row));
    }
}

static void draw_line(const struct stacks_panel *panel, struct canvas *canvas, struct rect row,
                      const struct stack_line *line)
{
    if (line->kind == STACK_GROUP) {
        draw_head(panel, canvas, row, line);
        return;
    }
    const struct stack_group *group = &panel->groups.items[line->group];
    char text[2 * NAME_MAX_SIZE] = "";
    const char *shown = text;
    enum role role = line->kind == STACK_WAIT ? ROLE_STRONG : ROLE_MUTED;
    rect_cut_left(&row, int_min(INDENT, row.width / 16));
    if (line->kind == STACK_WAIT) {
        stack_groups_describe_wait(panel->threads, group->first, text, sizeof text);
    } else if (line->kind == STACK_MEMBERS) {
        list_members(panel, group, text, sizeof text);
    } else {
        text_copy_bytes(text, sizeof text, text_at(panel, "stack", group->first) + line->offset,
                        line->length);
        role = stack_frame_is_plumbing(text) ? ROLE_MUTED : ROLE_STRONG;
        shown = canvas_measure(text) > row.width ? stack_frame_without_package(text) : text;
    }
    search_draw(&panel->search, canvas, row, shown, pen_of(role));
}

static void draw_nothing(const struct stacks_panel *panel, const struct widget_context *context,
                         struct canvas *canvas, struct rect area)
{
    const struct column *stacks = table_find(panel->threads, "stack");
    const struct table *locks = frame_find_table(context->frame, "locks");
    if (stacks != NULL && stacks->quality == QUALITY_EXACT) {
        draw_absent(canvas, area, "No such thread has a Java stack", NULL);
    } else if (stacks != NULL) {
        draw_absent(canvas, area, "No stack was read at this moment", text_get(&stacks->note));
    } else {
        draw_absent(canvas, area, "stacks: n/a",
                    locks != NULL && locks->note.length > 0 ? text_get(&locks->note)
                                                            : "they are read from a running JVM");
    }
}

static int count_rows(void *state, const struct widget_context *context, struct size room)
{
    struct stacks_panel *panel = state;
    list_lines(panel, context);
    return int_min((int)panel->count, room.height);
}

static void draw(void *state, const struct widget_context *context, struct canvas *canvas,
                 struct rect area)
{
    struct stacks_panel *panel = state;
    list_lines(panel, context);
    panel->body = area;
    if (panel->count == 0) {
        draw_nothing(panel, context, canvas, area);
        return;
    }
    const enum quality quality = table_find(panel->threads, "stack")->quality;
    if (quality != QUALITY_EXACT) {
        text_copy(context->note, WIDGET_NOTE_SIZE,
                  quality == QUALITY_STALE ? "some are seconds old" : "only of those that wait");
    }
    selection_fit(&panel->selection, panel->count, area.height);
    for (int y = 0; y < area.height && panel->selection.top + (size_t)y < panel->count; y++) {
        draw_line(panel, canvas, rect_row(area, y),
                  &panel->lines[panel->selection.top + (size_t)y]);
    }
    selection_draw(&panel->selection, canvas, area);
}

static void turn(struct stacks_panel *panel, enum action action)
{
    panel->selection.index = head_of(panel, panel->selection.index);
    const struct stack_line *head = &panel->lines[panel->selection.index];
    key_map_set(&panel->opened, panel->groups.items[head->group].key,
                action == ACTION_SELECT ? !head->is_open : action == ACTION_RIGHT);
}

static struct widget_outcome act(void *state, const struct widget_context *context,
                                 enum action action)
{
    struct stacks_panel *panel = state;
    list_lines(panel, context);
    bool is_handled = has_selection(panel) &&
                      (action == ACTION_SELECT || action == ACTION_LEFT || action == ACTION_RIGHT);
    if (is_handled) {
        turn(panel, action);
    } else {
        is_handled = selection_act(&panel->selection,
                                   action == ACTION_SELECT ? ACTION_DOWN : action, panel->count);
    }
    remember_selection(panel);
    return outcome_if(is_handled);
}

static struct widget_outcome click(void *state, const struct widget_context *context,
                                   struct rect area, int x, int y)
{
    struct stacks_panel *panel = state;
    (void)area;
    list_lines(panel, context);
    const bool is_hit = rect_contains(panel->body, x, y) &&
                        selection_click(&panel->selection, panel->body, y, panel->count);
    if (is_hit && panel->lines[panel->selection.index].kind == STACK_GROUP) {
        turn(panel, ACTION_SELECT);
    }
    remember_selection(panel);
    return outcome_if(is_hit);
}

static size_t hints(const void *state, const struct widget_context *context,
                    struct widget_hint *out)
{
    (void)context;
    out[0] = (struct widget_hint){ACTION_SELECT, has_selection(state) ? "open or close" : "select"};
    out[1] = (struct widget_hint){ACTION_FILTER, "filter"};
    return 2;
}

static void release(void *state)
{
    struct stacks_panel *panel = state;
    stack_groups_free(&panel->groups);
    key_map_free(&panel->opened);
    free(panel->lines);
}

const struct widget_ops stacks_widget = {
    .least = {30, 2},
    .filters = true,
    .state_size = sizeof(struct stacks_panel),
    .release = release,
    .rows = count_rows,
    .draw = draw,
    .act = act,
    .click = click,
    .hints = hints,
};
