#include "source/linux/exit_cause.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "process/cgroup.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long the kernel may take to tear a large process down. */
#define TEARDOWN_WAIT 1.0
#define TEARDOWN_POLL 0.005

/* PIDFD_GET_INFO, which from Linux 6.15 tells the status even after the parent has reaped it. */
struct pidfd_exit_info {
    uint64_t mask;
    uint64_t cgroup;
    uint32_t ids[11];
    int32_t status;
};
#define PIDFD_GET_EXIT_INFO _IOWR(0xFF, 11, struct pidfd_exit_info)
enum { PIDFD_WANTS_EXIT = 1 << 3 };

/* In version 2 a group may lack the controller, and is charged to the nearest above that has it. */
static int open_oom_counter(const struct process *process)
{
    struct cgroup group;
    if (!cgroup_find(process, "memory", &group)) {
        return -1;
    }
    int fd = cgroup_open_file(&group, group.unified ? "memory.events" : "memory.oom_control");
    while (fd < 0 && errno == ENOENT && group.unified && cgroup_go_up(&group)) {
        fd = cgroup_open_file(&group, "memory.events");
    }
    return fd;
}

void exit_watch_open(struct exit_watch *watch, const struct process *process)
{
    watch->process = process;
    watch->pidfd = (int)syscall(SYS_pidfd_open, process->pid, 0);
    watch->oom_counter = open_oom_counter(process);
    struct process_stat stat = {0};
    process_stat_read(process, &stat);
    exit_watch_refresh(watch, &stat);
}

void exit_watch_refresh(struct exit_watch *watch, const struct process_stat *stat)
{
    watch->oom_kills = cgroup_number(watch->oom_counter, "oom_kill");
    watch->first_thread_ended = stat->virtual_bytes > 0 && stat->first_thread_ended;
}

void exit_watch_close(struct exit_watch *watch)
{
    file_close(&watch->pidfd);
    file_close(&watch->oom_counter);
}

static bool find_status(const struct exit_watch *watch, const struct process *process, int *status)
{
    const double deadline = clock_monotonic() + TEARDOWN_WAIT;
    while (!process_has_exited(process) && clock_monotonic() < deadline) {
        clock_sleep(TEARDOWN_POLL);
    }
    /*
     * A zombie shows its status, but shows 0 to those who may not know. Before Linux 5.17 it also
     * shows the 0 of a first thread that ended early.
     */
    struct process_stat stat;
    if (process_stat_read(process, &stat) && stat.state == 'Z' &&
        (stat.exit_status != 0 || (process->uid == geteuid() && !watch->first_thread_ended))) {
        *status = stat.exit_status;
        return true;
    }
    struct pidfd_exit_info info = {.mask = PIDFD_WANTS_EXIT};
    const bool known =
        ioctl(watch->pidfd, PIDFD_GET_EXIT_INFO, &info) == 0 && (info.mask & PIDFD_WANTS_EXIT) != 0;
    *status = info.status;
    return known;
}

static void describe_status(int status, struct event *event)
{
    if (WIFEXITED(status)) {
        snprintf(event->cause, sizeof event->cause, "exit status %d", WEXITSTATUS(status));
        return;
    }
    const char *name = sigabbrev_np(WTERMSIG(status));
    if (name != NULL) {
        snprintf(event->cause, sizeof event->cause, "killed by SIG%s", name);
    } else {
        snprintf(event->cause, sizeof event->cause, "killed by signal %d", WTERMSIG(status));
    }
}

struct event exit_watch_describe(struct exit_watch *watch, const struct process *process,
                                 enum departure departure, double uptime)
{
    struct event event = event_make(EVENT_EXIT, "Exited", uptime, NAN);
    event.exact = false;
    int status = 0;
    const bool known = find_status(watch, process, &status);
    const char *detail = "";
    if (known) {
        describe_status(status, &event);
    } else if (departure == DEPARTURE_ABRUPT) {
        text_copy(event.cause, sizeof event.cause, "killed or crashed");
        detail = "it left its counter file behind";
    } else if (departure == DEPARTURE_ORDERLY) {
        detail = "it removed its counter file, so it was not killed outright";
    }
    const bool maybe_killed =
        known ? WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL : departure != DEPARTURE_ORDERLY;
    if (maybe_killed && cgroup_number(watch->oom_counter, "oom_kill") > watch->oom_kills) {
        text_copy(event.cause, sizeof event.cause, EXIT_OOM_KILL);
        detail = "its cgroup counted an OOM kill as it ended";
    }
    text_copy(event.detail, sizeof event.detail, detail);
    return event;
}
