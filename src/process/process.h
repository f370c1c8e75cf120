/* One process, held by its /proc directory, so that a reused pid is never mistaken for it. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/file.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct process {
    pid_t pid;
    pid_t inner_pid; /* in its own pid namespace */
    uid_t uid;       /* effective */
    gid_t gid;
    int directory;     /* /proc/PID; see process_stat_read for when its first thread has ended */
    double start_time; /* on clock_boot() */
};

/* What /proc/PID/stat and /proc/PID/task/TID/stat say. */
struct process_stat {
    pid_t id; /* of the process or the thread */
    char name[64];
    char state; /* R, S, D, T, t, Z or X */
    pid_t parent;
    bool is_dying; /* it is exiting, or has been told to */
    bool first_thread_ended;
    uint64_t minor_faults;
    uint64_t major_faults;
    double user_time;
    double system_time;
    uint64_t threads;
    double start_time;
    uint64_t virtual_bytes;
    uint64_t resident_bytes;
    uint64_t stack_start; /* moves at an exec; 0 when the kernel hides it */
    int exit_status;      /* of a zombie, as wait gives it; 0 when the kernel hides it */
};

bool process_open(struct process *process, pid_t pid, struct error *err);
void process_close(struct process *process);

/* A file under /proc/PID, up to 64 MiB. False, with errno, when it cannot be read. */
bool process_read(const struct process *process, const char *name, struct buffer *out);
bool process_stat_parse(const char *text, struct process_stat *stat);
/*
 * A first thread that ends before the others leaves /proc/PID without memory, files or a root. This
 * call notices that, and points `directory` at /proc/TID of a thread that lives, which has them
 * all.
 */
bool process_stat_read(const struct process *process, struct process_stat *stat);
/* For reading it often, as opening costs as much as reading. -1 when it cannot be opened. */
int process_stat_open(const struct process *process);
/* As process_stat_read, through that descriptor where it will do. */
bool process_stat_read_from(const struct process *process, int fd, struct process_stat *stat);
/* Renews all but the times and faults, at a cost that does not grow with the number of threads. */
bool process_stat_renew(const struct process *process, struct process_stat *stat);
/* Of one thread. False when it has ended. */
bool process_thread_stat(const struct process *process, pid_t tid, struct process_stat *stat);
/* Gone, or a zombie that nobody has reaped. */
bool process_has_exited(const struct process *process);
/* Also true a moment earlier, from when the kernel takes its memory away. */
bool process_is_ending(const struct process *process);

/* What follows "KEY:" and its blanks in a file like /proc/PID/status, or NULL. */
const char *process_status_field(const char *status, const char *key);
/* Of a field that counts in kB. NaN when there is none. */
double process_status_bytes(const char *status, const char *key);
/* Of "Uid" or "Gid". UINT32_MAX when there is none. */
uint32_t process_status_effective_id(const char *status, const char *key);
/* The last number of an NSpid field: the id in the innermost namespace. 0 when there is none. */
pid_t process_status_inner_id(const char *status);

/* The name of its user on this host, or the number. */
void process_user_name(const struct process *process, char *name, size_t size);

/* The id that names an entry of /proc or of a task folder. False for any other name. */
bool proc_entry_id(const char *name, pid_t *id);
/* As file_list_next, for the entries that are ids. */
bool proc_next_id(DIR **listing, pid_t *id);

/* Returns false to stop the walk. */
typedef bool thread_visitor(pid_t tid, const struct process_stat *stat, void *context);
bool process_walk_threads(const struct process *process, thread_visitor *visit, void *context);
/* The oldest thread of process `pid` that is not ending; 0 when there is none. */
pid_t process_live_thread(pid_t pid);
/* The id on the host of the thread that the process knows as `inner`; 0 when there is none. */
pid_t process_host_tid(const struct process *process, pid_t inner);

/* Whether a process is one that heaptop can watch, and has finished starting. */
enum readiness { READINESS_NONE, READINESS_STARTING, READINESS_READY };
