#include "ui/widgets/flame/call_tree.h"

#include "base/memory.h"
#include "base/string_view.h"
#include "ui/widgets/table/rows.h"

#include <stdlib.h>
#include <string.h>

const char *call_tree_name(const struct call_tree *tree, uint32_t node)
{
    return string_pool_get(&tree->names, tree->nodes[node].name);
}

static uint32_t add_node(struct call_tree *tree, struct call_node node)
{
    ARRAY_GROW(tree->nodes, tree->capacity, tree->count + 1);
    tree->nodes[tree->count] = node;
    return (uint32_t)tree->count++;
}

/* CALL_ROOT when the tree is full. */
static uint32_t child_named(struct call_tree *tree, uint32_t parent, const char *name)
{
    uint32_t before = CALL_ROOT;
    uint32_t next = tree->nodes[parent].first_child;
    int order = 1;
    while (next != CALL_ROOT && (order = strcmp(name, call_tree_name(tree, next))) > 0) {
        before = next;
        next = tree->nodes[next].next_sibling;
    }
    if (order == 0 || tree->count == CALL_MAX_NODES) {
        return order == 0 ? next : CALL_ROOT;
    }
    const uint32_t child =
        add_node(tree, (struct call_node){
                           .path = tree->nodes[parent].path * 31 + rows_key_of_text(name),
                           .name = string_pool_intern(&tree->names, name),
                           .parent = parent,
                           .next_sibling = next,
                           .depth = tree->nodes[parent].depth + 1,
                       });
    if (before != CALL_ROOT) {
        tree->nodes[before].next_sibling = child;
    } else {
        tree->nodes[parent].first_child = child;
    }
    return child;
}

/* The innermost frame for which there is room. */
static uint32_t add_stack(struct call_tree *tree, const char *stack, const char *leaf)
{
    uint32_t node = CALL_ROOT;
    for (const char *at = stack; at != NULL && *at != '\0'; at += strspn(at, ";")) {
        char name[2 * NAME_MAX_SIZE];
        const size_t length = strcspn(at, ";");
        text_copy_bytes(name, sizeof name, at, length);
        at += length;
        const uint32_t child = child_named(tree, node, name);
        if (child == CALL_ROOT) {
            return node;
        }
        node = child;
    }
    const bool has_leaf = leaf != NULL && (stack == NULL || !text_equals(leaf, stack));
    const uint32_t last = has_leaf ? child_named(tree, node, leaf) : CALL_ROOT;
    tree->nodes[last].is_leaf = last != CALL_ROOT;
    return last != CALL_ROOT ? last : node;
}

static void note_reading(struct call_measure *measure, struct reading reading)
{
    const bool is_first = measure->quality == QUALITY_ABSENT;
    if (is_first || (reading.quality != QUALITY_ABSENT && reading.quality < measure->quality)) {
        measure->quality = reading.quality;
        measure->unit = reading.unit;
        text_copy(measure->note, sizeof measure->note, reading.note != NULL ? reading.note : "");
    }
}

static void add_row(struct call_tree *tree, const struct panel *panel, const struct frame *frame,
                    const struct table *table, size_t row)
{
    const char *stack = expression_evaluate_row(panel->label, frame, table, row).text;
    const char *leaf =
        panel->group != NULL ? expression_evaluate_row(panel->group, frame, table, row).text : NULL;
    const uint32_t node = add_stack(tree, stack, leaf);
    for (size_t i = 0; i < tree->measure_count; i++) {
        const struct reading reading =
            expression_evaluate_row(panel->series[i].value, frame, table, row);
        note_reading(&tree->measures[i], reading);
        tree->nodes[node].sums[i] += reading.number > 0 ? reading.number : 0;
    }
}

bool call_tree_update(struct call_tree *tree, const struct panel *panel, const struct frame *frame)
{
    const struct table *table = frame_table(frame, panel->table);
    if (table == NULL || (tree->count > 0 && table->stamp == tree->stamp)) {
        return table != NULL;
    }
    tree->stamp = table->stamp;
    tree->count = 0;
    string_pool_clear(&tree->names);
    memset(tree->measures, 0, sizeof tree->measures);
    tree->measure_count = (size_t)int_min((int)panel->series_count, CALL_MAX_MEASURES);
    add_node(tree, (struct call_node){.name = string_pool_intern(&tree->names, "all")});
    for (size_t row = 0; row < table->row_count; row++) {
        if (panel->filter == NULL ||
            reading_is_true(expression_evaluate_row(panel->filter, frame, table, row))) {
            add_row(tree, panel, frame, table, row);
        }
    }
    for (size_t node = tree->count - 1; node > CALL_ROOT; node--) {
        for (size_t i = 0; i < tree->measure_count; i++) {
            tree->nodes[tree->nodes[node].parent].sums[i] += tree->nodes[node].sums[i];
        }
    }
    return true;
}

uint32_t call_tree_find(const struct call_tree *tree, uint64_t path)
{
    for (uint32_t node = 0; node < tree->count; node++) {
        if (tree->nodes[node].path == path) {
            return node;
        }
    }
    return CALL_ROOT;
}

uint32_t call_tree_find_stack(const struct call_tree *tree, const char *stack)
{
    uint32_t node = CALL_ROOT;
    for (uint32_t child = tree->nodes[node].first_child; child != CALL_ROOT;) {
        const struct string_view frame = {stack, strcspn(stack, ";")};
        if (string_view_equals(frame, call_tree_name(tree, child))) {
            node = child;
            child = tree->nodes[node].first_child;
            stack += frame.length + (stack[frame.length] != '\0');
        } else {
            child = tree->nodes[child].next_sibling;
        }
    }
    return node;
}

void call_tree_free(struct call_tree *tree)
{
    free(tree->nodes);
    string_pool_free(&tree->names);
}
