/* Whether the terminal is sent UTF-8 or ASCII. */
#pragma once

#include "view/config.h"

/* Sets LC_CTYPE, and no other part of the locale. True: braille and blocks can be drawn. */
bool charset_choose(enum glyphs wanted, const char *terminal_type);
