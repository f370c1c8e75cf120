/* What a trace has found, summed by path: a node for each field and class under each node. */
#pragma once

#include "frame/frame.h"
#include "source/jvm/objects/class_shapes.h"

#define NO_NODE UINT32_MAX
/* In place of a field's offset. */
#define STEP_ITSELF UINT32_MAX
#define STEP_LOCAL (UINT32_MAX - 1)
#define STEP_ELEMENT (UINT32_MAX - 2)

/* The way to an object. With no parent, it is the holder's static field. */
struct path_step {
    uint32_t parent;
    uint32_t holder; /* a class, by its place in the book */
    uint32_t offset;
};

struct holder_node {
    struct path_step step;
    uint32_t class;
    uint32_t depth;
    uint32_t label; /* of a root that is no static field, plus 1 */
    double objects; /* its own */
    double bytes;
};

/* Zero-initialised but for `shapes`, it is empty. A parent comes before its children. */
struct holder_tree {
    struct class_shapes *shapes;
    struct holder_node *nodes;
    size_t count;
    size_t capacity;
    struct key_map by_step;
    struct string_pool labels;
};

uint32_t holder_tree_add_root(struct holder_tree *tree, const char *label);
/* The node for an object of `class` that was reached so. It may be the parent, or one above. */
uint32_t holder_tree_reach(struct holder_tree *tree, struct path_step step, uint32_t class);
void holder_tree_free(struct holder_tree *tree);

/* Its largest nodes as the table `holders`. It reads the names of their fields from the JVM. */
void holder_tree_publish(const struct holder_tree *tree, struct table *table);
