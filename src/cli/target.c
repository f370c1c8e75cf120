#include "cli/target.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/stop.h"
#include "host/discovery.h"
#include "process/launch.h"
#include "process/rights.h"
#include "source/jvm/agent/agent_launch.h"
#include "source/runtimes.h"
#include "ui/dashboard/state_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#define LAUNCH_POLL 0.05

/* A handler can reach nothing but a static. The descriptor stays open for the program's life. */
static volatile sig_atomic_t stop_fd = -1;

static void ask_to_stop(int signal_number)
{
    (void)signal_number;
    stop_note();
    const int saved = errno;
    const uint64_t one = 1;
    const ssize_t ignored = write(stop_fd, &one, sizeof one);
    (void)ignored;
    errno = saved;
}

/* The same signal again ends the program at once. */
static void catch_signals(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    if (stop_fd < 0) {
        stop_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    }
    const struct sigaction action = {.sa_handler = ask_to_stop,
                                     .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    for (size_t i = 0; i < COUNT_OF(signals) && stop_fd >= 0; i++) {
        struct sigaction before;
        sigaction(signals[i], NULL, &before);
        /* Under nohup, a hang-up is meant to change nothing. */
        if (signals[i] != SIGHUP || before.sa_handler != SIG_IGN) {
            sigaction(signals[i], &action, NULL);
        }
    }
}

void target_stop_on_signals(struct session *session)
{
    catch_signals();
    session_stop_when_readable(session, stop_fd);
}

static struct session *open_standard_input(const struct session_options *options, struct error *err)
{
    if (isatty(STDIN_FILENO)) {
        error_set(err, "standard input is a terminal");
        error_advise(err, "pipe a recording or a GC log into it, or name a file");
        return NULL;
    }
    const int fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (fd < 0) {
        error_set_errno(err, "cannot read standard input");
        return NULL;
    }
    return session_open_file(fd, "standard input", options, err);
}

static struct session *open_path(const char *path, const struct session_options *options,
                                 struct error *err)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        return session_open_logs(&path, 1, options, err);
    }
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0) {
        error_set_errno(err, "cannot open %s", path);
        if (errno == EACCES) {
            rights_advise(err, "the file's owner", "CAP_DAC_READ_SEARCH");
        }
        return NULL;
    }
    return session_open_file(fd, path, options, err);
}

static bool is_number(const char *text)
{
    return text[0] != '\0' && text[strspn(text, "0123456789")] == '\0';
}

/*
 * A word may name both a file and a process: a counter file is named by its pid, and a jar by what
 * runs it. A number or a folder is a process first and anything else a file first, and the other
 * gets a turn.
 */
static enum status open_operand(struct target *target, const char *operand,
                                const struct session_options *options, struct error *err)
{
    struct stat status;
    const bool exists = stat(operand, &status) == 0;
    const bool is_file = exists && !S_ISDIR(status.st_mode);
    const bool file_first = (is_file && !is_number(operand)) || strchr(operand, '/') != NULL;
    if (file_first && (target->session = open_path(operand, options, err)) != NULL) {
        return STATUS_DONE;
    }
    pid_t pid = 0;
    struct error unresolved = {0};
    const enum resolution resolution = discovery_resolve(operand, &pid, &unresolved);
    if (resolution == RESOLVED_NONE && file_first) {
        return STATUS_UNREADABLE;
    }
    *err = unresolved;
    if (resolution == RESOLVED_SEVERAL) {
        return STATUS_USAGE;
    }
    if (resolution == RESOLVED) {
        target->session = session_open_process(pid, options, err);
    }
    if (target->session == NULL && exists && !file_first) {
        target->session = open_path(operand, options,
                                    resolution == RESOLVED_NONE && !is_file ? err : IGNORED_ERROR);
    }
    return target->session != NULL ? STATUS_DONE : STATUS_UNREADABLE;
}

static enum status open_named(struct target *target, const char *operand, bool files_only,
                              const struct session_options *options, struct error *err)
{
    if (operand == NULL || operand[0] == '\0') {
        error_set(err, "no target was named");
        error_advise(err, "give a pid, a part of a name or a file; 'heaptop list' shows the JVMs");
        return STATUS_USAGE;
    }
    if (text_equals(operand, "-")) {
        target->session = open_standard_input(options, err);
    } else if (files_only) {
        target->session = open_path(operand, options, err);
    } else {
        return open_operand(target, operand, options, err);
    }
    return target->session != NULL ? STATUS_DONE : STATUS_UNREADABLE;
}

