#include "ui/screen/layout.h"

#include <limits.h>
#include <math.h>

enum direction { DOWN, ACROSS };

/* A child's claim on its parent's length. */
struct claim {
    const struct panel *panel;
    int least;
    int length; /* what it wants, and in the end what it gets */
    int useful; /* more than this goes to it only when no other has a use for it */
    double share;
};

struct division {
    struct claim claims[VIEW_MAX_PANELS];
    size_t count;
};

static bool is_group(const struct panel *panel)
{
    return panel->type == WIDGET_ROWS || panel->type == WIDGET_COLUMNS;
}

static enum direction direction_of(const struct panel *group)
{
    return group->type == WIDGET_ROWS ? DOWN : ACROSS;
}

static int along(struct size size, enum direction direction)
{
    return direction == DOWN ? size.height : size.width;
}

static bool is_shown(const struct layout_rules *rules, const struct panel *panel)
{
    if (!rules->is_shown(rules->owner, panel)) {
        return false;
    }
    for (size_t i = 0; i < panel->child_count; i++) {
        if (is_shown(rules, &panel->children[i])) {
            return true;
        }
    }
    return !is_group(panel);
}

static int stated_least(const struct panel *panel, enum direction direction)
{
    return direction == DOWN ? panel->min_height : panel->min_width;
}

/* A group needs only what its most important child does, as the others can be hidden. */
static int least_of(const struct layout_rules *rules, const struct panel *panel,
                    enum direction direction)
{
    if (stated_least(panel, direction) > 0) {
        return stated_least(panel, direction);
    }
    if (!is_group(panel)) {
        return along(rules->least(rules->owner, panel), direction);
    }
    int least = 0;
    int32_t priority = INT32_MIN;
    for (size_t i = 0; i < panel->child_count; i++) {
        const struct panel *child = &panel->children[i];
        if (child->priority >= priority && is_shown(rules, child)) {
            least =
                int_max(child->priority == priority ? least : 0, least_of(rules, child, direction));
            priority = child->priority;
        }
    }
    return least;
}

static void divide(struct division *division, const struct layout_rules *rules,
                   const struct panel *group, struct size room, bool is_root);

static int fit_of(const struct layout_rules *rules, const struct panel *panel,
                  enum direction direction, int width)
{
    if (!is_group(panel)) {
        return along(rules->fit(rules->owner, panel, width), direction);
    }
    int fit = 0;
    if (direction == DOWN && direction_of(panel) == ACROSS) {
        struct division division;
        divide(&division, rules, panel, (struct size){width, CANVAS_MAX_HEIGHT}, false);
        for (size_t i = 0; i < division.count; i++) {
            const struct claim *claim = &division.claims[i];
            fit = int_max(fit, fit_of(rules, claim->panel, DOWN, claim->length));
        }
        return fit;
    }
    for (size_t i = 0; i < panel->child_count; i++) {
        const struct panel *child = &panel->children[i];
        const struct extent extent = direction == DOWN ? child->height : child->width;
        if (is_shown(rules, child)) {
            const int own = extent.kind == EXTENT_CELLS ? (int)extent.amount
                                                        : fit_of(rules, child, direction, width);
            fit = direction == direction_of(panel) ? fit + own : int_max(fit, own);
        }
    }
    return fit;
}

/* Side by side, they are as tall as the one that has most to show. */
static int useful_height(const struct layout_rules *rules, const struct panel *panel,
                         struct size room)
{
    if (!is_group(panel)) {
        return rules->useful(rules->owner, panel, room);
    }
    if (direction_of(panel) == DOWN) {
        return room.height;
    }
    struct division division;
    divide(&division, rules, panel, room, false);
    int useful = 0;
    for (size_t i = 0; i < division.count && useful < room.height; i++) {
        const struct claim *claim = &division.claims[i];
        useful = int_max(
            useful, useful_height(rules, claim->panel, (struct size){claim->length, room.height}));
    }
    return useful;
}

static struct claim claim_of(const struct layout_rules *rules, const struct panel *panel,
                             enum direction direction, struct size room)
{
    const struct extent extent = direction == DOWN ? panel->height : panel->width;
    const int stated = stated_least(panel, direction);
    struct claim claim = {
        .panel = panel, .least = least_of(rules, panel, direction), .useful = INT_MAX};
    if (extent.kind == EXTENT_SHARE) {
        claim.share = extent.amount;
    } else if (extent.kind == EXTENT_PERCENT) {
        claim.length = (int)lround(extent.amount * along(room, direction));
    } else {
        /* It wants just so much, and shrinks only if the view says how far. */
        claim.length = extent.kind == EXTENT_CELLS ? (int)extent.amount
                                                   : fit_of(rules, panel, direction, room.width);
        claim.least = stated > 0 ? stated : claim.length;
    }
    claim.least = int_max(claim.least, 1);
    claim.length = int_max(claim.length, claim.least);
    return claim;
}

