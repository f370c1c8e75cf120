/* Turns HotSpot's raw counters, whichever source read them, into the common vocabulary. */
#pragma once

#include "source/source.h"

extern const struct source_ops interpreter_source;

/* The same for a copy of a counter file, which also gives the frame its clocks. */
void interpreter_interpret_once(struct frame *frame);
