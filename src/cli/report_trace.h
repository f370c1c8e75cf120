/* Lets a report on a running JVM name the holder of a leak, or of a full heap. */
#pragma once

#include "analysis/run.h"
#include "cli/target.h"

/* Traces the heap into the run's analysis, if a finding calls for that and the JVM still runs. */
void report_trace_holders(const struct target *target, const struct arguments *arguments,
                          struct run *run);
