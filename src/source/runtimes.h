/* The table of live sources. */
#pragma once

#include "source/source.h"

struct source_entry {
    const struct source_ops *ops;
    bool jvm_only;
    bool announces;  /* the user is told, once, when it does not work */
    bool identifies; /* tried on opening, in order, until one shows that there is a target */
};

/* From the least to the most trusted. A source sees what those before it gave. */
extern const struct source_entry source_entries[];
extern const size_t source_count;
