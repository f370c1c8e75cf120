/* The help overlay, made from the table of actions and the keys that they have now. */
#pragma once

#include "ui/canvas/canvas.h"
#include "view/keys.h"

struct help {
    bool open;
    int scroll;
    int page; /* rows in view at the last draw */
};

void help_draw(struct help *help, const struct keymap *keymap, struct canvas *canvas);
/* The actions that move in a table scroll it; anything else closes it. */
void help_act(struct help *help, enum action action);
