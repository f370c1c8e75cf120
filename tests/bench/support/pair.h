/*
 * Two JVMs that share one core, so that the machine's noise hits both alike. They take turns to be
 * watched, so that their own difference cancels out.
 */
#pragma once

#include "support/child.h"

struct pair {
    struct child *jvms[2];
    int round;
};

/* Of the Throughput workload, and warmed up. */
struct pair pair_start(const char *operation);
/* The first JVM's CPU time for each operation, over the second's. */
double pair_cost_ratio(struct pair *pair, int milliseconds);
void pair_stop(struct pair *pair);
