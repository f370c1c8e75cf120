/* Puts a canvas on ncurses's screen, in a theme's colours. The caller refreshes it. */
#pragma once

#include "ui/canvas/canvas.h"

struct display;

/* For the current screen. */
struct display *display_new(void);
void display_free(struct display *display);

void display_set_theme(struct display *display, const struct theme *theme);
/* The next refresh clears the screen and sends every cell. */
void display_forget(struct display *display);
void display_draw(struct display *display, const struct canvas *canvas);
