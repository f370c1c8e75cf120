/* A kind of program, such as a JVM: all that the sampler needs to know of it. */
#pragma once

#include "frame/scalars.h"
#include "process/activity.h"
#include "process/mapped_files.h"
#include "source/address_ranges.h"

struct source_context;
struct source_options;

enum { PROCESS_NAME_SIZE = 128 };

enum thread_role { THREAD_APP, THREAD_GC, THREAD_JIT, THREAD_VM, THREAD_ROLE_LIMIT };

/* Tells where a runtime keeps its heap, code and stacks. One thread, any one, may use it. */
struct area_finder {
    /* Fills the empty `ranges`. True when they hold the stacks that the runtime accounts for. */
    bool (*find)(struct area_finder *finder, struct address_ranges *ranges);
};

/* One process's. A runtime that has more to share puts this first in a struct of its own. */
struct runtime {
    const struct runtime_ops *ops;
    struct mapped_files files;           /* as they were on opening */
    _Atomic(struct area_finder *) areas; /* NULL until a source has found them */
};

struct runtime_ops {
    const struct source_entry *sources; /* in the order in which they run */
    size_t source_count;
    bool is_managed; /* it has a heap and a collector, and takes a moment to set them up */

    bool (*owns)(const struct mapped_files *files);
    enum readiness (*readiness)(const struct process *process, const struct process_stat *stat,
                                const struct mapped_files *files);
    void (*name)(const struct process *process, const struct process_stat *stat,
                 char name[PROCESS_NAME_SIZE]);
    /* By the kernel's name for the thread. NULL: all are the application's. */
    enum thread_role (*thread_role)(const char *name);
    /* NULL: it is sampled in full, however idle. */
    clockwork_test *is_clockwork;
    /* A bit for each enum total_kind that this collector has, even while it is still 0. */
    uint32_t (*totals_of)(const char *collector);

    /* The caller sets `ops` and `files`. */
    struct runtime *(*open)(const struct source_options *options);
    void (*close)(struct runtime *runtime);
    /* Where its uptime is 0 on the monotonic clock, given the counters in `upstream`. */
    double (*clock_origin)(const struct source_context *context);
    /* The seconds to add to its own times, given each new set of counters. NULL: none. */
    double (*clock_lag)(struct runtime *runtime, const struct scalars *counters, double uptime);
};

extern const struct runtime_ops jvm_runtime;
extern const struct runtime_ops program_runtime; /* any other program */
