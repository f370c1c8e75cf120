/* The selection and scroll position of a list. Zeroed, it is at the top with nothing selected. */
#pragma once

#include "ui/widgets/widget.h"

struct selection {
    bool active;
    size_t index;
    size_t top;
    size_t page; /* lines that fit, as of the last selection_fit */
};

/* Takes the actions that move or drop the selection, in a list of `count`. False for any other. */
bool selection_act(struct selection *selection, enum action action, size_t count);
/* The selected item is now at `index`. At the top the list stays there; else it moves along. */
void selection_follow(struct selection *selection, size_t index);
/* Keeps the selection within the list, and in sight. */
void selection_fit(struct selection *selection, size_t count, int page);
/* Selects the line at `y` of `body`. False when there is none. */
bool selection_click(struct selection *selection, struct rect body, int y, size_t count);

/* Marks the selected line of `body`, once its text is drawn. */
void selection_draw(const struct selection *selection, struct canvas *canvas, struct rect body);
/* A thumb in `track`, one column wide, when the list is longer than a page. */
void selection_draw_scroll_bar(const struct selection *selection, struct canvas *canvas,
                               struct rect track, size_t count);

static inline struct widget_outcome outcome_if(bool handled)
{
    return (struct widget_outcome){.kind = handled ? OUTCOME_HANDLED : OUTCOME_IGNORED};
}
