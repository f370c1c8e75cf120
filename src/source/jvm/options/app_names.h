/* The few values on a JVM's command line that say which application it runs. */
#pragma once

#include <stddef.h>

enum { APP_NAME_SIZE = 64 };

/* Each is safe to print, and empty when it is not given or might be a secret. */
struct app_names {
    char app[APP_NAME_SIZE];
    char base[APP_NAME_SIZE]; /* the last part of a server's base folder */
    char server[APP_NAME_SIZE];
};

/* From a command line, its words ended by NULs. */
struct app_names app_names_find(const char *words, size_t length);
