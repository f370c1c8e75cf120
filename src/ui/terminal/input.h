/* Turns the bytes that a terminal sends into keys, clicks and answers. */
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

/* What this terminal sends for a key, as terminfo has it. */
struct key_sequence {
    const char *bytes;
    uint32_t key;
};

enum { INPUT_BUFFER_SIZE = 256, INPUT_MAX_SEQUENCES = 32 };

/* Zero-initialised, it knows the sequences that xterm and its kin send. */
struct input_decoder {
    struct key_sequence sequences[INPUT_MAX_SEQUENCES];
    size_t sequence_count;
    char bytes[INPUT_BUFFER_SIZE + 1]; /* the reader appends here, up to INPUT_BUFFER_SIZE */
    size_t length;
};

/*
 * Takes the next input from the bytes held, dropping mouse reports that mean nothing here. False
 * when the rest is only the start of one. `settled` says that no more is coming: a lone Esc is a
 * key.
 */
bool input_decode(struct input_decoder *decoder, bool settled, struct input *input);
