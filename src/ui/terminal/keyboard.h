/* Keys, clicks and the terminal's answers, as ncurses reads them, told apart from pasted text. */
#pragma once

#include "ui/terminal/paste.h"

struct keyboard;

/* For the current screen. */
struct keyboard *keyboard_new(bool with_mouse);
void keyboard_free(struct keyboard *keyboard);

/* Call it when there is nothing to take. The rest of a sequence is waited for, but briefly. */
void keyboard_read(struct keyboard *keyboard);
/* The next input, with its origin. False when there is none yet. */
bool keyboard_take(struct keyboard *keyboard, struct input *input);
/* Seconds until there may be more, though the terminal sends nothing; INFINITY for never. */
double keyboard_timeout(const struct keyboard *keyboard);
/* Drops all that has been typed and not yet taken, but keeps the terminal's answers. */
void keyboard_skip(struct keyboard *keyboard);
/* Drops the answers too. */
void keyboard_discard(struct keyboard *keyboard);
