#include "ui/screen/screen.h"

#include "base/memory.h"
#include "base/text.h"
#include "ui/screen/bars.h"
#include "ui/screen/board.h"

#include <stdio.h>
#include <stdlib.h>

struct screen {
    struct board boards[SCREEN_MAX_TABS];
    size_t boards_made;  /* once all are in use, the oldest is reused */
    struct board *shown; /* NULL when no view is on the screen */
    struct spots spots;
};

struct screen *screen_new(void)
{
    return memory_alloc(1, sizeof(struct screen));
}

void screen_forget_views(struct screen *screen)
{
    for (size_t i = 0; i < SCREEN_MAX_TABS; i++) {
        board_detach(&screen->boards[i]);
    }
    screen->shown = NULL;
    screen->spots.count = 0;
}

void screen_free(struct screen *screen)
{
    if (screen == NULL) {
        return;
    }
    screen_forget_views(screen);
    for (size_t i = 0; i < SCREEN_MAX_TABS; i++) {
        free(screen->boards[i].name);
    }
    free(screen);
}

static struct board *board_named(struct screen *screen, const char *name)
{
    for (size_t i = 0; i < SCREEN_MAX_TABS && screen->boards[i].name != NULL; i++) {
        if (text_equals(screen->boards[i].name, name)) {
            return &screen->boards[i];
        }
    }
    struct board *board = &screen->boards[screen->boards_made++ % SCREEN_MAX_TABS];
    board_detach(board);
    free(board->name);
    *board = (struct board){.name = memory_copy_text(name), .chosen = SIZE_MAX, .focus = SIZE_MAX};
    return board;
}

static struct board *board_of(struct screen *screen, const struct view *view)
{
    struct board *board = board_named(screen, view->name);
    if (board->view != view) {
        board_attach(board, view);
    }
    return board;
}

static void draw_too_small(struct canvas *canvas)
{
    struct rect area = canvas_bounds(canvas);
    char text[64];
    snprintf(text, sizeof text, "too small\n%dx%d, needs %dx%d", area.width, area.height,
             SCREEN_MIN_WIDTH, SCREEN_MIN_HEIGHT);
    const struct pen pen = pen_of(ROLE_WARNING);
    rect_cut_top(&area, (area.height - canvas_paragraph(NULL, area, text, ALIGN_CENTER, pen)) / 2);
    canvas_paragraph(canvas, area, text, ALIGN_CENTER, pen);
}

void screen_draw(struct screen *screen, const struct scene *scene, struct canvas *canvas)
{
    struct rect area = canvas_bounds(canvas);
    screen->shown = NULL;
    screen->spots.count = 0;
    screen->spots.track = (struct rect){0};
    if (area.width < SCREEN_MIN_WIDTH || area.height < SCREEN_MIN_HEIGHT) {
        draw_too_small(canvas);
        return;
    }
    bars_draw_title_bar(canvas, &area, scene);
    bars_draw_footer(canvas, &area, scene, &screen->spots);
    if (scene->current >= scene->view_count) {
        return;
    }
    bars_draw_tabs(canvas, &area, scene, &screen->spots);
    bars_draw_banner(canvas, &area, scene, &screen->spots);
    bars_draw_scrub_bar(canvas, &area, scene->session, &screen->spots);

    screen->shown = board_of(screen, scene->views[scene->current]);
    board_draw(screen->shown, scene->session, !scene->still, canvas, area);
}

void screen_refresh(struct screen *screen, struct session *session, struct canvas *canvas)
{
    if (screen->shown != NULL) {
        struct rect area = canvas_bounds(canvas);
        canvas_fill(canvas, rect_row(area, 0), ' ', pen_of(ROLE_TEXT));
        board_refresh(screen->shown, session, canvas);
        bars_draw_title_bar(canvas, &area, &(struct scene){.session = session});
    }
}

double screen_column_time(const struct screen *screen, struct session *session, int width)
{
    return screen->shown != NULL ? board_least_span(screen->shown, session) / width : 0;
}

