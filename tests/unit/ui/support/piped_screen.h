/* An ncurses screen whose terminal is a pair of pipes. */
#pragma once

#include "base/buffer.h"

struct piped_screen *piped_screen_open(const char *type, int width, int height);
void piped_screen_close(struct piped_screen *screen);
/* Up to 64 KiB may wait to be read. */
void piped_screen_type(struct piped_screen *screen, const void *bytes, size_t length);
/* Refreshes it, and replaces `sent` with all that it has written since the last time. */
void piped_screen_refresh(struct piped_screen *screen, struct buffer *sent);
