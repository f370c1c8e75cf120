#include "ui/terminal/signals.h"

#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <spawn.h>
#include <sys/signalfd.h>
#include <unistd.h>

static const int taken[SIGNALS_TAKEN] = {SIGINT,  SIGTERM,  SIGHUP,  SIGTSTP,
                                         SIGCONT, SIGWINCH, SIGCHLD, SIGPIPE};

bool signals_take(struct signals *signals, struct error *err)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(taken); i++) {
        sigaddset(&set, taken[i]);
        sigaction(taken[i], NULL, &signals->actions_before[i]);
    }
    signals->fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signals->fd < 0) {
        return error_set_errno(err, "cannot listen for signals");
    }
    pthread_sigmask(SIG_BLOCK, &set, &signals->mask_before);
    /* Or ncurses would handle it, and throw away one that is pending at each refresh. */
    signal(SIGTSTP, SIG_IGN);
    return true;
}

void signals_settle(const struct signals *signals)
{
    for (size_t i = 0; i < COUNT_OF(taken); i++) {
        struct sigaction now;
        /* Setting an action that ignores a signal drops one that is pending. */
        if (sigaction(taken[i], NULL, &now) == 0 &&
            now.sa_handler != signals->actions_before[i].sa_handler) {
            sigaction(taken[i], &signals->actions_before[i], NULL);
        }
    }
}

int signals_next(const struct signals *signals)
{
    struct signalfd_siginfo info;
    return read(signals->fd, &info, sizeof info) == sizeof info ? (int)info.ssi_signo : 0;
}

void signals_suspend(void)
{
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    raise(SIGTSTP);
    pthread_sigmask(SIG_UNBLOCK, &stop, NULL);
    pthread_sigmask(SIG_BLOCK, &stop, NULL);
}

void signals_release(struct signals *signals)
{
    while (signals_next(signals) != 0) {
        /* Whatever they ask for, the program is ending already. */
    }
    file_close(&signals->fd);
    sigaddset(&signals->mask_before, SIGHUP);
    pthread_sigmask(SIG_SETMASK, &signals->mask_before, NULL);
}

bool signals_spawn(char *const *argv, int input, pid_t *pid, struct error *err)
{
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    const int failure = posix_spawnp(pid, argv[0], &actions, &attributes, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    errno = failure;
    return failure == 0 || error_set_errno(err, "cannot run %s", argv[0]);
}
