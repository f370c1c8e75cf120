/* The files of a process's control group, version 1 or 2. */
#pragma once

#include "source/process.h"

/* Opens the file under its name in whichever version holds `controller`. -1 when there is none. */
int cgroup_open(const struct process *process, const char *controller, const char *v1_name,
                const char *v2_name);

/*
 * Reads the open file anew: the number after `key` at the start of a line or, with a NULL key, the
 * number that the file starts with. NaN when there is none, as for "max" or a descriptor of -1.
 */
double cgroup_number(int fd, const char *key);

/* The lowest limit of its group and those above it. NaN when there is none. */
double cgroup_memory_limit(const struct process *process);

/* The group's path in the text of /proc/PID/cgroup, which this cuts up. NULL when it has none. */
const char *cgroup_path(char *listing, const char *controller, bool *unified);
