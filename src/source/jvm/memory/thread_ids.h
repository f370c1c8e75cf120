/* A JVM in a pid namespace knows its threads by other ids than the host does. */
#pragma once

#include "process/process.h"

struct id_pair;

/* Zero-initialised, it knows no thread. */
struct thread_ids {
    struct id_pair *pairs;
    size_t count;
    size_t capacity;
    struct buffer status;
};

/* Catches up with the threads that have started and ended. Costs nothing outside a namespace. */
void thread_ids_refresh(struct thread_ids *ids, const struct process *process);
/* 0 when the process has no such thread. */
pid_t thread_ids_on_host(const struct thread_ids *ids, const struct process *process, pid_t inner);
void thread_ids_free(struct thread_ids *ids);
