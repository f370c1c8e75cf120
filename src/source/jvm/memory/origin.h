/* Where a JVM's own clock began, as its memory has it. */
#pragma once

#include "source/jvm/vm/libjvm_file.h"

/* On heaptop's monotonic clock; NaN when it cannot be read. `cache` may be NULL. */
double origin_read(const struct process *process, struct library_cache *cache);
