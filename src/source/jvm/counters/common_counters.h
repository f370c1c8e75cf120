/* The counters that mean the same under every collector: classes, JIT, threads, identity. */
#pragma once

#include "frame/frame.h"

void common_counters_interpret(const struct scalars *counters, struct frame *part);
void metaspace_interpret(const struct scalars *counters, struct frame *part);
