/* What the kernel says of memory around a process. */
#pragma once

#include "base/buffer.h"
#include "frame/frame.h"
#include "process/process.h"

/* Open files, each -1 where there is none. */
struct pressure_files {
    int cgroup_pressure;
    int host_memory;
    int host_pressure;
    int most_mappings;
    struct buffer text;
};

void pressure_publish(struct pressure_files *files, const struct process *process,
                      struct frame *part);
void pressure_close(struct pressure_files *files);
