#include "ui/screen/board.h"

#include "base/memory.h"
#include "ui/canvas/glyph.h"
#include "ui/widgets/draw.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A border, and a blank column inside it on each side. */
enum { FRAME_COLUMNS = 2, FRAME_ROWS = 1 };
/* Enough for why a list is empty; and what one that outgrows its room gets on top. */
enum { LEAST_LIST_ROWS = 3, SPARE_LIST_ROWS = 2 };

struct drawing {
    struct board *board;
    struct session *session;
};

static void add_slots(struct board *board, const struct panel *panel, size_t *capacity)
{
    const struct widget_ops *ops = widget_ops_for(panel->type);
    if (ops != NULL) {
        board->slots =
            memory_grow(board->slots, capacity, board->slot_count + 1, sizeof *board->slots);
        void *state = memory_alloc(1, ops->state_size);
        board->slots[board->slot_count++] =
            (struct board_slot){.panel = panel, .ops = ops, .state = state};
        if (ops->init != NULL) {
            ops->init(state, panel);
        }
    }
    for (size_t i = 0; i < panel->child_count; i++) {
        add_slots(board, &panel->children[i], capacity);
    }
}

void board_attach(struct board *board, const struct view *view)
{
    size_t capacity = 0;
    board_detach(board);
    board->view = view;
    add_slots(board, &view->root, &capacity);
}

void board_detach(struct board *board)
{
    for (size_t i = 0; i < board->slot_count; i++) {
        if (board->slots[i].ops->release != NULL) {
            board->slots[i].ops->release(board->slots[i].state);
        }
        free(board->slots[i].state);
    }
    free(board->slots);
    board->slots = NULL;
    board->slot_count = 0;
    board->view = NULL;
    text_free(&board->pick.stack);
    board->pick = (struct pick){0};
}

struct widget_context board_context(const struct board *board, const struct board_slot *slot,
                                    struct session *session, char *note)
{
    const struct session_status status = session_status(session);
    note[0] = '\0';
    return (struct widget_context){
        .session = session,
        .frame = session_frame(session),
        .panel = slot->panel,
        .status = status,
        .span = slot->panel->window > 0 ? slot->panel->window : status.span,
        .focused = slot == board_focused(board),
        .filter = slot->filter,
        .note = note,
    };
}

static struct board_slot *slot_of(const struct board *board, const struct panel *panel)
{
    for (size_t i = 0; i < board->slot_count; i++) {
        if (board->slots[i].panel == panel) {
            return &board->slots[i];
        }
    }
    return NULL;
}

static struct size with_frame(const struct panel *panel, struct size size)
{
    return (struct size){size.width + 2 * (panel->border ? FRAME_COLUMNS : 1),
                         size.height + 2 * (panel->border ? FRAME_ROWS : 0)};
}

static bool is_shown(void *owner, const struct panel *panel)
{
    const struct drawing *drawing = owner;
    const bool drawable = panel->child_count > 0 || widget_ops_for(panel->type) != NULL;
    return drawable &&
           (panel->when == NULL ||
            reading_is_true(expression_evaluate(panel->when, session_frame(drawing->session))));
}

static struct size least_size(void *owner, const struct panel *leaf)
{
    (void)owner;
    const struct size least = widget_ops_for(leaf->type)->least;
    return with_frame(leaf, (struct size){int_max(least.width, 1), int_max(least.height, 1)});
}

static struct size fit_size(void *owner, const struct panel *leaf, int width)
{
    const struct drawing *drawing = owner;
    const struct board_slot *slot = slot_of(drawing->board, leaf);
    if (slot == NULL || slot->ops->fit == NULL) {
        return least_size(owner, leaf);
    }
    char note[WIDGET_NOTE_SIZE];
    const struct widget_context context =
        board_context(drawing->board, slot, drawing->session, note);
    width = int_max(1, width - with_frame(leaf, (struct size){0}).width);
    return with_frame(leaf, slot->ops->fit(slot->state, &context, width));
}

