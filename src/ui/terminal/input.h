/* What comes from a terminal: keys, clicks and answers. */
#pragma once

#include "view/keys.h"

enum input_kind {
    INPUT_NONE,
    INPUT_KEY,
    INPUT_CLICK, /* the left button went down */
    INPUT_DRAG,  /* the mouse moved with it down */
    INPUT_WHEEL_UP,
    INPUT_WHEEL_DOWN,
    INPUT_BACKGROUND, /* the terminal told its background colour */
    INPUT_STATUS,     /* it answered that it has taken in all that was sent before */
    INPUT_PASTE_BEGIN,
    INPUT_PASTE_END,
    INPUT_UNKNOWN, /* a sequence or a byte that means nothing here */
    INPUT_REDRAW,  /* the size changed, or the screen was lent out */
    INPUT_END,     /* the terminal is gone, or a signal asks to quit */
};

enum input_origin {
    INPUT_TYPED,
    INPUT_DOUBTFUL, /* it came alone, but so soon after a paste that it may be a piece of it */
    INPUT_PASTED,
};

struct input {
    enum input_kind kind;
    enum input_origin origin; /* paste.h sets it */
    uint32_t key;
    int x, y;   /* of the mouse, from 0 */
    bool light; /* of the background */
};

enum { MOST_INPUTS_AT_ONCE = 256 };
