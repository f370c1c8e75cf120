#include "base/thread.h"

#include "base/clock.h"

#include <errno.h>
#include <signal.h>

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument, struct error *err)
{
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    /* Blocked, these would skip the handler that restores the terminal. */
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    const int failure = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = failure;
    return failure == 0 || error_set_errno(err, "cannot start a thread");
}

bool thread_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline)
{
    const struct timespec until = clock_timespec(deadline);
    return pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &until) == 0;
}
