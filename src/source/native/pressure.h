/* What the kernel says of memory around a process. */
#pragma once

#include "base/buffer.h"
#include "frame/frame.h"

/* Open files, each -1 where there is none. Those of the cgroup may be of either version. */
struct pressure_files {
    int status;
    int cgroup_usage;
    int cgroup_statistics;
    int cgroup_pressure;
    int host_memory;
    int host_pressure;
    int most_mappings;
    struct buffer text;
};

void pressure_publish(struct pressure_files *files, struct frame *part);
void pressure_close(struct pressure_files *files);
