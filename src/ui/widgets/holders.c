/* The table `holders` as a tree that can be walked. A filter keeps the paths to the rows that
 * match. */
#include "base/key_map.h"
#include "base/memory.h"
#include "base/text.h"
#include "ui/canvas/glyph.h"
#include "ui/widgets/draw.h"
#include "ui/widgets/registry.h"
#include "ui/widgets/search.h"
#include "ui/widgets/selection.h"

#include <math.h>
#include <stdlib.h>

/* Until the user says otherwise, a row is open if it holds this share of all, and its children that
 * do. */
#define OPEN_SHARE 0.05

enum { MOST_ROWS = 4096, NUMBER_WIDTH = 10, BAR_WIDTH = 10, ROOMY = 90, NO_ROW = MOST_ROWS };

struct tree_row {
    uint32_t parent, first_child, next;
    int depth;
    bool is_listed;
    bool is_open;
};

struct tree_panel {
    const struct table *table;           /* good for one call */
    struct tree_row rows[MOST_ROWS + 1]; /* the last stands above the roots */
    uint32_t lines[MOST_ROWS];
    size_t count;
    double total;
    struct key_map opened; /* by a row's path: what the user has chosen */
    struct search search;
    struct selection selection;
    struct rect body;
};

static const char *text_at(const struct tree_panel *tree, const char *column, size_t row)
{
    const char *text = table_text_at(tree->table, column, row);
    return text != NULL ? text : "";
}

static double number_at(const struct tree_panel *tree, const char *column, size_t row)
{
    return table_number(table_find(tree->table, column), row);
}

static uint64_t key_of(const struct tree_panel *tree, size_t row)
{
    return (text_hash(text_at(tree, "root", row)) * 31 + text_hash(text_at(tree, "path", row))) *
               31 +
           text_hash(text_at(tree, "class", row));
}

/* Backwards, as a parent comes before its children, and they come largest first. */
static void link_rows(struct tree_panel *tree)
{
    const uint32_t count =
        tree->table == NULL ? 0 : (uint32_t)fmin((double)tree->table->row_count, MOST_ROWS);
    for (uint32_t row = 0; row < count; row++) {
        tree->rows[row] = (struct tree_row){.first_child = NO_ROW};
    }
    tree->rows[NO_ROW] = (struct tree_row){.first_child = NO_ROW, .depth = -1};
    tree->total = 0;
    for (uint32_t row = count; row-- > 0;) {
        const double above = number_at(tree, "parent", row);
        const char *const texts[] = {text_at(tree, "step", row), text_at(tree, "class", row)};
        struct tree_row *self = &tree->rows[row];
        self->parent = above >= 0 && above < row ? (uint32_t)above : NO_ROW;
        self->is_listed |= search_matches(&tree->search, texts, COUNT_OF(texts));
        tree->total += self->parent == NO_ROW ? number_at(tree, "bytes", row) : 0;
        if (self->is_listed) {
            struct tree_row *parent = &tree->rows[self->parent];
            self->next = parent->first_child;
            parent->first_child = row;
            parent->is_listed = true;
        }
    }
}

static void list_lines(struct tree_panel *tree, const struct widget_context *context)
{
    tree->table = frame_table(context->frame, "holders");
    search_parse(&tree->search, context->filter);
    link_rows(tree);
    tree->count = 0;
    for (uint32_t row = tree->rows[NO_ROW].first_child; row != NO_ROW;) {
        struct tree_row *self = &tree->rows[row];
        const size_t chosen = key_map_get(&tree->opened, key_of(tree, row));
        self->depth = tree->rows[self->parent].depth + 1;
        self->is_open = self->first_child != NO_ROW &&
                        (chosen != KEY_MISSING ? chosen == 1
                                               : tree->search.count > 0 ||
                                                     number_at(tree, "bytes", self->first_child) >=
                                                         OPEN_SHARE * tree->total);
        tree->lines[tree->count++] = row;
        if (self->is_open) {
            row = self->first_child;
            continue;
        }
        while (row != NO_ROW && tree->rows[row].next == NO_ROW) {
            row = tree->rows[row].parent;
        }
        row = row != NO_ROW ? tree->rows[row].next : NO_ROW;
    }
}

static void draw_number(const struct tree_panel *tree, struct canvas *canvas, struct rect *line,
                        size_t row, const char *column, enum unit unit)
{
    const struct shown shown =
        show_number(number_at(tree, column, row), unit, tree->table->quality);
    canvas_label(canvas, rect_cut_left(line, NUMBER_WIDTH), shown.text, ALIGN_RIGHT,
                 pen_of(ROLE_TEXT));
    rect_cut_left(line, 1);
}

static void draw_line(const struct tree_panel *tree, struct canvas *canvas, struct rect line,
                      size_t row)
{
    const struct tree_row *self = &tree->rows[row];
    const bool is_roomy = line.width >= ROOMY;
    draw_number(tree, canvas, &line, row, "bytes", UNIT_BYTES);
    if (is_roomy) {
        draw_meter(canvas, rect_cut_left(&line, BAR_WIDTH),
                   number_at(tree, "bytes", row) / tree->total, ROLE_SERIES1);
        draw_number(tree, canvas, &line, row, "objects", UNIT_COUNT);
    }
    rect_cut_left(&line, int_min(self->depth * (is_roomy ? 2 : 1), line.width / 2));
    if (self->first_child != NO_ROW) {
        canvas_put(canvas, line.x, line.y, self->is_open ? GLYPH_DOWN : GLYPH_RIGHT,
                   pen_of(ROLE_MUTED));
    }
    rect_cut_left(&line, 2);
    const char *step = text_at(tree, "step", row);
    search_draw(&tree->search, canvas, line, step,
                self->depth == 0 ? pen_bold(ROLE_STRONG) : pen_of(ROLE_TEXT));
    rect_cut_left(&line, canvas_measure(step) + 2);
    search_draw(&tree->search, canvas, line, text_at(tree, "class", row), pen_of(ROLE_MUTED));
}