/* It never falls, or the panels would move with every row that comes and goes. */
static int useful_height(void *owner, const struct panel *leaf, struct size room)
{
    const struct drawing *drawing = owner;
    struct board_slot *slot = slot_of(drawing->board, leaf);
    const struct size frame = with_frame(leaf, (struct size){0});
    if (slot == NULL || slot->ops->rows == NULL || slot->most_rows + frame.height >= room.height) {
        return room.height;
    }
    char note[WIDGET_NOTE_SIZE];
    const struct widget_context context =
        board_context(drawing->board, slot, drawing->session, note);
    const int rows = slot->ops->rows(
        slot->state, &context, (struct size){int_max(1, room.width - frame.width), room.height});
    slot->most_rows = rows > slot->most_rows ? rows + SPARE_LIST_ROWS : slot->most_rows;
    return int_max(slot->most_rows, LEAST_LIST_ROWS) + frame.height;
}

static void settle_focus(struct board *board)
{
    board->focus = board->chosen;
    if (board->focus < board->slot_count && board->slots[board->focus].reachable) {
        return;
    }
    /* A panel with a filter is a list, where the arrow keys are of most use. */
    int best = 0;
    board->focus = SIZE_MAX;
    for (size_t i = 0; i < board->slot_count; i++) {
        const struct board_slot *slot = &board->slots[i];
        const int rank =
            slot->reachable * (1 + (slot->ops->hints != NULL) + 2 * slot->ops->filters);
        if (rank > best) {
            best = rank;
            board->focus = i;
        }
    }
}

/* Zoomed, the focus also reaches the hidden panels. */
static void offer_all(struct drawing *drawing, const struct panel *panel, bool shown)
{
    struct board_slot *slot = slot_of(drawing->board, panel);
    shown = shown && is_shown(drawing, panel);
    if (slot != NULL) {
        slot->reachable = shown;
        slot->area = (struct rect){0};
    }
    for (size_t i = 0; i < panel->child_count; i++) {
        offer_all(drawing, &panel->children[i], shown);
    }
}

static void lay_out(struct drawing *drawing, struct rect area)
{
    struct board *board = drawing->board;
    const struct layout_rules rules = {drawing, is_shown, least_size, fit_size, useful_height};
    struct layout layout;
    layout_place(&layout, &board->view->root, area, &rules);
    for (size_t i = 0, placed = 0; i < board->slot_count; i++) {
        struct board_slot *slot = &board->slots[i];
        slot->reachable = placed < layout.count && layout.placements[placed].panel == slot->panel;
        slot->area = slot->reachable ? layout.placements[placed++].area : (struct rect){0};
    }
}

static void place_slots(struct drawing *drawing, struct rect area)
{
    struct board *board = drawing->board;
    if (board->zoomed) {
        offer_all(drawing, &board->view->root, true);
    } else {
        lay_out(drawing, area);
    }
    settle_focus(board);
    if (board->zoomed && board_focused(board) != NULL) {
        board_focused(board)->area = area;
    }
}

static void draw_frame(struct canvas *canvas, const struct board_slot *slot,
                       const struct widget_context *context, bool zoomed)
{
    const struct pen border = pen_of(context->focused ? ROLE_FOCUS : ROLE_BORDER);
    struct rect top = rect_inset(slot->area, 2, 0);
    struct rect bottom = rect_cut_bottom(&top, 1);
    canvas_border(canvas, slot->area, border);
    if (context->focused) {
        canvas_put(canvas, slot->area.x + 1, top.y, GLYPH_POINTER, border);
    }
    rect_cut_left(&top, 1 + canvas_caption(canvas, top, slot->panel->title, ALIGN_LEFT,
                                           pen_bold(ROLE_TITLE)));
    if (slot->filter[0] != '\0') {
        char text[WIDGET_FILTER_SIZE + 1];
        snprintf(text, sizeof text, "/%s", slot->filter);
        rect_cut_left(&top, 1 + canvas_caption(canvas, top, text, ALIGN_LEFT, pen_of(ROLE_MATCH)));
    }
    if (zoomed) {
        rect_cut_left(&bottom, canvas_caption(canvas, bottom, "zoomed", ALIGN_LEFT, border));
    }
    rect_cut_left(&bottom, draw_keys(canvas, bottom, context->keys));
    canvas_caption(canvas, canvas_measure(context->note) + 2 <= top.width ? top : bottom,
                   context->note, ALIGN_RIGHT, pen_of(ROLE_MUTED));
}

