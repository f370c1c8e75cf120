/* A full walk of the heap, and perhaps a trace, on a thread of its own and at low priority. */
#pragma once

#include "frame/frame.h"
#include "source/jvm/vm/vm.h"

struct heap_job_options {
    bool gives_classes;
    bool gives_holders;
    bool is_awaited;  /* somebody asked for this very one, and gives it a moment to be better */
    double heap_live; /* the JVM's own figure; NaN when unknown */
};

struct heap_job *heap_job_start(const struct vm *vm, const struct process *process,
                                struct heap_job_options options, struct error *err);
/* False when it has finished. Else it puts its progress into `part`. */
bool heap_job_is_running(const struct heap_job *job, struct frame *part);
/* Cancels it if need be, and frees it. Unless `part` is NULL, its tables go there, or else `err` is
 * set. */
bool heap_job_finish(struct heap_job *job, struct frame *part, struct error *err);
