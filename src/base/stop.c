#include "base/stop.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { TICK_MILLISECONDS = 200, PATIENCE_TICKS = 5 };

static atomic_bool noted;
static volatile sig_atomic_t guarded_fd = -1;
static volatile sig_atomic_t guarded_ticks;

void stop_note(void)
{
    noted = true;
}

bool stop_is_noted(void)
{
    return noted;
}

bool stop_is_asked(int fd)
{
    struct pollfd watched = {.fd = fd, .events = POLLIN};
    return fd >= 0 && poll(&watched, 1, 0) > 0;
}

static bool is_stopping(void)
{
    sigset_t pending;
    sigpending(&pending);
    return noted || sigismember(&pending, SIGINT) == 1 || sigismember(&pending, SIGTERM) == 1 ||
           sigismember(&pending, SIGHUP) == 1;
}

static void on_tick(int number)
{
    (void)number;
    const int saved = errno;
    if (guarded_fd >= 0 && is_stopping() && ++guarded_ticks == PATIENCE_TICKS) {
        const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
        dup3(nowhere, guarded_fd, O_CLOEXEC);
        close(nowhere);
    }
    errno = saved;
}

/* O_NONBLOCK would be shared with the shell and other writers, so a timer interrupts the write. */
static void set_ticking(bool on)
{
    static bool installed;
    if (!installed) {
        sigset_t tick;
        sigemptyset(&tick);
        sigaddset(&tick, SIGALRM);
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick}, NULL);
        pthread_sigmask(SIG_UNBLOCK, &tick, NULL);
        installed = true;
    }
    const struct timeval period = {.tv_usec = on ? TICK_MILLISECONDS * 1000 : 0};
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

void stop_guard(int fd)
{
    guarded_fd = fd;
    guarded_ticks = 0;
    set_ticking(true);
}

bool stop_unguard(void)
{
    set_ticking(false);
    guarded_fd = -1;
    return guarded_ticks < PATIENCE_TICKS;
}

static bool write_ticking(int fd, const char *bytes, size_t length)
{
    for (int idle_ticks = 0; length > 0;) {
        const ssize_t count = write(fd, bytes, length);
        if (count > 0) {
            bytes += count;
            length -= (size_t)count;
            idle_ticks = 0;
            continue;
        }
        if (errno == EAGAIN) { /* another program has made it non-blocking */
            if (poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1) > 0) {
                continue;
            }
        } else if (errno != EINTR) {
            return false;
        }
        if (is_stopping() && ++idle_ticks == PATIENCE_TICKS) {
            errno = ECANCELED;
            return false;
        }
    }
    return true;
}

bool stop_write(int fd, const void *bytes, size_t length)
{
    if (length == 0) {
        return true;
    }
    set_ticking(true);
    const bool written = write_ticking(fd, bytes, length);
    const int saved = errno;
    set_ticking(false);
    errno = saved;
    return written;
}

void stop_print(const char *format, ...)
{
    static bool is_stuck; /* or each further line would wait again */
    char text[2 * ERROR_LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    is_stuck = is_stuck || (!stop_write(STDERR_FILENO, text, strlen(text)) && errno == ECANCELED);
}

ssize_t stop_read(int fd, void *bytes, size_t size)
{
    struct pollfd input = {.fd = fd, .events = POLLIN};
    while (fd >= 0 && poll(&input, 1, TICK_MILLISECONDS) <= 0) {
        if (noted) {
            errno = ECANCELED;
            return -1;
        }
    }
    return read(fd, bytes, size);
}

void stop_write_last(int fd, const char *text)
{
    struct pollfd output = {.fd = fd, .events = POLLOUT};
    int ready = 0;
    for (int i = 0; i < PATIENCE_TICKS && ready <= 0; i++) {
        ready = poll(&output, 1, TICK_MILLISECONDS);
    }
    for (ssize_t count;
         ready > 0 && *text != '\0' && (count = write(fd, text, strlen(text))) > 0;) {
        text += count;
    }
}
