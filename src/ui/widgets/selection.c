#include "ui/widgets/selection.h"

#include "ui/canvas/glyph.h"

#include <sys/param.h>

static size_t less(size_t number, size_t amount)
{
    return number > amount ? number - amount : 0;
}

bool selection_act(struct selection *selection, enum action action, size_t count)
{
    const size_t from = selection->active ? selection->index : selection->top;
    const size_t step = selection->active ? 1 : 0;
    const size_t page = selection->page > 0 ? selection->page : 1;
    size_t to = 0;
    switch (action) {
    case ACTION_UP:
        to = less(from, step);
        break;
    case ACTION_DOWN:
        to = from + step;
        break;
    case ACTION_PAGE_UP:
        to = less(from, page);
        break;
    case ACTION_PAGE_DOWN:
        to = from + page;
        break;
    case ACTION_FIRST:
        break;
    case ACTION_LAST:
        to = count;
        break;
    case ACTION_CANCEL:
        *selection = (struct selection){.page = selection->page};
        return step > 0;
    default:
        return false;
    }
    selection->active = count > 0;
    selection->index = MIN(to, less(count, 1));
    return true;
}

void selection_follow(struct selection *selection, size_t index)
{
    if (selection->top > 0) {
        selection->top = less(selection->top + index, selection->index);
    }
    selection->index = index;
}

void selection_fit(struct selection *selection, size_t count, int page)
{
    selection->page = page > 0 ? (size_t)page : 1;
    selection->active = selection->active && count > 0;
    selection->index = MIN(selection->index, less(count, 1));
    if (!selection->active) {
        selection->top = 0;
        return;
    }
    selection->top = MIN(MIN(selection->top, selection->index), less(count, selection->page));
    if (selection->index >= selection->top + selection->page) {
        selection->top = selection->index + 1 - selection->page;
    }
}

bool selection_click(struct selection *selection, struct rect body, int y, size_t count)
{
    if (y < body.y || y >= body.y + body.height || selection->top + (size_t)(y - body.y) >= count) {
        return false;
    }
    selection->active = true;
    selection->index = selection->top + (size_t)(y - body.y);
    return true;
}

void selection_draw(const struct selection *selection, struct canvas *canvas, struct rect body)
{
    if (selection->active) {
        canvas_highlight(canvas, rect_row(body, (int)(selection->index - selection->top)),
                         ROLE_SELECTED);
    }
}

void selection_draw_scroll_bar(const struct selection *selection, struct canvas *canvas,
                               struct rect track, size_t count)
{
    if (count <= selection->page || track.height < 2) {
        return;
    }
    const size_t height = (size_t)track.height;
    const size_t thumb = 1 + (height - 1) * selection->page / count;
    const size_t start = (height - thumb) * selection->top / (count - selection->page);
    canvas_fill(canvas, track, GLYPH_VERTICAL, pen_of(ROLE_TRACK));
    canvas_fill(canvas, (struct rect){track.x, track.y + (int)start, track.width, (int)thumb},
                GLYPH_HEAVY_VERTICAL, pen_of(ROLE_MUTED));
}
