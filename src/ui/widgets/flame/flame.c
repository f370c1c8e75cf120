/* A flame graph that grows downwards: each box is a frame, as wide as its share of the measure. */
#include "base/memory.h"
#include "frame/stack.h"
#include "ui/canvas/glyph.h"
#include "ui/widgets/draw.h"
#include "ui/widgets/flame/call_tree.h"
#include "ui/widgets/registry.h"
#include "ui/widgets/search.h"
#include "ui/widgets/selection.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DETAIL_LINES = 2, ROWS_FOR_TWO_DETAIL_LINES = 8 };

/* In columns from the graph's left. */
struct span {
    double left;
    double width;
    int row;
    int callers;       /* that have collapsed into its box */
    bool is_collapsed; /* into the box of its widest child */
};

struct flame {
    struct call_tree tree;
    struct span *spans; /* of each node; as wide as nothing where it is out of the zoom */
    size_t span_capacity;
    size_t measure;
    bool has_selection;
    uint64_t selected_path;
    uint64_t zoom_path;
    bool shows_all;  /* nothing collapses, as while a filter looks for frames */
    uint32_t picked; /* the end of the stack that a table has selected; else CALL_ROOT */
    int top;         /* the first row in sight */
    struct rect graph;
};

static void release(void *state)
{
    struct flame *flame = state;
    call_tree_free(&flame->tree);
    free(flame->spans);
}

static double weight_of(const struct flame *flame, uint32_t node)
{
    return flame->tree.nodes[node].sums[flame->measure];
}

static uint32_t selected_node(const struct flame *flame)
{
    if (!flame->has_selection && flame->picked != CALL_ROOT) {
        return flame->picked;
    }
    return call_tree_find(&flame->tree,
                          flame->has_selection ? flame->selected_path : flame->zoom_path);
}

static uint32_t widest_child(const struct flame *flame, uint32_t node)
{
    uint32_t widest = node;
    double width = 0;
    for (uint32_t child = flame->tree.nodes[node].first_child; child != CALL_ROOT;
         child = flame->tree.nodes[child].next_sibling) {
        if (flame->spans[child].width > width) {
            widest = child;
            width = flame->spans[child].width;
        }
    }
    return widest;
}

static bool is_plumbing(const struct flame *flame, uint32_t node)
{
    return !flame->tree.nodes[node].is_leaf &&
           stack_frame_is_plumbing(call_tree_name(&flame->tree, node));
}

/* A run of frames that only pass the call on takes one box, if all stacks share it or it is
 * plumbing. */
static bool collapses(const struct flame *flame, uint32_t node, uint32_t zoom, int width)
{
    const uint32_t child = widest_child(flame, node);
    const double kept = flame->spans[child].width;
    return !flame->shows_all && node != CALL_ROOT && child != node &&
           !flame->tree.nodes[child].is_leaf && flame->spans[node].width - kept < 1 &&
           (zoom == CALL_ROOT || node > zoom) &&
           is_plumbing(flame, node) == is_plumbing(flame, child) &&
           (is_plumbing(flame, node) || kept > width - 1);
}

static void give_rows(struct flame *flame, uint32_t zoom, int width)
{
    for (uint32_t node = 0; node < flame->tree.count; node++) {
        struct span *span = &flame->spans[node];
        const uint32_t parent = flame->tree.nodes[node].parent;
        const struct span *above = &flame->spans[parent];
        if (node != CALL_ROOT &&
            (above->width == 0 || (above->is_collapsed && widest_child(flame, parent) != node))) {
            span->width = 0;
        }
        span->row = node != CALL_ROOT ? above->row + !above->is_collapsed : 0;
        span->callers = above->is_collapsed ? above->callers + 1 : 0;
        span->is_collapsed = span->width > 0 && collapses(flame, node, zoom, width);
    }
}

/* The zoomed node and its callers take the whole width. */
static void lay_out(struct flame *flame, int width)
{
    const struct call_tree *tree = &flame->tree;
    ARRAY_GROW(flame->spans, flame->span_capacity, tree->count);
    memset(flame->spans, 0, tree->count * sizeof *flame->spans);
    const uint32_t zoom = call_tree_find(tree, flame->zoom_path);
    flame->spans[zoom].width = width;
    for (uint32_t node = zoom; node < tree->count && weight_of(flame, zoom) > 0; node++) {
        double left = flame->spans[node].left;
        for (uint32_t child = tree->nodes[node].first_child;
             child != CALL_ROOT && flame->spans[node].width > 0;
             child = tree->nodes[child].next_sibling) {
            flame->spans[child] = (struct span){
                .left = left, .width = width * (weight_of(flame, child) / weight_of(flame, zoom))};
            left += flame->spans[child].width;
        }
    }
    for (uint32_t node = zoom; node != CALL_ROOT; node = tree->nodes[node].parent) {
        flame->spans[tree->nodes[node].parent].width = width;
    }
    give_rows(flame, zoom, width);
}

