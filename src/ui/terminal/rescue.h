/* Puts the terminal back when the program crashes, runs out of memory or exits in mid-screen. */
#pragma once

#include <termios.h>

/* From now on a crash writes `reset` to `fd`, restores `modes`, and then takes its usual course. */
void rescue_arm(int fd, const char *reset, const struct termios *modes);
void rescue_disarm(void);
/* As at a crash, if it is armed. */
void rescue_now(void);
