/* Works out how a process that is not our child came to its end. */
#pragma once

#include "source/source.h"

struct exit_watch {
    int pidfd;        /* -1 where the kernel has none */
    int oom_counter;  /* its cgroup's file that counts OOM kills, or -1 */
    double oom_kills; /* as last read */
    const struct process *process;
    bool first_thread_ended; /* before the others */
};

/* `process` must outlive the watch. */
void exit_watch_open(struct exit_watch *watch, const struct process *process);
/* Call it now and then, so that another process's OOM kill is not blamed. */
void exit_watch_refresh(struct exit_watch *watch, const struct process_stat *stat);
void exit_watch_close(struct exit_watch *watch);

/* The exit event. `departure` is what its files suggest. */
struct event exit_watch_describe(struct exit_watch *watch, const struct process *process,
                                 enum departure departure, double uptime);