static struct board_slot *focused_slot(const struct screen *screen)
{
    return screen->shown != NULL ? board_focused(screen->shown) : NULL;
}

static struct widget_outcome act_on(const struct screen *screen, const struct board_slot *slot,
                                    struct session *session, enum action action)
{
    if (slot->ops->act == NULL) {
        return (struct widget_outcome){.kind = OUTCOME_IGNORED};
    }
    char note[WIDGET_NOTE_SIZE];
    const struct widget_context context = board_context(screen->shown, slot, session, note);
    return slot->ops->act(slot->state, &context, action);
}

/* Each press undoes one thing: what the panel has open, then its filter, then the zoom. */
static struct widget_outcome cancel(struct screen *screen, struct board_slot *slot,
                                    struct session *session)
{
    const struct widget_outcome outcome = act_on(screen, slot, session, ACTION_CANCEL);
    if (outcome.kind != OUTCOME_IGNORED || (slot->filter[0] == '\0' && !screen->shown->zoomed)) {
        return outcome;
    }
    screen->shown->zoomed = screen->shown->zoomed && slot->filter[0] != '\0';
    slot->filter[0] = '\0';
    return (struct widget_outcome){.kind = OUTCOME_HANDLED};
}

/* Until the user turns to a panel, Enter belongs to the findings. NULL when it does not. */
static const struct board_slot *leading_slot(const struct screen *screen)
{
    const struct board *board = screen->shown;
    for (size_t i = 0; i < board->slot_count && board->chosen == SIZE_MAX; i++) {
        if (board->slots[i].panel->type == WIDGET_FINDINGS && board->slots[i].reachable) {
            return &board->slots[i];
        }
    }
    return NULL;
}

static struct widget_outcome pass_on(struct screen *screen, const struct board_slot *slot,
                                     struct session *session, enum action action)
{
    const struct board_slot *leader = leading_slot(screen);
    struct widget_outcome outcome = {.kind = OUTCOME_IGNORED};
    if (leader != NULL && action == ACTION_SELECT) {
        outcome = act_on(screen, leader, session, action);
    }
    if (outcome.kind == OUTCOME_IGNORED) {
        outcome = act_on(screen, slot, session, action);
        if (leader != NULL && outcome.kind != OUTCOME_IGNORED) {
            board_focus(screen->shown, slot);
        }
    }
    return outcome;
}

struct widget_outcome screen_act(struct screen *screen, struct session *session, enum action action)
{
    struct board_slot *slot = focused_slot(screen);
    if (slot == NULL) {
        return (struct widget_outcome){.kind = OUTCOME_IGNORED};
    }
    switch (action) {
    case ACTION_NEXT_PANEL:
    case ACTION_PREVIOUS_PANEL:
        board_move_focus(screen->shown, action == ACTION_PREVIOUS_PANEL);
        return (struct widget_outcome){.kind = OUTCOME_HANDLED};
    case ACTION_ZOOM_PANEL:
        board_focus(screen->shown, slot);
        screen->shown->zoomed = !screen->shown->zoomed;
        return (struct widget_outcome){.kind = OUTCOME_HANDLED};
    case ACTION_CANCEL:
        return cancel(screen, slot, session);
    default:
        return pass_on(screen, slot, session, action);
    }
}

bool screen_is_zoomed(const struct screen *screen)
{
    return screen->shown != NULL && screen->shown->zoomed;
}

static size_t hints_of(const struct screen *screen, const struct board_slot *slot,
                       struct session *session, struct widget_hint *hints)
{
    if (slot == NULL || slot->ops->hints == NULL) {
        return 0;
    }
    char note[WIDGET_NOTE_SIZE];
    const struct widget_context context = board_context(screen->shown, slot, session, note);
    return slot->ops->hints(slot->state, &context, hints);
}

