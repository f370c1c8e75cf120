/* Turns the raw counters of a program that is no JVM into the common vocabulary. */
#pragma once

#include "source/source.h"

/* A counter that has a metric's name becomes that metric. libheaptop's own become tables. */
extern const struct source_ops published_source;

/* The same for a file, where there is no earlier sample and no clock. */
void published_interpret_once(struct frame *frame);
/* Whether these are a HotSpot JVM's counters, and so no program's own. */
bool published_by_a_jvm(const struct scalars *counters);
