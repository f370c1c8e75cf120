/* The property that every view must have: at any size it draws, and nothing overlaps. */
#pragma once

#include <stddef.h>

/* Every built-in view, and one of every widget, at `count` seeded sizes; 0 for all to 300x100. */
void check_views_at_sizes(size_t count);
