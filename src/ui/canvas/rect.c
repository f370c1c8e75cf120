#include "ui/canvas/rect.h"

bool rect_is_empty(struct rect rect)
{
    return rect.width <= 0 || rect.height <= 0;
}

bool rect_contains(struct rect rect, int x, int y)
{
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

struct rect rect_intersect(struct rect a, struct rect b)
{
    const int x = int_max(a.x, b.x);
    const int y = int_max(a.y, b.y);
    return (struct rect){x, y, int_max(0, int_min(a.x + a.width, b.x + b.width) - x),
                         int_max(0, int_min(a.y + a.height, b.y + b.height) - y)};
}

struct rect rect_inset(struct rect rect, int columns, int rows)
{
    return (struct rect){rect.x + columns, rect.y + rows, int_max(0, rect.width - 2 * columns),
                         int_max(0, rect.height - 2 * rows)};
}

struct rect rect_row(struct rect rect, int row)
{
    const bool inside = row >= 0 && row < rect.height;
    return (struct rect){rect.x, rect.y + row, inside ? rect.width : 0, inside ? 1 : 0};
}

struct rect rect_cut_top(struct rect *rect, int rows)
{
    const struct rect strip = {rect->x, rect->y, rect->width, int_clamp(rows, 0, rect->height)};
    rect->y += strip.height;
    rect->height -= strip.height;
    return strip;
}

struct rect rect_cut_bottom(struct rect *rect, int rows)
{
    rows = int_clamp(rows, 0, rect->height);
    rect->height -= rows;
    return (struct rect){rect->x, rect->y + rect->height, rect->width, rows};
}

struct rect rect_cut_left(struct rect *rect, int columns)
{
    const struct rect strip = {rect->x, rect->y, int_clamp(columns, 0, rect->width), rect->height};
    rect->x += strip.width;
    rect->width -= strip.width;
    return strip;
}

struct rect rect_cut_right(struct rect *rect, int columns)
{
    columns = int_clamp(columns, 0, rect->width);
    rect->width -= columns;
    return (struct rect){rect->x + rect->width, rect->y, columns, rect->height};
}
