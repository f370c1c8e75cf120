/*
 * Which threads of a process have run. The kernel counts the CPU time of the whole and of each
 * thread in nanoseconds. So when a few restless threads account for all that the whole has gained,
 * no other has run, and none of those needs to be read.
 */
#pragma once

#include "base/key_map.h"
#include "process/process.h"

#include <time.h>

enum { MOST_RESTLESS = 64, MANY_THREADS = 256 };

struct restless_thread {
    pid_t tid;
    int fd; /* its schedstat */
    int64_t time;
    bool is_clockwork;
};

/* By the kernel's name: one that wakes by the clock, even while the program has nothing to do. */
typedef bool clockwork_test(const char *name);

struct thread_activity {
    /* While it stays the same, only `restless` threads have run. 0 before the first reading. */
    uint64_t epoch;
    uint64_t work_epoch;                            /* likewise, but only clockwork has */
    struct restless_thread restless[MOST_RESTLESS]; /* those that ran last come first */
    size_t restless_count;

    const struct process *process;
    clockwork_test *is_clockwork;
    bool has_clock;
    clockid_t clock;
    int64_t time;        /* of the whole */
    int64_t unexplained; /* below zero when a thread ran on while it was being read */
    bool is_balanced;    /* the last reading took in the restless threads */
    bool has_worked;     /* or may have, by that reading */
    double read_at;
    double next_try;
    struct key_map times; /* of all threads at the last search, by tid */
    struct key_map earlier_times;
    unsigned searches;
    double search_due;
};

/* `is_clockwork` may be NULL. */
void activity_open(struct thread_activity *activity, const struct process *process,
                   clockwork_test *is_clockwork);
void activity_close(struct thread_activity *activity);
/* Returns the process's CPU seconds; NaN when they were not read. `now` is on any steady clock. */
double activity_read(struct thread_activity *activity, uint64_t thread_count, double now);

/* Whether only restless threads have run since `*epoch`, which is brought up to date. */
bool activity_others_rested(const struct thread_activity *activity, uint64_t *epoch);
/* Whether only clockwork has. Both take a NULL `activity` as knowing nothing. */
bool activity_was_idle(const struct thread_activity *activity, uint64_t *work_epoch);
bool activity_is_restless(const struct thread_activity *activity, pid_t tid);