static struct rect box_of(const struct flame *flame, uint32_t node)
{
    const struct span span = flame->spans[node];
    const int left = (int)lround(span.left);
    return (struct rect){flame->graph.x + left, flame->graph.y + span.row - flame->top,
                         span.is_collapsed ? 0 : (int)lround(span.left + span.width) - left, 1};
}

/* Left alone, it scrolls past the callers that all stacks share. */
static void scroll(struct flame *flame)
{
    int deepest = 0;
    int shared = 0;
    for (uint32_t node = 0; node < flame->tree.count; node++) {
        const int width = box_of(flame, node).width;
        const int depth = flame->spans[node].row;
        deepest = width > 0 ? int_max(deepest, depth) : deepest;
        shared = width == flame->graph.width ? int_max(shared, depth) : shared;
    }
    const int rows = flame->graph.height;
    const int last_top = int_max(deepest + 1 - rows, 0);
    if (!flame->has_selection && flame->picked == CALL_ROOT) {
        flame->top = int_min(shared, last_top);
        return;
    }
    const int depth = flame->spans[selected_node(flame)].row;
    const int margin = int_min(rows / 2, rows - 1);
    flame->top = int_max(flame->top, int_min(depth + margin + 1 - rows, last_top));
    flame->top = int_clamp(flame->top, int_max(depth + 1 - rows, 0), depth);
}

/* Drops the package, and then the class, until it fits. */
static const char *shorten(const char *name, int width, bool is_leaf)
{
    const char *last = strrchr(name, '.');
    if (last == NULL || canvas_measure(name) <= width) {
        return name;
    }
    const char *before = is_leaf ? NULL : memrchr(name, '.', (size_t)(last - name));
    return before != NULL && canvas_measure(before + 1) <= width ? before + 1 : last + 1;
}

static bool leads_to(const struct flame *flame, uint32_t node, uint32_t end)
{
    while (end > node) {
        end = flame->tree.nodes[end].parent;
    }
    return end == node;
}

static void draw_box(const struct flame *flame, struct canvas *canvas, uint32_t node,
                     const struct search *search, bool is_selected)
{
    struct rect box = box_of(flame, node);
    const char *name = call_tree_name(&flame->tree, node);
    const bool is_leaf = flame->tree.nodes[node].is_leaf;
    const bool is_picked = flame->picked != CALL_ROOT && leads_to(flame, node, flame->picked);
    const bool is_loud = search->count > 0 ? search_matches(search, &name, 1)
                         : flame->picked != CALL_ROOT
                             ? is_picked
                             : node != CALL_ROOT && !is_plumbing(flame, node);
    struct pen pen = {.ink = is_leaf ? ROLE_SERIES2 : ROLE_SERIES1, .emphasis = ATTRIBUTE_REVERSE};
    if (is_selected) {
        pen = (struct pen){.ink = ROLE_STRONG, .paper = ROLE_SELECTED};
    } else if (!is_loud) {
        pen = canvas->colorless ? pen_of(ROLE_MUTED) : pen_on(ROLE_TAB, ROLE_TRACK);
    }
    box.width = is_selected ? int_max(box.width, 1) : box.width;
    canvas_fill(canvas, box, ' ', pen);
    const struct rect edge = rect_cut_left(&box, 1);
    if (is_selected) {
        canvas_fill(canvas, edge, GLYPH_POINTER, pen);
    } else {
        canvas_fill(canvas, edge,
                    !canvas->colorless ? glyph_left_block(1)
                    : is_loud          ? GLYPH_FULL
                                       : GLYPH_VERTICAL,
                    pen);
    }
    if (box.width > 1) {
        rect_cut_left(
            &box, canvas_label(canvas, box, shorten(name, box.width, is_leaf), ALIGN_LEFT, pen));
    }
    char more[32];
    const int callers = flame->spans[node].callers;
    if (callers > 0 && snprintf(more, sizeof more, " +%d caller%s", callers,
                                callers > 1 ? "s" : "") <= box.width) {
        canvas_label(canvas, box, more, ALIGN_LEFT, pen);
    }
}

static const char *measure_label(const struct panel *panel, size_t measure)
{
    const struct view_series *series = &panel->series[measure];
    return series->label != NULL ? series->label : expression_source(series->value);
}

