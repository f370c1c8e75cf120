/* What the kernel says of the process at the start of each frame. */
#pragma once

#include "frame/frame.h"
#include "process/activity.h"

struct vitals {
    const struct process *process;
    struct process_stat stat;
    bool is_old; /* `stat` could not be read this time */
    struct thread_activity activity;
    bool is_lean;
    int stat_fd;
    double cpu_time; /* as `activity` last read it */
    double whole_due;
    double activity_due;
    bool is_late; /* `activity` and the CPU time are those of an earlier frame */
};

/* `is_lean`: one of many, or soon over, so it keeps no descriptors and follows no threads. */
void vitals_open(struct vitals *vitals, const struct process *process, clockwork_test *is_clockwork,
                 bool is_lean);
void vitals_close(struct vitals *vitals);
/* Once a frame. Unless `is_wanted`, it takes turns off when the threads are very many. */
void vitals_read_activity(struct vitals *vitals, bool is_wanted);
/* After that, for a frame that is sampled in full. */
void vitals_read_stat(struct vitals *vitals);
/* Marks the totals that may lack what a thread has just woken up to do, or takes the mark off. */
void vitals_mark_totals(const struct vitals *vitals, bool is_late, struct frame *frame);
