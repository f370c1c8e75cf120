/* The memory limit that a process will meet first, and what the kernel holds against it. */
#pragma once

#include "frame/frame.h"
#include "process/process.h"

/* All of one cgroup: the process's own, or one above it. In bytes, and NaN where there is none. */
struct memory_limit {
    double limit; /* the lower of memory.max and memory.high */
    double high;
    double used;
    double cache;
    bool is_hidden; /* the group cannot be seen from here, so `used` is that of one below it */
};

/* The group with the least room left; the process's own when none has a limit. */
struct memory_limit memory_limit_read(const struct process *process);
void memory_limit_publish(const struct memory_limit *limit, struct frame *part);
