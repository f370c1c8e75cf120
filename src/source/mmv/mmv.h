/* Performance Co-Pilot's memory-mapped values, versions 1 to 3, as raw counters. */
#pragma once

#include "frame/scalars.h"
#include "source/source.h"

enum { MMV_MAX_SIZE = 16 << 20 }; /* of all of a process's files together */

bool mmv_has_magic(const uint8_t *bytes, size_t length);
/* An instance's value is named METRIC.INSTANCE. `wall` is now, or NaN for a file at rest. */
bool mmv_decode(const uint8_t *bytes, size_t length, double wall, struct scalars *counters,
                struct error *err);

/* Every file that the process maps from a folder named mmv. */
extern const struct source_ops mmv_source;
