/* For tables whose rows each stand for a stack, such as `sites` and `waits`. */
#pragma once

#include "ui/widgets/selection.h"
#include "ui/widgets/table/outline.h"

/* Outermost first; NULL when there is none. A group has that of its first member. */
const char *row_stack_of(const struct sheet *sheet, const struct outline_line *line);
/*
 * What sets a member of a group apart from the others: "from CALLER", or else the text of another
 * column. Empty when nothing does. `member` lies among the outline's lines.
 */
void row_stack_difference(const struct sheet *sheet, const struct outline_line *member, char *text,
                          size_t size);

/* One stack, opened in place of the table. Zero-initialised, it is closed. */
struct opened_stack {
    struct text stack;
    struct selection selection;
};

void row_stack_draw(struct opened_stack *opened, struct canvas *canvas, struct rect area);
/* Scrolls or closes it. */
bool row_stack_act(struct opened_stack *opened, enum action action);
