/* The files of a process's control group and of the groups above it, version 1 or 2. */
#pragma once

#include "process/process.h"

enum { CGROUP_PATH_SIZE = 1024, CGROUP_FILE_SIZE = 8192 };

struct cgroup {
    char folder[CGROUP_PATH_SIZE];
    size_t top; /* the length of the part of `folder` that is the mount point */
    bool unified;
};

/* The process's group in whichever version holds `controller`. False when it cannot be reached. */
bool cgroup_find(const struct process *process, const char *controller, struct cgroup *group);
/* Makes it its parent. False at the highest that can be seen from here. */
bool cgroup_go_up(struct cgroup *group);
/* -1 when there is no such file. */
int cgroup_open_file(const struct cgroup *group, const char *name);
/* A file of the process's own group, under its name in that version. -1 when there is none. */
int cgroup_open(const struct process *process, const char *controller, const char *v1_name,
                const char *v2_name);

/*
 * The number after `key` at the start of a line or, with a NULL key, the number that the text
 * starts with. NaN when there is none, as for "max".
 */
double cgroup_number_in(const char *text, const char *key);
/* The same of an open file, which is read anew. NaN for a descriptor of -1. */
double cgroup_number(int fd, const char *key);

/* Returns `text`, which is empty when the file cannot be read. */
const char *cgroup_read_fd(int fd, char text[CGROUP_FILE_SIZE]);
const char *cgroup_read(const struct cgroup *group, const char *name, char text[CGROUP_FILE_SIZE]);

/* The group's path in the text of /proc/PID/cgroup, which this cuts up. NULL when it has none. */
const char *cgroup_path(char *listing, const char *controller, bool *unified);
