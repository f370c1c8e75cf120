/* Turns HotSpot's raw counters, whichever source read them, into the common vocabulary. */
#pragma once

#include "source/jvm/sources.h"

/* The same for a copy of a counter file, which also gives the frame its clocks. */
void interpreter_interpret_once(struct frame *frame);