/* Each measure of the node, from the one that the boxes show. One that does not fit is left out. */
static void draw_figures(const struct flame *flame, const struct panel *panel,
                         struct canvas *canvas, struct rect row, uint32_t node)
{
    for (size_t i = 0; i < flame->tree.measure_count; i++) {
        const size_t index = (flame->measure + i) % flame->tree.measure_count;
        const struct call_measure *measure = &flame->tree.measures[index];
        const enum unit chosen = panel->series[index].unit;
        const struct shown value =
            show_number(flame->tree.nodes[node].sums[index],
                        chosen != UNIT_LIMIT ? chosen : measure->unit, measure->quality);
        const char *label = measure_label(panel, index);
        if (canvas_measure(label) + 1 + canvas_measure(value.text) > row.width) {
            return;
        }
        int x = canvas_printf(canvas, row.x, row.y, pen_of(ROLE_MUTED), "%s ", label);
        x = canvas_text(
            canvas, x, row.y, value.text,
            draw_pen_for_quality(measure->quality, pen_of(i == 0 ? ROLE_STRONG : ROLE_TEXT)));
        rect_cut_left(&row, x + 2 - row.x);
    }
}

static void draw_detail(const struct flame *flame, const struct panel *panel, struct canvas *canvas,
                        struct rect area)
{
    const uint32_t node = selected_node(flame);
    struct rect row = rect_row(area, 0);
    const double share = weight_of(flame, node) / weight_of(flame, CALL_ROOT);
    const int x = canvas_printf(canvas, row.x, row.y, pen_bold(ROLE_ACCENT), "%s ",
                                unit_format(share, UNIT_RATIO).text);
    rect_cut_left(&row, x - row.x);
    struct rect name_area = row;
    name_area.width = area.height > 1 ? row.width : row.width / 2;
    const char *name = shorten(call_tree_name(&flame->tree, node), name_area.width,
                               flame->tree.nodes[node].is_leaf);
    rect_cut_left(&row, canvas_label(canvas, name_area, name, ALIGN_LEFT, pen_of(ROLE_STRONG)) + 2);
    draw_figures(flame, panel, canvas, area.height > 1 ? rect_row(area, 1) : row, node);
}

static bool refresh(struct flame *flame, const struct widget_context *context)
{
    flame->picked = CALL_ROOT;
    if (!call_tree_update(&flame->tree, context->panel, context->frame)) {
        return false;
    }
    flame->shows_all = context->filter[0] != '\0';
    lay_out(flame, flame->graph.width);
    return true;
}

static int count_rows(void *state, const struct widget_context *context, struct size room)
{
    struct flame *flame = state;
    flame->graph.width = room.width;
    if (!refresh(flame, context)) {
        return 0;
    }
    int deepest = 0;
    for (uint32_t node = 0; node < flame->tree.count; node++) {
        deepest = flame->spans[node].width > 0 ? int_max(deepest, flame->spans[node].row) : deepest;
    }
    return 1 + deepest + DETAIL_LINES;
}

static void draw(void *state, const struct widget_context *context, struct canvas *canvas,
                 struct rect area)
{
    struct flame *flame = state;
    flame->graph = area;
    const struct rect detail = rect_cut_bottom(
        &flame->graph, area.height >= ROWS_FOR_TWO_DETAIL_LINES ? DETAIL_LINES : area.height > 1);
    if (!refresh(flame, context)) {
        const struct table *table = frame_find_table(context->frame, context->panel->table);
        draw_absent(canvas, area, "No stacks to show", table != NULL ? table->note.chars : NULL);
        return;
    }
    const char *label = measure_label(context->panel, flame->measure);
    snprintf(context->note, WIDGET_NOTE_SIZE, "by %s", label);
    if (weight_of(flame, CALL_ROOT) <= 0) {
        const struct call_measure *measure = &flame->tree.measures[flame->measure];
        const bool is_explained = measure->quality == QUALITY_ABSENT && measure->note[0] != '\0';
        draw_absent(canvas, area, "No stacks so far", is_explained ? measure->note : NULL);
        return;
    }
    const struct pick *pick = context->pick;
    if (!context->focused && pick->table != NULL &&
        text_equals(pick->table, context->panel->table)) {
        flame->picked = call_tree_find_stack(&flame->tree, text_get(&pick->stack));
    }
    scroll(flame);
    draw_detail(flame, context->panel, canvas, detail);
    struct search search;
    search_parse(&search, context->filter);
    const struct rect clip = canvas_clip(canvas, flame->graph);
    for (uint32_t node = 0; node < flame->tree.count; node++) {
        if (!rect_is_empty(rect_intersect(box_of(flame, node), flame->graph))) {
            draw_box(flame, canvas, node, &search, false);
        }
    }
    if (flame->has_selection) {
        draw_box(flame, canvas, selected_node(flame), &search, true);
    }
    canvas->clip = clip;
}

