/* A JVM in a pid namespace knows its threads by other ids than the host does. */
#pragma once

#include "base/key_map.h"
#include "process/process.h"

/* Zero-initialised, it knows no thread. */
struct thread_ids {
    struct key_map host_by_inner;
    struct key_map inner_by_host;
    struct key_map known; /* the latter, as of the refresh before */
    struct buffer status;
};

/* Catches up with the threads that have started and ended. Costs nothing outside a namespace. */
void thread_ids_refresh(struct thread_ids *ids, const struct process *process);
/* 0 when the process has no such thread. */
pid_t thread_ids_on_host(const struct thread_ids *ids, const struct process *process, pid_t inner);
void thread_ids_free(struct thread_ids *ids);
