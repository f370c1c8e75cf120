/* Why a value is missing, in a single row. */
#pragma once

#include "ui/canvas/canvas.h"

/* "what: cause; remedy". A row that is too short for that keeps the remedy, not the cause. */
void reason_draw(struct canvas *canvas, struct rect row, const char *what, const char *why,
                 enum align align);