static void draw_slot(const struct drawing *drawing, struct board_slot *slot, bool shows_focus,
                      struct canvas *canvas)
{
    const bool zoomed = drawing->board->zoomed;
    const bool framed = (slot->panel->border || zoomed) && slot->area.height > 2 * FRAME_ROWS &&
                        slot->area.width > 2 * FRAME_COLUMNS;
    char note[WIDGET_NOTE_SIZE];
    struct widget_context context = board_context(drawing->board, slot, drawing->session, note);
    struct legend_keys keys = {0};
    context.keys = framed ? &keys : NULL;
    context.pick = &drawing->board->pick;
    context.focused = context.focused && shows_focus;
    slot->inside = framed ? rect_inset(slot->area, FRAME_COLUMNS, FRAME_ROWS)
                          : rect_inset(slot->area, slot->area.width > 2, 0);
    /* The top few rows, at the side, are not worth a faster pace. */
    if (slot->panel->table != NULL &&
        (slot->panel->limit == 0 || slot == board_focused(drawing->board))) {
        session_note_shown(drawing->session, slot->panel->table, NAN);
    }
    if (view_panel_shows_stacks(slot->panel)) {
        session_note_shown(drawing->session, "frames", NAN);
    }
    const struct rect clip = canvas_clip(canvas, slot->inside);
    slot->ops->draw(slot->state, &context, canvas, slot->inside);
    canvas->clip = clip;
    if (framed) {
        draw_frame(canvas, slot, &context, zoomed);
    } else if (context.focused && slot->inside.x > slot->area.x) {
        canvas_put(canvas, slot->area.x, slot->area.y, GLYPH_POINTER, pen_of(ROLE_FOCUS));
    }
}

void board_draw(struct board *board, struct session *session, bool shows_focus,
                struct canvas *canvas, struct rect area)
{
    struct drawing drawing = {board, session};
    place_slots(&drawing, area);
    for (size_t i = 0; i < board->slot_count; i++) {
        if (!rect_is_empty(board->slots[i].area)) {
            draw_slot(&drawing, &board->slots[i], shows_focus, canvas);
        }
    }
    if (board_focused(board) == NULL && !rect_is_empty(area)) {
        draw_absent(canvas, area, "Nothing to show",
                    "no panel of this view has a `when` that holds for this process");
    }
}

static void refresh_slot(const struct board *board, struct board_slot *slot,
                         struct session *session, struct canvas *canvas)
{
    char note[WIDGET_NOTE_SIZE];
    const struct widget_context context = board_context(board, slot, session, note);
    const struct rect clip = canvas_clip(canvas, slot->inside);
    if (slot->ops->live) {
        canvas_fill(canvas, slot->inside, ' ', pen_of(ROLE_TEXT));
        slot->ops->draw(slot->state, &context, canvas, slot->inside);
    } else {
        slot->ops->refresh(slot->state, &context, canvas);
    }
    canvas->clip = clip;
}

void board_refresh(struct board *board, struct session *session, struct canvas *canvas)
{
    session_extend_draw(session);
    for (struct board_slot *slot = board->slots; slot < board->slots + board->slot_count; slot++) {
        if (!rect_is_empty(slot->area) && (slot->ops->live || slot->ops->refresh != NULL)) {
            refresh_slot(board, slot, session, canvas);
        }
    }
}

double board_least_span(const struct board *board, struct session *session)
{
    double span = session_status(session).full_span;
    for (size_t i = 0; i < board->slot_count; i++) {
        if (!rect_is_empty(board->slots[i].area) && board->slots[i].panel->window > 0) {
            span = fmin(span, board->slots[i].panel->window);
        }
    }
    return span;
}

struct board_slot *board_focused(const struct board *board)
{
    return board->focus < board->slot_count ? &board->slots[board->focus] : NULL;
}

void board_focus(struct board *board, const struct board_slot *slot)
{
    board->chosen = (size_t)(slot - board->slots);
    board->focus = board->chosen;
}

void board_move_focus(struct board *board, bool backwards)
{
    const size_t count = board->slot_count;
    for (size_t step = 1; board->focus < count && step < count; step++) {
        const struct board_slot *slot =
            &board->slots[(board->focus + (backwards ? count - step : step)) % count];
        if (slot->reachable) {
            board_focus(board, slot);
            return;
        }
    }
}

struct board_slot *board_slot_at(const struct board *board, int x, int y)
{
    for (size_t i = 0; i < board->slot_count; i++) {
        if (rect_contains(board->slots[i].area, x, y)) {
            return &board->slots[i];
        }
    }
    return NULL;
}
