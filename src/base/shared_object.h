/* Libraries that few commands need are loaded late, so that they slow no other command's start. */
#pragma once

#include "base/error.h"

struct shared_function {
    const char *name;
    void *pointer; /* where its address goes */
};

/* `functions` ends with a NULL name. `package` is Debian's, for the remedy. */
bool shared_object_load(const char *file, const char *package,
                        const struct shared_function *functions, struct error *err);
