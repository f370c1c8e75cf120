/* The counters that mean the same under every collector: classes, JIT, threads, identity. */
#pragma once

#include "frame/frame.h"

void runtime_interpret(const struct scalars *counters, struct frame *part);
/* `live`: the collector keeps these counters fresh between collections. */
void metaspace_interpret(const struct scalars *counters, bool live, struct frame *part);
