/* The per-thread counters of a libheaptop program: their totals, and table `threads`. */
#pragma once

#include "frame/frame.h"
#include "process/process.h"
#include "source/published/layout.h"

struct slot_history;

/* Zero-initialised, it remembers nothing. */
struct published_threads {
    struct slot_history *slots;
    size_t capacity;
    double sampled_at;
};

/* Sets each total among the part's raw counters. `process` is NULL for a file. */
void published_threads_read(struct published_threads *threads,
                            const struct published_layout *layout, const struct scalars *counters,
                            const struct process *process, double uptime, struct frame *part);
void published_threads_free(struct published_threads *threads);

/* A raw counter's number as the vocabulary has it: nanoseconds become seconds. */
double published_number(double number, enum unit unit);