/* Admits the highest priority first, and among equals the earliest; the first always gets in. */
static void give_way(struct division *division, int room)
{
    bool seen[VIEW_MAX_PANELS] = {false};
    bool admitted[VIEW_MAX_PANELS] = {false};
    for (size_t turn = 0; turn < division->count; turn++) {
        size_t best = SIZE_MAX;
        for (size_t i = 0; i < division->count; i++) {
            if (!seen[i] && (best == SIZE_MAX || division->claims[i].panel->priority >
                                                     division->claims[best].panel->priority)) {
                best = i;
            }
        }
        seen[best] = true;
        admitted[best] = turn == 0 || division->claims[best].least <= room;
        room -= admitted[best] ? division->claims[best].least : 0;
    }
    size_t kept = 0;
    for (size_t i = 0; i < division->count; i++) {
        if (admitted[i]) {
            division->claims[kept++] = division->claims[i];
        }
    }
    division->count = kept;
}

/* Takes `excess` cells back, one at a time from whichever is furthest above its least. */
static void shrink(struct division *division, int excess)
{
    for (; excess > 0; excess--) {
        struct claim *most = &division->claims[0];
        for (size_t i = 1; i < division->count; i++) {
            struct claim *claim = &division->claims[i];
            most = claim->length - claim->least >= most->length - most->least ? claim : most;
        }
        most->length--;
    }
}

static bool is_needier(const struct claim *claim, const struct claim *other)
{
    const bool has_use = claim->length < claim->useful;
    return has_use != (other->length < other->useful)
               ? has_use
               : (claim->length + 0.5) * other->share < (other->length + 0.5) * claim->share;
}

/* Hands `spare` cells out, one at a time to whichever is furthest below its share. */
static void grow(struct division *division, int spare)
{
    for (; spare > 0; spare--) {
        struct claim *neediest = NULL;
        for (size_t i = 0; i < division->count; i++) {
            struct claim *claim = &division->claims[i];
            if (claim->share > 0 && (neediest == NULL || is_needier(claim, neediest))) {
                neediest = claim;
            }
        }
        if (neediest == NULL) {
            return;
        }
        neediest->length++;
    }
}

/* With no shares to take up the room, those that fit their content or lost a neighbour do. */
static void close_holes(struct division *division, const struct panel *group)
{
    for (size_t i = 0; i < division->count; i++) {
        if (division->claims[i].share > 0) {
            return;
        }
    }
    for (size_t i = 0; i < division->count; i++) {
        struct claim *claim = &division->claims[i];
        const struct extent extent =
            direction_of(group) == DOWN ? claim->panel->height : claim->panel->width;
        if (extent.kind == EXTENT_FIT || division->count < group->child_count) {
            claim->share = claim->length;
        }
    }
}

static void spare_blank_rows(struct division *division, const struct layout_rules *rules,
                             struct size room)
{
    for (size_t i = 0; i < division->count && division->count > 1; i++) {
        struct claim *claim = &division->claims[i];
        if (claim->panel->height.kind == EXTENT_SHARE) {
            claim->useful = useful_height(rules, claim->panel, room);
        }
    }
}

static void divide(struct division *division, const struct layout_rules *rules,
                   const struct panel *group, struct size room, bool is_root)
{
    const enum direction direction = direction_of(group);
    const enum direction cross = direction == DOWN ? ACROSS : DOWN;
    division->count = 0;
    /* One that is too large the other way is left out, unless all are. */
    for (int pass = 0; pass < 2 && division->count == 0; pass++) {
        for (size_t i = 0; i < group->child_count && division->count < VIEW_MAX_PANELS; i++) {
            const struct panel *child = &group->children[i];
            if (is_shown(rules, child) &&
                (pass == 1 || stated_least(child, cross) <= along(room, cross))) {
                division->claims[division->count++] = claim_of(rules, child, direction, room);
            }
        }
    }
    give_way(division, along(room, direction));
    if (!is_root) {
        close_holes(division, group);
    }
    if (direction == DOWN) {
        spare_blank_rows(division, rules, room);
    }
    int spare = along(room, direction);
    for (size_t i = 0; i < division->count; i++) {
        spare -= division->claims[i].length;
    }
    shrink(division, division->count > 0 ? -spare : 0);
    grow(division, spare);
}

static void place(struct layout *layout, const struct layout_rules *rules,
                  const struct panel *panel, struct rect area, bool is_root)
{
    if (rect_is_empty(area) || layout->count == VIEW_MAX_PANELS) {
        return;
    }
    if (!is_group(panel)) {
        layout->placements[layout->count++] = (struct placement){panel, area};
        return;
    }
    struct division division;
    divide(&division, rules, panel, (struct size){area.width, area.height}, is_root);
    for (size_t i = 0; i < division.count; i++) {
        const struct claim *claim = &division.claims[i];
        place(layout, rules, claim->panel,
              direction_of(panel) == DOWN ? rect_cut_top(&area, claim->length)
                                          : rect_cut_left(&area, claim->length),
              false);
    }
}

void layout_place(struct layout *layout, const struct panel *root, struct rect area,
                  const struct layout_rules *rules)
{
    layout->count = 0;
    place(layout, rules, root, area, true);
}
