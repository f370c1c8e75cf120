/* Libraries that few commands need are loaded late, so that they slow no other command's start. */
#pragma once

#include "base/error.h"

struct library_function {
    const char *name;
    void *pointer; /* where its address goes */
};

/* `functions` ends with a NULL name. `package` is Debian's, for the remedy. */
bool library_load(const char *file, const char *package, const struct library_function *functions,
                  struct error *err);
