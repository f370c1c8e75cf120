#include "ui/widgets/scroll.h"

#include "ui/glyph.h"

static size_t less(size_t number, size_t amount)
{
    return number > amount ? number - amount : 0;
}

static size_t at_most(size_t number, size_t limit)
{
    return number < limit ? number : limit;
}

bool scroll_act(struct scroll *scroll, enum action action, size_t count)
{
    const size_t from = scroll->selecting ? scroll->selected : scroll->top;
    const size_t step = scroll->selecting ? 1 : 0;
    const size_t page = scroll->page > 0 ? scroll->page : 1;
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
        *scroll = (struct scroll){.page = scroll->page};
        return step > 0;
    default:
        return false;
    }
    scroll->selecting = count > 0;
    scroll->selected = at_most(to, less(count, 1));
    return true;
}

void scroll_follow(struct scroll *scroll, size_t index)
{
    if (scroll->top > 0) {
        scroll->top = less(scroll->top + index, scroll->selected);
    }
    scroll->selected = index;
}

void scroll_fit(struct scroll *scroll, size_t count, int page)
{
    scroll->page = page > 0 ? (size_t)page : 1;
    scroll->selecting = scroll->selecting && count > 0;
    scroll->selected = at_most(scroll->selected, less(count, 1));
    if (!scroll->selecting) {
        scroll->top = 0;
        return;
    }
    scroll->top = at_most(at_most(scroll->top, scroll->selected), less(count, scroll->page));
    if (scroll->selected >= scroll->top + scroll->page) {
        scroll->top = scroll->selected + 1 - scroll->page;
    }
}

bool scroll_click(struct scroll *scroll, struct rect body, int y, size_t count)
{
    if (y < body.y || y >= body.y + body.height || scroll->top + (size_t)(y - body.y) >= count) {
        return false;
    }
    scroll->selecting = true;
    scroll->selected = scroll->top + (size_t)(y - body.y);
    return true;
}

void scroll_draw_selection(const struct scroll *scroll, struct canvas *canvas, struct rect body)
{
    if (scroll->selecting) {
        canvas_highlight(canvas, rect_row(body, (int)(scroll->selected - scroll->top)),
                         ROLE_SELECTED);
    }
}

void scroll_draw_bar(const struct scroll *scroll, struct canvas *canvas, struct rect track,
                     size_t count)
{
    if (count <= scroll->page || track.height < 2) {
        return;
    }
    const size_t height = (size_t)track.height;
    const size_t thumb = 1 + (height - 1) * scroll->page / count;
    const size_t start = (height - thumb) * scroll->top / (count - scroll->page);
    canvas_fill(canvas, track, GLYPH_VERTICAL, pen_of(ROLE_TRACK));
    canvas_fill(canvas, (struct rect){track.x, track.y + (int)start, track.width, (int)thumb},
                GLYPH_HEAVY_VERTICAL, pen_of(ROLE_MUTED));
}
