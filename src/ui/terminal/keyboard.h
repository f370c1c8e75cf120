/* Reads what the terminal sends, without ever waiting for the rest of a sequence. */
#pragma once

#include "ui/terminal/input.h"

struct keyboard {
    int fd;
    struct input_decoder decoder;
    double last_read;
};

/* Standard input or, when that is a stream, the controlling terminal. */
void keyboard_open(struct keyboard *keyboard);
/* Adds a key's sequence from terminfo. `bytes` must last; one that is no sequence is left out. */
void keyboard_learn(struct keyboard *keyboard, const char *bytes, uint32_t key);
/* Call it when `fd` is readable. False when the terminal is gone. */
bool keyboard_read(struct keyboard *keyboard);
/* Seconds until the bytes held count as all there is; INFINITY when none are held. */
double keyboard_timeout(const struct keyboard *keyboard);
/* Drops all that has been typed and not yet taken. */
void keyboard_discard(struct keyboard *keyboard);
