#include "process/launch.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/stop.h"
#include "process/descendants.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_CANNOT_RUN = 127, SIGNAL_STATUS_BASE = 128 };

#define QUICK_POLL_SECONDS 0.003
#define SLOW_POLL_SECONDS 0.05
#define QUICK_POLL_PERIOD 2.0
/* How long a wrapper's orphans get to become a JVM. */
#define ORPHAN_SECONDS 3.0
#define TERM_SECONDS 3.0

static const int passed_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};

struct launch {
    enum readiness (*detect)(pid_t pid);
    char *name;
    pid_t pid;
    struct process jvm;
    atomic_bool has_jvm;
    bool dies_with_heaptop;
    double started;
    double ended;                  /* when its end was first seen; NaN before */
    double first_sign;             /* when a starting JVM was first seen; NaN before */
    _Atomic int unanswered_signal; /* passed to a wrapper, which may die without passing it on */
    atomic_bool was_asked_to_stop;
    struct buffer scratch;
};

/* A signal handler can reach its data in no other way. */
static struct launch *_Atomic signal_receiver;

static bool redirect(const struct launch_options *options, int output)
{
    if (output < 0) {
        return !options->output_to_stderr || dup2(STDERR_FILENO, STDOUT_FILENO) >= 0;
    }
    const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    return setsid() >= 0 && dup2(nothing, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
           dup2(output, STDERR_FILENO) >= 0;
}

/* In the child. If it gets past the exec, errno goes to `report`. */
static _Noreturn void become_program(const struct launch_options *options, int output, pid_t parent,
                                     int report)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    if (options->dies_with_heaptop) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
    }
    if (getppid() == parent && redirect(options, output)) {
        execvp(options->command[0], options->command);
    }
    const int reason = errno;
    file_write_all(report, &reason, sizeof reason);
    _exit(STATUS_CANNOT_RUN);
}

/* -1, with errno, when the program could not be run. */
static pid_t spawn(const struct launch_options *options, int output)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0) {
        return -1;
    }
    const pid_t parent = getpid();
    pid_t pid = fork();
    if (pid == 0) {
        become_program(options, output, parent, report[1]);
    }
    int reason = errno;
    close(report[1]);
    if (TEMP_FAILURE_RETRY(read(report[0], &reason, sizeof reason)) > 0) {
        waitpid(pid, NULL, 0);
        pid = -1;
    }
    close(report[0]);
    errno = reason;
    return pid;
}

struct launch *launch_start(const struct launch_options *options, struct error *err)
{
    if (options->command[0] == NULL) {
        error_set(err, "no command follows '--'");
        return NULL;
    }
    const char *path = options->output_path;
    int output = path != NULL ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    if (path != NULL && output < 0) {
        error_set_errno(err, "cannot create %s", path);
        return NULL;
    }
    signal(SIGCHLD, SIG_DFL);         /* if it were ignored, the exit status would be thrown away */
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* a JVM that its wrapper leaves behind stays in view */
    const pid_t pid = spawn(options, output);
    file_close(&output);
    if (pid < 0) {
        error_set_errno(err, "cannot run %s", options->command[0]);
        if (path != NULL) {
            unlink(path);
        }
        return NULL;
    }
    struct launch *launch = memory_alloc(1, sizeof *launch);
    launch->name = memory_copy_text(options->command[0]);
    launch->pid = pid;
    launch->dies_with_heaptop = options->dies_with_heaptop;
    launch->started = clock_monotonic();
    launch->ended = launch->first_sign = NAN;
    return launch;
}

pid_t launch_pid(const struct launch *launch)
{
    return launch->pid;
}

enum child_state { NOT_A_CHILD, CHILD_RUNNING, CHILD_ENDED };

/* It reaps nothing, so a child's pid stays its own and is safe to signal. */
static enum child_state child_state(pid_t pid, siginfo_t *end)
{
    end->si_pid = 0;
    if (pid <= 0 || waitid(P_PID, (id_t)pid, end, WEXITED | WNOHANG | WNOWAIT) != 0) {
        return NOT_A_CHILD;
    }
    return end->si_pid != 0 ? CHILD_ENDED : CHILD_RUNNING;
}

/* Who gets a signal now; 0 for nobody. */
static pid_t receiver_of(const struct launch *launch)
{
    siginfo_t end;
    if (child_state(launch->pid, &end) == CHILD_RUNNING) {
        return launch->pid;
    }
    struct process_stat stat;
    const bool has_its_pid = launch->has_jvm && process_stat_read(&launch->jvm, &stat);
    return has_its_pid && launch->jvm.pid != launch->pid ? launch->jvm.pid : 0;
}

void launch_signal(struct launch *launch, int signal_number)
{
    const pid_t receiver = receiver_of(launch);
    if (receiver == launch->pid) {
        launch->unanswered_signal = signal_number;
    }
    if (receiver != 0) {
        kill(receiver, signal_number);
    }
}

/* A shell that runs java without exec dies of a signal, and java would never hear of it. */
static void pass_on_fatal_signal(struct launch *launch)
{
    siginfo_t end;
    if (child_state(launch->pid, &end) == CHILD_ENDED && end.si_code != CLD_EXITED &&
        atomic_exchange(&launch->unanswered_signal, 0) == end.si_status) {
        launch_signal(launch, end.si_status);
    }
}

static void pass_on(struct launch *launch, const siginfo_t *info)
{
    const pid_t receiver = receiver_of(launch);
    const bool from_keyboard = info->si_code == SI_KERNEL && info->si_signo != SIGHUP;
    if (!from_keyboard || getpgid(receiver) != getpgrp()) {
        launch_signal(launch, info->si_signo);
    }
    /* A JVM left in the background may ignore these, so the same again ends heaptop itself. */
    if (receiver != launch->pid && (info->si_signo == SIGINT || info->si_signo == SIGTERM)) {
        signal(info->si_signo, SIG_DFL);
    }
}

