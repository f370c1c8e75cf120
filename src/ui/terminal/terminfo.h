/*
 * The control codes of the user's terminal, from ncurses's terminfo. ncurses keeps one description
 * for the whole process, so these take no handle.
 */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

/* False when the type is unknown. Otherwise it holds until terminfo_close. */
bool terminfo_open(const char *type);
void terminfo_close(void);

/* By the short names of terminfo(5). What the terminal lacks is false, 0 or empty. */
bool terminfo_flag(const char *name);
int terminfo_number(const char *name);
const char *terminfo_code(const char *name);

/* A code with its parameters filled in, good until the next call. */
const char *terminfo_fill(const char *code, int first, int second);
/* Leaves out the code's delays, which only hardware terminals needed. */
void terminfo_put(struct buffer *out, const char *code);
