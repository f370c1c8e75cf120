/* Where a target's own clock began. Its logs and events count from there, so frames must too. */
#pragma once

#include "source/source.h"

/* How far time namespaces set its monotonic clock ahead of heaptop's. NaN when unknown. */
double monotonic_lead(const struct process *process);

/*
 * The JVM's uptime now, given the age of its process and the wall clock. The JVM starts its clock
 * some milliseconds after the process, or much later under a wrapper that ends in exec.
 */
double uptime_now(const struct scalars *counters, double process_age, double wall, bool stopped);
/* The same, as the time on the monotonic clock at which that uptime was 0. */
double uptime_origin(const struct source_context *context);
/* Whether they hold the JVM's own clock, which stands still while the machine is suspended. */
bool uptime_is_counted(const struct scalars *counters);

/* How far the JVM's clock is behind the frames', where its origin could only be guessed. */
struct clock_lag {
    double seconds;
    double latest;  /* the last time that the JVM stamped on a collection */
    double read_at; /* 0 before the first reading */
};

/* A stamp that is new was made after the reading before, whatever time it gives. */
void uptime_follow_lag(struct clock_lag *lag, const struct scalars *counters, double uptime);