static void draw_heading(struct canvas *canvas, struct rect line)
{
    const struct pen pen = pen_of(ROLE_HEADER);
    const bool is_roomy = line.width >= ROOMY;
    canvas_fill(canvas, line, ' ', pen);
    canvas_label(canvas, rect_cut_left(&line, NUMBER_WIDTH), "HOLDS", ALIGN_RIGHT, pen);
    canvas_label(canvas, rect_cut_left(&line, is_roomy ? 1 + BAR_WIDTH + NUMBER_WIDTH : 0),
                 "OBJECTS", ALIGN_RIGHT, pen);
    rect_cut_left(&line, 3);
    canvas_label(canvas, line, "ROOT, FIELD AND CLASS", ALIGN_LEFT, pen);
}

static int count_rows(void *state, const struct widget_context *context, struct size room)
{
    struct tree_panel *tree = state;
    list_lines(tree, context);
    return int_min(1 + (int)tree->count, room.height);
}

static void draw(void *state, const struct widget_context *context, struct canvas *canvas,
                 struct rect area)
{
    struct tree_panel *tree = state;
    list_lines(tree, context);
    const char *step = frame_text(context->frame, "walk.step");
    if (step != NULL) {
        snprintf(context->note, WIDGET_NOTE_SIZE, "%s: %.0f%%", step,
                 100 * frame_number(context->frame, "walk.progress"));
    } else if (tree->table != NULL) {
        snprintf(context->note, WIDGET_NOTE_SIZE, "at %s; %s",
                 show_clock(context->frame, frame_number(context->frame, "walk.uptime"), 0).text,
                 text_get(&tree->table->note));
    }
    if (tree->count == 0) {
        const struct table *absent = frame_find_table(context->frame, "holders");
        draw_absent(canvas, area,
                    tree->table != NULL ? "No large holder matches"
                    : step != NULL      ? context->note
                                        : "Not traced",
                    tree->table == NULL && absent != NULL && step == NULL ? text_get(&absent->note)
                                                                          : NULL);
        return;
    }
    draw_heading(canvas, rect_cut_top(&area, area.height > 1 ? 1 : 0));
    tree->body = area;
    selection_fit(&tree->selection, tree->count, area.height);
    for (int y = 0; y < area.height && tree->selection.top + (size_t)y < tree->count; y++) {
        draw_line(tree, canvas, rect_row(area, y), tree->lines[tree->selection.top + (size_t)y]);
    }
    selection_draw(&tree->selection, canvas, area);
}

/* Left on a closed row goes up to its parent. */
static void turn(struct tree_panel *tree, enum action action)
{
    const uint32_t row = tree->lines[tree->selection.index];
    const struct tree_row *self = &tree->rows[row];
    if (action == ACTION_LEFT && !self->is_open) {
        while (self->parent != NO_ROW && tree->lines[tree->selection.index] != self->parent) {
            tree->selection.index--;
        }
    } else {
        key_map_set(&tree->opened, key_of(tree, row),
                    action == ACTION_SELECT ? !self->is_open : action == ACTION_RIGHT);
    }
}

static struct widget_outcome act(void *state, const struct widget_context *context,
                                 enum action action)
{
    struct tree_panel *tree = state;
    list_lines(tree, context);
    const bool turns = action == ACTION_SELECT || action == ACTION_LEFT || action == ACTION_RIGHT;
    if (turns && tree->selection.active && tree->selection.index < tree->count) {
        turn(tree, action);
        return outcome_if(true);
    }
    return outcome_if(selection_act(&tree->selection,
                                    action == ACTION_SELECT ? ACTION_DOWN : action, tree->count));
}

static struct widget_outcome click(void *state, const struct widget_context *context,
                                   struct rect area, int x, int y)
{
    struct tree_panel *tree = state;
    (void)area;
    list_lines(tree, context);
    const bool is_hit = rect_contains(tree->body, x, y) &&
                        selection_click(&tree->selection, tree->body, y, tree->count);
    if (is_hit) {
        turn(tree, ACTION_SELECT);
    }
    return outcome_if(is_hit);
}

static size_t hints(const void *state, const struct widget_context *context,
                    struct widget_hint *out)
{
    const struct tree_panel *tree = state;
    const bool is_traced = frame_table(context->frame, "holders") != NULL;
    out[0] = (struct widget_hint){ACTION_HOLDERS, is_traced ? "put away" : "trace"};
    out[1] =
        (struct widget_hint){ACTION_SELECT, tree->selection.active ? "open or close" : "select"};
    out[2] = (struct widget_hint){ACTION_FILTER, "filter"};
    return is_traced ? 3 : 1;
}

static void release(void *state)
{
    key_map_free(&((struct tree_panel *)state)->opened);
}

const struct widget_ops holders_widget = {
    .least = {30, 2},
    .filters = true,
    .state_size = sizeof(struct tree_panel),
    .release = release,
    .rows = count_rows,
    .draw = draw,
    .act = act,
    .click = click,
    .hints = hints,
};
