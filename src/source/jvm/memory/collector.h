/* Which collector a JVM runs. */
#pragma once

#include "source/jvm/memory/heap.h"
#include "source/jvm/memory/phase_reader.h"

struct collector {
    const char *name; /* as gc.collector gives it */
    const char *flag;
    bool (*is_generational)(const struct vm *vm);
    const struct heap_reader *heap;   /* NULL when only the counters tell of its heap */
    const struct phase_reader *phase; /* NULL when it does all its work in pauses */
};

/* NULL for one that is not known. */
const struct collector *collector_of(const struct vm *vm);
