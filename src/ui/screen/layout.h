/* Where each panel of a view goes: arithmetic, and nothing else. */
#pragma once

#include "ui/widgets/widget.h"

/* What only the caller knows. Sizes include the border. */
struct layout_rules {
    void *owner;
    bool (*is_shown)(void *owner, const struct panel *panel);
    struct size (*least)(void *owner, const struct panel *leaf);
    struct size (*fit)(void *owner, const struct panel *leaf, int width);
    /* The height beyond which it would be blank, or else that of `room`. */
    int (*useful)(void *owner, const struct panel *leaf, struct size room);
};

struct placement {
    const struct panel *panel;
    struct rect area;
};

/* The leaves that have room, in the order of the view. No two overlap, and none is empty. */
struct layout {
    struct placement placements[VIEW_MAX_PANELS];
    size_t count;
};

void layout_place(struct layout *layout, const struct panel *root, struct rect area,
                  const struct layout_rules *rules);
