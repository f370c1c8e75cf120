/*
 * ncurses looks in TERMINFO_DIRS after TERMINFO and ~/.terminfo. It is given the descriptions that
 * the binary carries by way of getenv, so that programs which heaptop starts do not inherit them.
 */
#include "carried.h"

#include "base/text.h"

char *original_getenv(const char *name) ORIGINAL(getenv);
const char *terminfo_getenv(const char *name) REPLACES(getenv);

const char *terminfo_getenv(const char *name)
{
    return text_equals(name, "TERMINFO_DIRS") ? terminal_descriptions : original_getenv(name);
}