static bool start_program(struct target *target, char *const *command, enum target_use use,
                          struct error *err)
{
    if (use == TARGET_SCREEN) {
        char path[PATH_MAX];
        if (!state_file_path("output", "log", path, sizeof path, err)) {
            return false;
        }
        target->output_path = memory_copy_text(path);
    }
    const struct launch_options options = {
        .command = command,
        .output_path = target->output_path,
        .output_to_stderr = use == TARGET_PRINTS,
    };
    target->launch = launch_start(&options, err);
    if (target->launch != NULL && use != TARGET_SCREEN) {
        launch_pass_signals(target->launch);
    }
    return target->launch != NULL;
}

static bool watch_program(struct target *target, const struct session_options *options,
                          struct error *err)
{
    pid_t pid = 0;
    enum launch_search search = LAUNCH_SEARCHING;
    while (search == LAUNCH_SEARCHING) {
        search = launch_find_jvm(target->launch, runtime_detect_pid, LAUNCH_POLL, &pid, err);
    }
    if (search == LAUNCH_FOUND) {
        target->session = session_open_process(pid, options, err);
    }
    return target->session != NULL;
}

static enum status open_launched(struct target *target, char *const *command, enum target_use use,
                                 const struct session_options *options, struct error *err)
{
    const uint32_t requests = options->source.requests;
    /* A script's JVM gets the agent by attach, once it runs. */
    if ((requests & (REQUEST_AGENT | REQUEST_BARRIERS)) != 0 && agent_launch_is_possible(command)) {
        target->agent = agent_launch_new(command, requests, err);
        if (target->agent == NULL) {
            return STATUS_UNREADABLE;
        }
        command = agent_launch_command(target->agent);
    }
    if (start_program(target, command, use, err) && watch_program(target, options, err)) {
        return STATUS_DONE;
    }
    int status = 0;
    if (target->launch != NULL && target->output_path != NULL) {
        error_advise(err, "its output is in %s", target->output_path);
    } else if (target->launch != NULL && !launch_has_ended(target->launch, &status)) {
        /* It may run on for days, so the user hears now. */
        command_warn(err);
        error_set(err, "the program has ended, and was not watched");
    }
    status = target_close(target);
    return status != STATUS_DONE ? (enum status)status : STATUS_UNREADABLE;
}

/* The flag stands for the dashboard's question, so whoever typed it hears what cannot be undone. */
static void warn_of_agent(const struct session_options *options)
{
    if ((options->source.requests & REQUEST_AGENT) != 0 && isatty(STDERR_FILENO)) {
        struct error notice;
        error_set(&notice, "on JDK 21 and later, --agent slows each switch of a virtual thread "
                           "by about 0.1 microseconds until the JVM ends");
        command_warn(&notice);
    }
}

struct operands target_operands(const struct arguments *arguments)
{
    return (struct operands){(const char *const *)arguments->operands, arguments->operand_count};
}

bool target_is_on_disk(struct operands operands)
{
    for (size_t i = 0; i < operands.count; i++) {
        struct stat status;
        if (stat(operands.items[i], &status) != 0 ||
            !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))) {
            return false;
        }
    }
    return operands.count > 0;
}

enum status target_open(struct target *target, const struct arguments *arguments,
                        const struct target_request *request, struct error *err)
{
    *target = (struct target){0};
    const bool has_screen = request->use == TARGET_SCREEN;
    struct session_options options = request->options;
    options.warn = has_screen ? NULL : command_warn;
    options.source.patient = !has_screen;
    if (!target_read_options(arguments, &options, err)) {
        return STATUS_USAGE;
    }
    warn_of_agent(&options);
    const struct operands operands =
        request->operands.count > 0 ? request->operands : target_operands(arguments);
    const bool launches = operands.count == 0 && arguments->launch != NULL;
    /* A pipe is read while it is opened, which may last. */
    if (!has_screen && operands.count == 1 && text_equals(operands.items[0], "-")) {
        catch_signals();
    }
    if (operands.count > 1) {
        target->session = session_open_logs(operands.items, operands.count, &options, err);
    }
    const enum status status =
        launches             ? open_launched(target, arguments->launch, request->use, &options, err)
        : operands.count > 1 ? (target->session != NULL ? STATUS_DONE : STATUS_UNREADABLE)
                             : open_named(target, operands.count > 0 ? operands.items[0] : NULL,
                                          request->files_only, &options, err);
    if (status == STATUS_DONE) {
        *err = (struct error){0};
        if (!has_screen && !launches) {
            target_stop_on_signals(target->session);
        }
    }
    return status;
}

int target_close(struct target *target)
{
    session_close(target->session);
    int status = STATUS_DONE;
    while (target->launch != NULL && target->output_path == NULL &&
           !launch_has_ended(target->launch, &status)) {
        clock_sleep(LAUNCH_POLL);
    }
    agent_launch_free(target->agent,
                      target->launch == NULL || launch_has_ended(target->launch, &(int){0}));
    launch_close(target->launch);
    free(target->output_path);
    *target = (struct target){0};
    return status;
}
