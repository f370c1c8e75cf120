/* The sources that tell where a process's memory is. */
#pragma once

#include "source/source.h"

/* Swap, faults, page cache and pressure: of the process, its cgroup and the host. */
extern const struct source_ops pressure_source;
/* Where a JVM's areas lie. Its state is a struct landmarks. */
extern const struct source_ops landmarks_source;
/* The tables `resident` and `mappings`. */
extern const struct source_ops resident_source;
extern const struct source_ops direct_buffers_source;

/* Native Memory Tracking: its summary from the JVM's memory, or else by attach; and its detail. */
extern const struct source_ops nmt_source;
extern const struct source_ops nmt_attach_source;
extern const struct source_ops nmt_detail_source;
