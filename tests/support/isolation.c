#include "support/isolation.h"

#include "base/file.h"
#include "support/child.h"
#include "support/testing.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static bool isolated;

/* Returns in a child. The parent reaps orphans until the child ends, and then ends as it did. */
static void go_on_in_a_child(void)
{
    const pid_t child = fork();
    require(child >= 0);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        return;
    }
    int status = 0;
    for (pid_t ended = 0; ended != child;) {
        ended = wait(&status);
    }
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

/* A JVM clears away the counter files of pids that it cannot see, so /tmp must not be shared. */
static void replace_tmp(void)
{
    static const char *const needed[] = {SOURCE_ROOT, BUILD_ROOT};
    int folders[COUNT_OF(needed)];
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        folders[i] = open(needed[i], O_PATH | O_CLOEXEC);
    }
    require(mount("tmpfs", "/tmp", "tmpfs", 0, "mode=1777") == 0);
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        if (access(needed[i], F_OK) != 0) {
            require(run_shell(textf("mkdir -p '%s'", needed[i])).status == 0);
            require(mount(textf("/proc/self/fd/%d", folders[i]), needed[i], NULL, MS_BIND | MS_REC,
                          NULL) == 0);
        }
        file_close(&folders[i]);
    }
}

void isolation_enter(void)
{
    if (unshare(CLONE_NEWNS | CLONE_NEWPID) != 0) {
        return;
    }
    /* Twice, as pid 1 is deaf to signals, its own abort included. */
    go_on_in_a_child();
    go_on_in_a_child();
    require(mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0);
    require(mount("proc", "/proc", "proc", 0, NULL) == 0);
    replace_tmp();
    isolated = true;
}

void isolation_require(void)
{
    if (!isolated) {
        skip_without("root, for namespaces of its own");
    }
}

void isolation_reuse_pid(pid_t pid)
{
    isolation_require();
    int fd = open("/proc/sys/kernel/ns_last_pid", O_WRONLY | O_CLOEXEC);
    require(fd >= 0 && dprintf(fd, "%d", pid - 1) > 0);
    file_close(&fd);
}
