/* Where a target's own clock began. Its logs and events count from there, so frames must too. */
#pragma once

#include "frame/scalars.h"

/*
 * The JVM's uptime now, given the age of its process and the wall clock. The JVM starts its clock
 * some milliseconds after the process, or much later under a wrapper that ends in exec.
 */
double uptime_now(const struct scalars *counters, double process_age, double wall, bool stopped);
