#include "support/child.h"

#include "base/file.h"
#include "support/testing.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static struct child **children;
static size_t child_count;
static size_t child_capacity;

static void stop_all(void)
{
    for (size_t i = 0; i < child_count; i++) {
        child_stop(children[i]);
    }
}

void child_reset_signals(void)
{
    for (int number = 1; number < NSIG; number++) {
        signal(number, SIG_DFL);
    }
}

_Noreturn static void become(const struct child *child, int input, const char *command)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    child_reset_signals();
    dup2(input, STDIN_FILENO);
    dup2(open(child->output_path, O_WRONLY | O_APPEND | O_CLOEXEC), STDOUT_FILENO);
    dup2(open(child->errors_path, O_WRONLY | O_APPEND | O_CLOEXEC), STDERR_FILENO);
    execl("/bin/bash", "bash", "-c", command, (char *)NULL);
    _exit(127);
}

struct child *child_start(const char *command)
{
    struct child *child = memory_alloc(1, sizeof *child);
    child->output_path = scratch_text(textf("child-%zu.out", child_count), "");
    child->errors_path = scratch_text(textf("child-%zu.err", child_count), "");
    int input[2];
    require(pipe2(input, O_CLOEXEC) == 0);
    child->pid = fork();
    require(child->pid >= 0);
    if (child->pid == 0) {
        become(child, input[0], command);
    }
    setpgid(child->pid, child->pid);
    close(input[0]);
    child->input = input[1];
    if (child_count == 0) {
        atexit(stop_all);
    }
    children = memory_grow(children, &child_capacity, child_count + 1, sizeof(struct child *));
    children[child_count++] = child;
    return child;
}

char *child_output(const struct child *child)
{
    return read_file(child->output_path, NULL);
}

char *child_errors(const struct child *child)
{
    return read_file(child->errors_path, NULL);
}

char *child_wait_for(struct child *child, const char *text)
{
    const double deadline = clock_monotonic() + DEADLINE;
    for (off_t seen = 0;; clock_sleep(0.005)) {
        const bool over = child_has_ended(child) || clock_monotonic() > deadline;
        struct stat status;
        require(stat(child->output_path, &status) == 0);
        char *found = status.st_size > seen ? strstr(child_output(child), text) : NULL;
        if (found != NULL) {
            return found;
        }
        if (over) {
            fail_with("never printed '%s':\n%s%s", text, child_output(child), child_errors(child));
        }
        seen = status.st_size;
    }
}

void child_send(struct child *child, const char *text)
{
    require(file_write_all(child->input, text, strlen(text)));
}

bool child_has_ended(struct child *child)
{
    int status = 0;
    if (!child->ended && waitpid(child->pid, &status, WNOHANG) == child->pid) {
        child->ended = true;
        child->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        file_close(&child->input);
    }
    return child->ended;
}

static bool ends_within(struct child *child, double seconds)
{
    const double deadline = clock_monotonic() + seconds;
    while (!child_has_ended(child) && clock_monotonic() < deadline) {
        clock_sleep(0.002);
    }
    return child->ended;
}

int child_wait(struct child *child)
{
    if (!ends_within(child, 2 * DEADLINE)) {
        fail_with("never ended:\n%s%s", child_output(child), child_errors(child));
    }
    return child->status;
}

void child_stop(struct child *child)
{
    if (child_has_ended(child)) {
        return;
    }
    kill(-child->pid, SIGTERM);
    kill(-child->pid, SIGCONT);
    if (!ends_within(child, 1)) {
        kill(-child->pid, SIGKILL);
        ends_within(child, DEADLINE);
    }
}

struct outcome run_shell(const char *command)
{
    struct child *child = child_start(command);
    file_close(&child->input);
    const int status = child_wait(child);
    return (struct outcome){status, child_output(child), child_errors(child)};
}

struct outcome run_heaptop(const char *arguments)
{
    return run_shell(textf("'%s' %s", HEAPTOP_PROGRAM, arguments));
}

void assert_refusal(struct outcome outcome, int status, const char *part)
{
    assert_contains(outcome.errors, part);
    assert_string_equal(strchrnul(outcome.errors, '\n'), "\n");
    assert_int_equal(outcome.status, status);
}
