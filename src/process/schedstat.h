/* Which of a fixed set of threads have run, for one short read each. It suits a busy process. */
#pragma once

#include "process/process.h"

struct schedstat {
    int fd;
    int64_t time;  /* on a CPU, in nanoseconds */
    int64_t noted; /* the caller's: `time` as of its last closer look */
    bool has_run;
};

/* Zero-initialised, it has no threads. */
struct schedstat_set {
    struct schedstat *items;
    size_t count;
    size_t capacity;
};

/* -1 on failure. */
int schedstat_open(const struct process *process, pid_t tid);
/* -1 once the thread has ended. */
int64_t schedstat_read(int fd);

/* Takes these threads in place of the last. It has none if they would take too many descriptors. */
void schedstat_set_follow(struct schedstat_set *clocks, const struct process *process,
                          const double *tids, size_t count);
/* Sets `has_run`, which is true for each the first time. False when one has ended. */
bool schedstat_set_compare(struct schedstat_set *clocks);
void schedstat_set_close(struct schedstat_set *clocks);
