#include "base/shared_object.h"

#include <dlfcn.h>
#include <string.h>

bool shared_object_load(const char *file, const char *package,
                        const struct shared_function *functions, struct error *err)
{
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    void *found = library;
    for (; found != NULL && functions->name != NULL; functions++) {
        found = dlsym(library, functions->name);
        memcpy(functions->pointer, &found, sizeof found);
    }
    if (found == NULL) {
        error_set(err, "this needs %s, which cannot be loaded", file);
        return error_advise(err, "install %s", package);
    }
    return true;
}
