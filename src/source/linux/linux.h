/* What the kernel tells of any process. */
#pragma once

#include "source/source.h"

/* Name, state, RSS and CPU. */
extern const struct source_ops proc_source;
/* Each thread's name, role, state and CPU. */
extern const struct source_ops proc_threads_source;
/* Time that the cgroup withheld the CPU. */
extern const struct source_ops throttle_source;
/* Swap, faults, page cache and pressure: of the process, its cgroup and the host. */
extern const struct source_ops pressure_source;
/* The tables `resident` and `mappings`. */
extern const struct source_ops resident_source;
