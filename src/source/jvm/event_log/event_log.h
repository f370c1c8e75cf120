/* HotSpot's event log: the rings of timed text that it keeps for its crash reports. */
#pragma once

#include "source/source.h"

/* Exact pauses, phases, cycles and safepoints. */
extern const struct source_ops event_log_source;