/* The program decides whether a signal is the end. Once it has gone, no reader is waited for. */
static void notice_stop(struct launch *launch, int signal_number)
{
    if (signal_number == SIGINT || signal_number == SIGTERM || signal_number == SIGHUP) {
        launch->was_asked_to_stop = true;
    }
    siginfo_t end;
    if (launch->was_asked_to_stop && child_state(launch->pid, &end) != CHILD_RUNNING) {
        stop_note();
    }
}

static void on_signal(int signal_number, siginfo_t *info, void *context)
{
    (void)context;
    const int saved = errno;
    struct launch *launch = signal_receiver;
    if (launch != NULL && signal_number == SIGCHLD) {
        pass_on_fatal_signal(launch);
    } else if (launch != NULL) {
        pass_on(launch, info);
    }
    if (launch != NULL) {
        notice_stop(launch, signal_number);
    }
    errno = saved;
}

void launch_pass_signals(struct launch *launch)
{
    signal_receiver = launch;
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigset_t handled;
    sigemptyset(&handled);
    sigaction(SIGCHLD, &action, NULL);
    for (size_t i = 0; i < COUNT_OF(passed_signals); i++) {
        sigaction(passed_signals[i], &action, NULL);
        sigaddset(&handled, passed_signals[i]);
    }
    pthread_sigmask(SIG_UNBLOCK, &handled, NULL);
}

bool launch_has_ended(struct launch *launch, int *status)
{
    siginfo_t end;
    if (child_state(launch->pid, &end) != CHILD_ENDED) {
        return false;
    }
    launch->ended = fmin(launch->ended, clock_monotonic());
    *status = end.si_code == CLD_EXITED ? end.si_status : SIGNAL_STATUS_BASE + end.si_status;
    return true;
}

static enum readiness readiness_of(struct launch *launch, pid_t pid)
{
    const enum readiness readiness = launch->detect(pid);
    const bool passed_over = readiness != READINESS_NONE && pid != launch->pid &&
                             descendants_is_only_a_question(pid, &launch->scratch);
    return passed_over ? READINESS_NONE : readiness;
}

static enum launch_search look_once(struct launch *launch, struct error *err)
{
    int status = 0;
    const bool ended = launch_has_ended(launch, &status);
    struct descendants found = {.count = 0};
    descendants_add_children(&found, getpid(), &launch->scratch);
    bool hopeful = !ended;
    for (size_t i = 0; i < found.count; i++) {
        const pid_t pid = found.members[i];
        const enum readiness readiness = readiness_of(launch, pid);
        if (readiness == READINESS_READY && process_open(&launch->jvm, pid, IGNORED_ERROR)) {
            launch->has_jvm = true;
            prctl(PR_SET_CHILD_SUBREAPER, 0); /* later orphans would pile up here as zombies */
            return LAUNCH_FOUND;
        }
        if (readiness == READINESS_STARTING) {
            launch->first_sign = fmin(launch->first_sign, clock_monotonic());
        }
        siginfo_t end;
        hopeful = hopeful || readiness == READINESS_STARTING ||
                  (child_state(pid, &end) == CHILD_RUNNING &&
                   clock_monotonic() - launch->ended < ORPHAN_SECONDS);
        descendants_add_children(&found, pid, &launch->scratch);
    }
    if (hopeful) {
        return LAUNCH_SEARCHING;
    }
    error_set(err, "%s ended with status %d before any JVM could be watched", launch->name, status);
    if (status == 0) {
        error_advise(err, "if it starts one as a service, find that with 'heaptop list'");
    }
    return LAUNCH_FAILED;
}

enum launch_search launch_find_jvm(struct launch *launch, enum readiness (*detect)(pid_t pid),
                                   double timeout, pid_t *pid, struct error *err)
{
    const double deadline = clock_monotonic() + timeout;
    launch->detect = detect;
    for (;;) {
        const enum launch_search result = launch->has_jvm ? LAUNCH_FOUND : look_once(launch, err);
        const double now = clock_monotonic();
        if (result != LAUNCH_SEARCHING || now >= deadline) {
            *pid = launch->jvm.pid;
            return result;
        }
        const bool soon = now - fmax(launch->started, launch->first_sign) < QUICK_POLL_PERIOD;
        clock_sleep(soon ? QUICK_POLL_SECONDS : SLOW_POLL_SECONDS);
    }
}

static void end_program(struct launch *launch)
{
    int status = 0;
    launch_signal(launch, SIGTERM);
    const double deadline = clock_monotonic() + TERM_SECONDS;
    while (!launch_has_ended(launch, &status) && clock_monotonic() < deadline) {
        clock_sleep(QUICK_POLL_SECONDS);
    }
    pass_on_fatal_signal(launch);
    if (!launch_has_ended(launch, &status)) {
        launch_signal(launch, SIGKILL);
    }
}

void launch_close(struct launch *launch)
{
    if (launch == NULL) {
        return;
    }
    if (signal_receiver == launch) {
        signal_receiver = NULL;
    }
    if (launch->dies_with_heaptop) {
        end_program(launch);
    }
    waitpid(launch->pid, NULL, launch->dies_with_heaptop ? 0 : WNOHANG);
    if (launch->has_jvm) {
        process_close(&launch->jvm);
    }
    buffer_free(&launch->scratch);
    free(launch->name);
    free(launch);
}
