/* Turns HotSpot's raw counters, whichever source read them, into the common vocabulary. */
#pragma once

#include "source/file_source.h"
#include "source/source.h"

extern const struct source_ops interpreter_source;

/* A copy of a counter file, as a target of one frame. */
extern const struct file_source_ops counter_snapshot_source;

/* Whether these are a HotSpot JVM's counters. */
bool interpreter_applies(const struct scalars *counters);
