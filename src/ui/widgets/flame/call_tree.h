/* The stacks of a table's rows, merged from their outermost frame. */
#pragma once

#include "ui/widgets/widget.h"

enum { CALL_ROOT = 0, CALL_MAX_MEASURES = 8, CALL_MAX_NODES = 1 << 16 };

/* A node comes after its parent. As a child or a sibling, CALL_ROOT stands for none. */
struct call_node {
    uint64_t path; /* tells it from table to table */
    uint32_t name;
    uint32_t parent;
    uint32_t first_child; /* children are in the order of their names */
    uint32_t next_sibling;
    int depth;
    bool is_leaf; /* it came from the panel's `leaf` */
    double sums[CALL_MAX_MEASURES];
};

/* One for each of the panel's series. */
struct call_measure {
    enum unit unit;
    enum quality quality;
    char note[ERROR_PART_SIZE];
};

/* Zero-initialised, it is ready for call_tree_update. */
struct call_tree {
    struct call_node *nodes;
    size_t count;
    size_t capacity;
    struct string_pool names;
    struct call_measure measures[CALL_MAX_MEASURES];
    size_t measure_count;
    uint64_t stamp; /* of the table that it was built from */
};

/* False when the frame lacks the panel's table. */
bool call_tree_update(struct call_tree *tree, const struct panel *panel, const struct frame *frame);
/* CALL_ROOT when no node has the path. */
uint32_t call_tree_find(const struct call_tree *tree, uint64_t path);
/* The node of its innermost frame that the tree has. */
uint32_t call_tree_find_stack(const struct call_tree *tree, const char *stack);
const char *call_tree_name(const struct call_tree *tree, uint32_t node);
void call_tree_free(struct call_tree *tree);
