/* The files that a JVM's rotation has moved aside: PATH.0, PATH.1 and so on, in a circle. */
#pragma once

#include "process/process.h"
#include "source/jvm/gclog/log_outputs.h"

struct archives {
    const struct process *process;
    char *path; /* of the current file, as the process sees it */
    int count;
    bool marks_current;
    int latest; /* the number that was last found, where the next search begins */
};

/* The file that the JVM writes, or -1. */
int archives_open_current(const struct archives *archives);
/*
 * The archive that was written next after the file `ours`, or -1. `lost` says that some after ours
 * may be gone, or that their order cannot be told.
 */
int archives_open_next(struct archives *archives, int ours, bool *lost);
/*
 * Goes back from the current file, which it takes over, until the files hold more than `wanted`
 * bytes or the run begins, which was at `since` on the wall clock. Returns the earliest, and in
 * `size` the bytes of them all.
 */
int archives_go_back(struct archives *archives, int current, off_t wanted, double since,
                     off_t *size);
