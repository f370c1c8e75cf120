/* Boxes that are drawn over the screen. */
#pragma once

#include "ui/canvas/canvas.h"
#include "ui/dashboard/notices.h"

/* A box in the middle with room for so much, or as much as fits. Returns the area inside. */
struct rect overlay_box(struct canvas *canvas, int width, int height, const char *title);
/* Writes into the lower border of the box whose inside is `area`. */
void overlay_caption(struct canvas *canvas, struct rect area, const char *text);

/* A question that `y` answers. */
void overlay_question(struct canvas *canvas, const char *title, const char *text);

/* Whether one line of the screen can hold the notice. */
bool overlay_notice_fits(const struct canvas *canvas, const struct notice *notice);
/* A notice in full, just above the footer. */
void overlay_notice(struct canvas *canvas, const struct notice *notice);
