/* Files that are found where GC logs are, and what reads them. */
#pragma once

#include "base/error.h"
#include "base/string_view.h"

struct other_kind {
    const char *name;
    const char *remedy;
    bool may_hold_a_log; /* as a program's output may */
};

/* By a file's first bytes. NULL for none that is known. */
const struct other_kind *other_kind_of(struct string_view head);
/* Returns false. `kind` may be NULL. */
bool other_kind_refuse(const struct other_kind *kind, const char *file, struct error *err);