/* The nearest box in the same row, to the right for a `direction` of 1. */
static uint32_t neighbour(const struct flame *flame, uint32_t node, int direction)
{
    uint32_t nearest = node;
    double least = INFINITY;
    for (uint32_t other = 0; other < flame->tree.count; other++) {
        const double distance = (flame->spans[other].left - flame->spans[node].left) * direction;
        if (flame->spans[other].row == flame->spans[node].row &&
            !flame->spans[other].is_collapsed && flame->spans[other].width > 0 && distance > 0 &&
            distance < least) {
            nearest = other;
            least = distance;
        }
    }
    return nearest;
}

static uint32_t climb(const struct flame *flame, uint32_t node, int rows)
{
    for (int i = 0; i < abs(rows); i++) {
        do {
            node = rows < 0 ? flame->tree.nodes[node].parent : widest_child(flame, node);
        } while (flame->spans[node].is_collapsed);
    }
    return node;
}

static struct widget_outcome select_node(struct flame *flame, uint32_t node)
{
    flame->has_selection = true;
    flame->selected_path = flame->tree.nodes[node].path;
    return outcome_if(true);
}

/* The zoom goes first, then the selection. */
static struct widget_outcome step_out(struct flame *flame)
{
    const bool was_zoomed = flame->zoom_path != 0;
    const bool handled = was_zoomed || flame->has_selection;
    flame->zoom_path = 0;
    flame->has_selection = flame->has_selection && was_zoomed;
    return outcome_if(handled);
}

static struct widget_outcome act(void *state, const struct widget_context *context,
                                 enum action action)
{
    struct flame *flame = state;
    if (!refresh(flame, context)) {
        return outcome_if(false);
    }
    const int rows[ACTION_LIMIT] = {
        [ACTION_UP] = -1,
        [ACTION_DOWN] = 1,
        [ACTION_PAGE_UP] = -flame->graph.height,
        [ACTION_PAGE_DOWN] = flame->graph.height,
        [ACTION_FIRST] = -CALL_MAX_NODES,
        [ACTION_LAST] = CALL_MAX_NODES,
    };
    const uint32_t node = selected_node(flame);
    if (action < ACTION_LIMIT && rows[action] != 0) {
        /* The first key starts from the top row in sight. */
        const int hidden = flame->has_selection ? 0 : flame->top - flame->spans[node].row;
        return select_node(flame, climb(flame, climb(flame, node, hidden), rows[action]));
    }
    if (action == ACTION_SORT) {
        flame->measure = (flame->measure + 1) % flame->tree.measure_count;
        return outcome_if(true);
    }
    if (flame->has_selection && (action == ACTION_LEFT || action == ACTION_RIGHT)) {
        return select_node(flame, neighbour(flame, node, action == ACTION_LEFT ? -1 : 1));
    }
    if (flame->has_selection && action == ACTION_SELECT) {
        const bool was_zoomed = flame->zoom_path != 0;
        flame->zoom_path = flame->tree.nodes[node].path;
        return (struct widget_outcome){.kind = was_zoomed ? OUTCOME_HANDLED : OUTCOME_OPENED};
    }
    return action == ACTION_CANCEL ? step_out(flame) : outcome_if(false);
}

/* A second click zooms. */
static struct widget_outcome click(void *state, const struct widget_context *context,
                                   struct rect area, int x, int y)
{
    (void)area;
    struct flame *flame = state;
    if (!rect_contains(flame->graph, x, y) || !refresh(flame, context)) {
        return outcome_if(false);
    }
    for (uint32_t node = 0; node < flame->tree.count; node++) {
        if (rect_contains(box_of(flame, node), x, y)) {
            const bool again = flame->has_selection && node == selected_node(flame);
            return again ? act(flame, context, ACTION_SELECT) : select_node(flame, node);
        }
    }
    return outcome_if(false);
}

static size_t hints(const void *state, const struct widget_context *context,
                    struct widget_hint *hints)
{
    const struct flame *flame = state;
    if (frame_table(context->frame, context->panel->table) == NULL) {
        return 0;
    }
    size_t count = 0;
    hints[count++] = flame->has_selection ? (struct widget_hint){ACTION_SELECT, "zoom"}
                                          : (struct widget_hint){ACTION_DOWN, "walk"};
    if (flame->zoom_path != 0) {
        hints[count++] = (struct widget_hint){ACTION_CANCEL, "zoom out"};
    }
    if (context->panel->series_count > 1) {
        hints[count++] = (struct widget_hint){ACTION_SORT, "measure"};
    }
    return count;
}

const struct widget_ops flame_widget = {
    .least = {20, 4},
    .filters = true,
    .state_size = sizeof(struct flame),
    .release = release,
    .rows = count_rows,
    .draw = draw,
    .act = act,
    .click = click,
    .hints = hints,
};
