/* The sources that tell why threads waited, from the JVM's memory. They follow hotspot_source. */
#pragma once

#include "source/source.h"

/* Exact pauses, phases, cycles and safepoints, from the records that the JVM keeps for crashes. */
extern const struct source_ops rings_source;
/* When each thread was paced, and how often. */
extern const struct source_ops pacing_source;
/* Follows pacing_source, and tells whether the watchpoints that make its counts exact are set. */
extern const struct source_ops count_pacing_source;
