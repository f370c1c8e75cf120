/* The panels of one view: their states, the focus, the zoom, and where each was last drawn. */
#pragma once

#include "ui/screen/layout.h"

struct board_slot {
    const struct panel *panel;
    const struct widget_ops *ops;
    void *state;
    char filter[WIDGET_FILTER_SIZE];
    struct rect area;   /* with its border */
    struct rect inside; /* what the widget draws on */
    int most_rows;      /* that it has had a use for */
    bool reachable;     /* it can take the focus */
};

struct board {
    char *name;
    const struct view *view;  /* NULL until it is drawn, and again once the view is gone */
    struct board_slot *slots; /* the view's leaves, in order */
    size_t slot_count;
    size_t chosen; /* the slot that the user gave the focus; SIZE_MAX for none */
    size_t focus;  /* that one if it is reachable, else the first that takes keys */
    bool zoomed;
    struct pick pick;
};

void board_attach(struct board *board, const struct view *view);
/* Frees the panels' states, and reads nothing of the view. */
void board_detach(struct board *board);

void board_draw(struct board *board, struct session *session, bool shows_focus,
                struct canvas *canvas, struct rect area);
/* Renews what is live on the canvas that board_draw has left. The layout and the borders stay. */
void board_refresh(struct board *board, struct session *session, struct canvas *canvas);
/* The seconds across the shortest time axis that is shown. */
double board_least_span(const struct board *board, struct session *session);

/* NULL when no panel is shown. */
struct board_slot *board_focused(const struct board *board);
void board_focus(struct board *board, const struct board_slot *slot);
/* To the next reachable panel, or with `backwards` the previous. */
void board_move_focus(struct board *board, bool backwards);
/* NULL when no panel is there. */
struct board_slot *board_slot_at(const struct board *board, int x, int y);

/* `note` has WIDGET_NOTE_SIZE bytes. */
struct widget_context board_context(const struct board *board, const struct board_slot *slot,
                                    struct session *session, char *note);
