/* The lines of a list in which items that are alike share one line, until it is opened. */
#pragma once

#include "base/key_map.h"
#include "ui/widgets/selection.h"

#define NEVER_FOLDS UINT64_C(0)

struct fold_item {
    size_t index; /* the caller's */
    uint64_t key; /* equal for those that are alike; or NEVER_FOLDS */
    double start;
    double length;
};

struct fold_line {
    struct fold_item item; /* of a fold, its first, with the length of its longest */
    size_t count;          /* of a fold; 0 for a single item */
    double since;          /* the start of a fold's last item */
    bool is_member;        /* of the open fold */
};

/* Zero-initialised, it is empty. */
struct folds {
    struct fold_item *items; /* the caller fills these, in the order wanted */
    size_t item_count, item_capacity;
    struct fold_line *lines;
    size_t count, capacity;
    uint64_t open_key;
    struct selection selection;
    struct fold_line selected;
    struct key_map counts, heads;
};

void folds_add(struct folds *folds, struct fold_item item);
/* Makes at most `limit` lines, or all for 0. The selection stays on its line. */
void folds_build(struct folds *folds, size_t limit);
/* NULL when there is none. */
const struct fold_line *folds_selected(const struct folds *folds);
/* Moves the selection, and opens and closes folds. It ignores Enter on a single item. */
struct widget_outcome folds_act(struct folds *folds, enum action action);
/* Selects the line at `y`. False when there is none. */
bool folds_click(struct folds *folds, struct rect body, int y);
/* What Enter would do. */
const char *folds_hint(const struct folds *folds);
/* Its arrow, or for a member the line that leads down from that. */
void folds_draw_marker(const struct folds *folds, const struct fold_line *line,
                       struct canvas *canvas, struct rect place);
void folds_free(struct folds *folds);
