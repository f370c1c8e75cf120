/* Reads what the terminal sends, without ever waiting for the rest of a sequence. */
#pragma once

#include "ui/terminal/paste.h"

struct keyboard {
    int fd;
    struct input_decoder decoder;
    struct paste_filter filter;
    double last_read;
};

/* Standard input or, when that is a stream, the controlling terminal. */
void keyboard_open(struct keyboard *keyboard);
/* Adds a key's sequence from terminfo. `bytes` must last; one that is no sequence is left out. */
void keyboard_learn(struct keyboard *keyboard, const char *bytes, uint32_t key);
/* Call it when `fd` is readable and there is nothing to take. False when the terminal is gone. */
bool keyboard_read(struct keyboard *keyboard);
/* The next input, with its origin. False when there is none yet. */
bool keyboard_take(struct keyboard *keyboard, struct input *input);
/* Seconds until there may be one to take with no further read; INFINITY for never. */
double keyboard_timeout(const struct keyboard *keyboard);
/* Drops all that has been typed and not yet taken, but keeps the terminal's answers. */
void keyboard_skip(struct keyboard *keyboard);
/* Drops the answers too. */
void keyboard_discard(struct keyboard *keyboard);