size_t screen_hints(struct screen *screen, struct session *session, struct widget_hint *hints)
{
    const struct board_slot *slot = focused_slot(screen);
    struct widget_hint own[WIDGET_MAX_HINTS];
    const size_t own_count = hints_of(screen, slot, session, own);
    const size_t led = slot != NULL ? hints_of(screen, leading_slot(screen), session, hints) : 0;
    size_t count = led;
    for (size_t i = 0; i < own_count && count < WIDGET_MAX_HINTS; i++) {
        if (led == 0 || own[i].action != ACTION_SELECT) {
            hints[count++] = own[i];
        }
    }
    return count;
}

char *screen_filter(struct screen *screen)
{
    struct board *board = screen->shown;
    for (size_t step = 0; focused_slot(screen) != NULL && step < board->slot_count; step++) {
        struct board_slot *slot = &board->slots[(board->focus + step) % board->slot_count];
        if (slot->reachable && slot->ops->filters) {
            board_focus(board, slot);
            return slot->filter;
        }
    }
    return NULL;
}

/* Returns the first of them, or NULL. */
static const struct board_slot *filter_panels(struct board *board, enum widget_type type,
                                              const char *filter)
{
    const struct board_slot *first = NULL;
    for (size_t i = board->slot_count; i-- > 0;) {
        if (board->slots[i].panel->type == type) {
            text_copy(board->slots[i].filter, WIDGET_FILTER_SIZE, filter);
            first = &board->slots[i];
        }
    }
    return first;
}

bool screen_open_panels(struct screen *screen, const struct view *view, enum widget_type type,
                        const char *filter, struct screen_focus *before)
{
    struct board *board = board_of(screen, view);
    const struct board_slot *first = filter_panels(board, type, filter);
    *before = (struct screen_focus){board->chosen, board->zoomed};
    if (first != NULL) {
        board_focus(board, first);
        board->zoomed |= type == WIDGET_STACKS;
    }
    return first != NULL;
}

void screen_close_panels(struct screen *screen, enum widget_type type, struct screen_focus before)
{
    if (screen->shown != NULL && filter_panels(screen->shown, type, "") != NULL) {
        screen->shown->chosen = before.chosen;
        screen->shown->zoomed = before.zoomed;
    }
}

struct hit screen_hit(const struct screen *screen, int x, int y)
{
    if (screen->shown != NULL && board_slot_at(screen->shown, x, y) != NULL) {
        return (struct hit){.kind = HIT_PANEL};
    }
    return spots_find(&screen->spots, x, y);
}

static const struct board_slot *focus_at(struct screen *screen, int x, int y)
{
    const struct board_slot *slot =
        screen->shown != NULL ? board_slot_at(screen->shown, x, y) : NULL;
    if (slot != NULL) {
        board_focus(screen->shown, slot);
    }
    return slot;
}

struct widget_outcome screen_click(struct screen *screen, struct session *session, int x, int y)
{
    const struct board_slot *before = focused_slot(screen);
    const struct board_slot *slot = focus_at(screen, x, y);
    if (slot == NULL || slot->ops->click == NULL || !rect_contains(slot->inside, x, y)) {
        return (struct widget_outcome){.kind = slot != NULL ? OUTCOME_HANDLED : OUTCOME_IGNORED};
    }
    char note[WIDGET_NOTE_SIZE];
    const struct widget_context context = board_context(screen->shown, slot, session, note);
    const struct widget_outcome outcome =
        slot->ops->click(slot->state, &context, slot->inside, x, y);
    /* A click that was meant to focus a chart must not also stop the clock. */
    const bool focuses_only = outcome.kind == OUTCOME_SEEK && slot != before;
    return focuses_only ? (struct widget_outcome){.kind = OUTCOME_HANDLED} : outcome;
}

struct widget_outcome screen_scroll(struct screen *screen, struct session *session, int x, int y,
                                    enum action action)
{
    const struct board_slot *slot = focus_at(screen, x, y);
    return slot != NULL ? act_on(screen, slot, session, action)
                        : (struct widget_outcome){.kind = OUTCOME_IGNORED};
}
