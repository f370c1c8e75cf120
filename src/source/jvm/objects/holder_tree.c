#include "source/jvm/objects/holder_tree.h"

#include "base/memory.h"

#include <stdlib.h>

enum { MOST_NODES = 1 << 17, MOST_DEPTH = 40, RECURSION_STEPS = 3 };

static uint32_t add_node(struct holder_tree *tree, struct path_step step, uint32_t class)
{
    const uint32_t depth = step.parent != NO_NODE ? tree->nodes[step.parent].depth + 1 : 0;
    *ARRAY_ADD(tree->nodes, tree->count, tree->capacity) =
        (struct holder_node){.step = step, .class = class, .depth = depth};
    return (uint32_t)tree->count - 1;
}

uint32_t holder_tree_add_root(struct holder_tree *tree, const char *label)
{
    const uint32_t node = add_node(tree, (struct path_step){.parent = NO_NODE}, 0);
    tree->nodes[node].label = string_pool_intern(&tree->labels, label) + 1;
    return node;
}

static bool is_jdk_part(const struct holder_tree *tree, uint32_t class)
{
    const struct class_shape *shape = class_shapes_get(tree->shapes, class);
    return shape->is_collection || shape->is_inside;
}

/* A linked list or a tree of the program's own is one node, however long or deep. */
static uint32_t find_recursion(const struct holder_tree *tree, struct path_step step,
                               uint32_t class)
{
    /* All maps have the same fields, so one within another is no recursion. */
    const bool is_generic =
        step.parent != NO_NODE && is_jdk_part(tree, step.holder) && is_jdk_part(tree, class);
    uint32_t above = step.parent;
    for (int i = 0; i < RECURSION_STEPS && above != NO_NODE;
         i++, above = tree->nodes[above].step.parent) {
        const struct holder_node *node = &tree->nodes[above];
        const bool is_same_step = !is_generic && node->step.parent != NO_NODE &&
                                  node->step.holder == step.holder &&
                                  node->step.offset == step.offset;
        if (node->class == class && (is_same_step || step.holder == class)) {
            return above;
        }
    }
    return NO_NODE;
}

static uint64_t key_of(struct path_step step, uint32_t class)
{
    const uint64_t key = ((uint64_t)step.parent << 32 | step.offset) * UINT64_C(0x9E3779B97F4A7C15);
    return (key ^ key >> 29) + ((uint64_t)step.holder << 32 | class) * UINT64_C(0xD6E8FEB86659FD93);
}

uint32_t holder_tree_reach(struct holder_tree *tree, struct path_step step, uint32_t class)
{
    if (step.offset == STEP_ITSELF) {
        tree->nodes[step.parent].class = class;
        return step.parent;
    }
    uint64_t key = key_of(step, class);
    if (step.parent != NO_NODE && step.offset != STEP_LOCAL) {
        const struct class_shape holder = *class_shapes_get(tree->shapes, step.holder);
        const bool is_inside = class_shapes_get(tree->shapes, class)->is_inside;
        if (holder.is_inside && is_inside) {
            return step.parent;
        }
        const bool is_element = tree->shapes->book->items[step.holder].kind == CLASS_REFERENCES;
        step.offset = is_element ? STEP_ELEMENT : step.offset;
        /* A collection's table, head and tail all lead to the same entries. */
        key = holder.is_collection && is_inside
                  ? key_of((struct path_step){step.parent, step.holder, 0}, 0)
                  : key_of(step, class);
    }
    const size_t known = key_map_get(&tree->by_step, key);
    if (known != KEY_MISSING) {
        return (uint32_t)known;
    }
    if (step.parent != NO_NODE &&
        (tree->by_step.count >= MOST_NODES || tree->nodes[step.parent].depth >= MOST_DEPTH)) {
        return step.parent;
    }
    uint32_t node = step.offset != STEP_LOCAL ? find_recursion(tree, step, class) : NO_NODE;
    node = node != NO_NODE ? node : add_node(tree, step, class);
    key_map_set(&tree->by_step, key, node);
    return node;
}

void holder_tree_free(struct holder_tree *tree)
{
    free(tree->nodes);
    key_map_free(&tree->by_step);
    string_pool_free(&tree->labels);
    *tree = (struct holder_tree){.shapes = tree->shapes};
}
