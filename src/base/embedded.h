/* A file compiled into the program by tools/embed.c. An array of them ends with a NULL name. */
#pragma once

#include <stddef.h>

struct embedded_file {
    const char *name;  /* without its folder */
    const char *bytes; /* followed by a NUL */
    size_t length;
};
