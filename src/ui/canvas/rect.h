/* Rectangles of cells, and the whole-number arithmetic that goes with them. */
#pragma once

#include <stdbool.h>

static inline int int_min(int a, int b)
{
    return a < b ? a : b;
}

static inline int int_max(int a, int b)
{
    return a > b ? a : b;
}

/* `low` wins when the bounds cross. */
static inline int int_clamp(int value, int low, int high)
{
    return int_max(low, int_min(value, high));
}

struct rect {
    int x;
    int y;
    int width;
    int height;
};

bool rect_is_empty(struct rect rect);
bool rect_contains(struct rect rect, int x, int y);
struct rect rect_intersect(struct rect a, struct rect b);
struct rect rect_inset(struct rect rect, int columns, int rows);
/* One row of `rect`, counted from its top; empty when it has no such row. */
struct rect rect_row(struct rect rect, int row);
/* Each takes a strip off `*rect`, or as much as there is, and returns the strip. */
struct rect rect_cut_top(struct rect *rect, int rows);
struct rect rect_cut_bottom(struct rect *rect, int rows);
struct rect rect_cut_left(struct rect *rect, int columns);
struct rect rect_cut_right(struct rect *rect, int columns);
