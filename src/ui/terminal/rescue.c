#include "ui/terminal/rescue.h"

#include "base/memory.h"
#include "base/stop.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS, SIGQUIT};

/* A signal handler has no argument to find this by. */
static struct {
    volatile sig_atomic_t armed;
    bool installed;
    int fd;
    char reset[256];
    struct termios modes;
    struct sigaction previous[COUNT_OF(crashes)];
    char stack[64 * 1024]; /* the crash may be a stack overflow */
} rescue;

void rescue_now(void)
{
    if (rescue.armed) {
        rescue.armed = false;
        stop_write_last(rescue.fd, rescue.reset);
        tcsetattr(rescue.fd, TCSANOW, &rescue.modes);
    }
}

static void on_crash(int number, siginfo_t *info, void *context)
{
    (void)context;
    rescue_now();
    for (size_t i = 0; i < COUNT_OF(crashes); i++) {
        sigaction(crashes[i], &rescue.previous[i], NULL);
    }
    /* A real fault happens again on return, with its address intact for the core dump. */
    if (info->si_code <= 0 || (number != SIGSEGV && number != SIGBUS)) {
        raise(number);
    }
}

static void install(void)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_DISABLE) != 0) {
        sigaltstack(&(stack_t){.ss_sp = rescue.stack, .ss_size = sizeof rescue.stack}, NULL);
    }
    const struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(crashes); i++) {
        sigaction(crashes[i], NULL, &rescue.previous[i]);
        if (rescue.previous[i].sa_handler != SIG_IGN) {
            sigaction(crashes[i], &action, NULL);
        }
    }
    atexit(rescue_now);
    memory_on_exhaustion(rescue_now);
    rescue.installed = true;
}

void rescue_arm(int fd, const char *reset, const struct termios *modes)
{
    if (!rescue.installed) {
        install();
    }
    rescue.fd = fd;
    rescue.modes = *modes;
    snprintf(rescue.reset, sizeof rescue.reset, "%s", reset);
    rescue.armed = true;
}

void rescue_disarm(void)
{
    rescue.armed = false;
}
