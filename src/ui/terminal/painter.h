/*
 * Turns a canvas into the bytes that bring the terminal up to date. ncurses's own refresh weighs
 * every way to move the cursor and compares a second copy of the screen, which took a sixth of the
 * dashboard's CPU.
 */
#pragma once

#include "base/buffer.h"
#include "ui/canvas/canvas.h"

struct painter;

/* For the terminal that terminfo_open has described. */
struct painter *painter_new(void);
void painter_free(struct painter *painter);

bool painter_has_colours(const struct painter *painter);
void painter_set_theme(struct painter *painter, const struct theme *theme);
/* The next painting clears the screen and sends every cell. */
void painter_forget(struct painter *painter);
/* Appends what differs from the last painting. */
void painter_paint(struct painter *painter, const struct canvas *canvas, struct buffer *out);
