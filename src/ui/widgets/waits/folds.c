#include "ui/widgets/waits/folds.h"

#include "base/memory.h"
#include "ui/canvas/glyph.h"

#include <math.h>
#include <stdlib.h>

/* Fewer are quicker to read than to unfold. */
enum { FEWEST_FOLDED = 4 };

void folds_add(struct folds *folds, struct fold_item item)
{
    *ARRAY_ADD(folds->items, folds->item_count, folds->item_capacity) = item;
}

static void add_line(struct folds *folds, struct fold_line line)
{
    *ARRAY_ADD(folds->lines, folds->count, folds->capacity) = line;
}

static void count_alike(struct folds *folds)
{
    key_map_clear(&folds->counts);
    for (size_t i = 0; i < folds->item_count; i++) {
        const uint64_t key = folds->items[i].key;
        if (key != NEVER_FOLDS) {
            const size_t count = key_map_get(&folds->counts, key);
            key_map_set(&folds->counts, key, count != KEY_MISSING ? count + 1 : 1);
        }
    }
}

static void start_fold(struct folds *folds, size_t first, size_t count)
{
    const struct fold_item head = folds->items[first];
    key_map_set(&folds->heads, head.key, folds->count);
    add_line(folds, (struct fold_line){.item = head, .count = count});
    for (size_t i = first; i < folds->item_count && head.key == folds->open_key; i++) {
        if (folds->items[i].key == head.key) {
            add_line(folds, (struct fold_line){.item = folds->items[i], .is_member = true});
        }
    }
}

/* An item that has since been folded is found in its fold. */
static void follow_selection(struct folds *folds)
{
    const struct fold_line *was = &folds->selected;
    size_t found =
        was->item.key != NEVER_FOLDS ? key_map_get(&folds->heads, was->item.key) : KEY_MISSING;
    for (size_t i = 0; i < folds->count && was->count == 0; i++) {
        const struct fold_line *line = &folds->lines[i];
        if (line->count == 0 && line->item.start == was->item.start &&
            (i == folds->selection.index || line->item.length == was->item.length ||
             found == KEY_MISSING)) {
            found = i;
        }
    }
    if (found < folds->count) {
        selection_follow(&folds->selection, found);
    }
}

static void remember_selection(struct folds *folds)
{
    if (folds_selected(folds) != NULL) {
        folds->selected = *folds_selected(folds);
    }
}

void folds_build(struct folds *folds, size_t limit)
{
    count_alike(folds);
    key_map_clear(&folds->heads);
    folds->count = 0;
    for (size_t i = 0; i < folds->item_count; i++) {
        const struct fold_item *item = &folds->items[i];
        const size_t alike = item->key != NEVER_FOLDS ? key_map_get(&folds->counts, item->key) : 1;
        if (alike < FEWEST_FOLDED) {
            add_line(folds, (struct fold_line){.item = *item});
            continue;
        }
        if (key_map_get(&folds->heads, item->key) == KEY_MISSING) {
            start_fold(folds, i, alike);
        }
        struct fold_line *head = &folds->lines[key_map_get(&folds->heads, item->key)];
        head->item.length = fmax(head->item.length, item->length);
        head->since = item->start;
    }
    folds->count = limit > 0 && limit < folds->count ? limit : folds->count;
    if (folds->selection.active) {
        follow_selection(folds);
    }
    selection_fit(&folds->selection, folds->count, (int)folds->selection.page);
    remember_selection(folds);
}

const struct fold_line *folds_selected(const struct folds *folds)
{
    const bool any = folds->selection.active && folds->selection.index < folds->count;
    return any ? &folds->lines[folds->selection.index] : NULL;
}

struct widget_outcome folds_act(struct folds *folds, enum action action)
{
    const struct fold_line *line = folds_selected(folds);
    const bool enters = action == ACTION_SELECT && line != NULL;
    if (enters && line->count == 0) {
        return outcome_if(false);
    }
    if (enters && line->item.key != folds->open_key) {
        folds->open_key = line->item.key;
        return (struct widget_outcome){.kind = OUTCOME_OPENED};
    }
    if (enters || (action == ACTION_CANCEL && folds->open_key != NEVER_FOLDS)) {
        folds->open_key = NEVER_FOLDS;
        return outcome_if(true);
    }
    const bool moved = selection_act(&folds->selection,
                                     action == ACTION_SELECT ? ACTION_DOWN : action, folds->count);
    remember_selection(folds);
    return outcome_if(moved);
}

bool folds_click(struct folds *folds, struct rect body, int y)
{
    const bool is_hit = selection_click(&folds->selection, body, y, folds->count);
    remember_selection(folds);
    return is_hit;
}

const char *folds_hint(const struct folds *folds)
{
    const struct fold_line *line = folds_selected(folds);
    return line == NULL                        ? "select"
           : line->count == 0                  ? "go there"
           : line->item.key == folds->open_key ? "fold"
                                               : "unfold";
}

void folds_draw_marker(const struct folds *folds, const struct fold_line *line,
                       struct canvas *canvas, struct rect place)
{
    const uint32_t arrow = line->item.key == folds->open_key ? GLYPH_DOWN : GLYPH_RIGHT;
    if (line->count > 0 || line->is_member) {
        canvas_put(canvas, place.x, place.y, line->is_member ? GLYPH_VERTICAL : arrow,
                   pen_of(line->is_member ? ROLE_BORDER : ROLE_ACCENT));
    }
}

void folds_free(struct folds *folds)
{
    free(folds->items);
    free(folds->lines);
    key_map_free(&folds->counts);
    key_map_free(&folds->heads);
}
