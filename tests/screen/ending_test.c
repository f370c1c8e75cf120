/* Every command ends when asked to, read or not, and says so when memory runs out. */
#include "screen/support/story.h"
#include "support/child.h"
#include "support/isolation.h"

#include "base/file.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define COLLECTOR "'" BUILD_ROOT "/examples/collector' 600"
#define LOG_LINE                                                                                   \
    "[%d.000s][info][gc] GC(%d) Pause Young (Normal) (G1 Evacuation Pause) 9M->2M(64M) 1.000ms\n"

static const int stops[] = {SIGTERM, SIGHUP, SIGINT};

static pid_t target(void)
{
    static struct child *collector;
    if (collector == NULL) {
        collector = child_start("exec " COLLECTOR);
        child_wait_for(collector, "READY");
    }
    return collector->pid;
}

/* The kernel says which call a process is blocked in. */
static bool is_blocked_writing(pid_t pid)
{
    struct buffer text = {0};
    const bool writes = file_read_at(AT_FDCWD, textf("/proc/%d/syscall", pid), 4096, &text) &&
                        strtol(buffer_text(&text), NULL, 10) == SYS_write;
    buffer_free(&text);
    return writes;
}

static void a_dashboard_that_is_not_read_ends_and_closes_its_recording(void **state)
{
    struct pty *ptys[COUNT_OF(stops)];
    const char *recordings[COUNT_OF(stops)];
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        ptys[i] = pty_heaptop(200, 60, textf("%d --interval 20ms", target()));
        recordings[i] = pty_home("state/heaptop/*.heaptop");
        pty_press(ptys[i], "r", "REC");
        if (stops[i] == SIGINT) {
            pty_send(ptys[i], "\x13"); /* Ctrl-S */
        }
        /* Each change of size costs a whole picture. */
        wait_until((kill(ptys[i]->pid, SIGWINCH), is_blocked_writing(ptys[i]->pid)));
        kill(ptys[i]->pid, stops[i]);
    }
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        wait_until(pty_has_ended(ptys[i]));
        assert_int_equal(ptys[i]->status, 0);
        pty_wait_until(ptys[i], pty_is_restored(ptys[i]));
        const struct outcome read = run_heaptop(textf("export %s >/dev/null", recordings[i]));
        assert_int_equal(read.status, 0);
        assert_string_equal(read.errors, "");
    }
}

/* A named pipe that is full, and whose reader takes nothing. */
static const char *full_pipe(const char *name)
{
    const char *path = scratch_path(name);
    require(mkfifo(path, 0600) == 0);
    const int fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    while (write(fd, "x", 1) == 1) {
    }
    return path;
}

static struct child *start_blocked(const char *arguments)
{
    struct child *child = child_start(textf("exec " HEAPTOP_PROGRAM " %s", arguments));
    wait_until(is_blocked_writing(child->pid));
    return child;
}

static void a_command_that_is_not_read_ends_on_one_signal(void **state)
{
    const char *pipe = full_pipe("output");
    const char *const commands[] = {
        textf("export %d >%s", target(), pipe),
        textf("record %d -o - >%s", target(), pipe),
        textf("record %d -o %s", target(), pipe),
        textf("stat -snap %d >%s", target(), pipe),
        textf("report %s >%s", story_recording(), pipe),
        textf("snapshot %s >%s", story_recording(), pipe),
        textf("export >%s -- " COLLECTOR, pipe),
    };
    struct child *children[COUNT_OF(commands)];
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        children[i] = start_blocked(commands[i]);
        kill(children[i]->pid, stops[i % COUNT_OF(stops)]);
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        assert_int_equal(child_wait(children[i]), 1);
        assert_contains(child_errors(children[i]), "nobody is reading");
    }
}

static void a_message_that_is_not_read_holds_up_no_end(void **state)
{
    isolation_require();
    const char *pipe = full_pipe("messages");
    struct child *recorder = start_blocked(
        textf("record %d --count 2 -o %s 2>%s", target(), scratch_path("two.heaptop"), pipe));
    struct child *server = start_blocked(textf("serve --listen 127.0.0.1:0 >%s", pipe));
    kill(recorder->pid, SIGTERM);
    kill(server->pid, SIGTERM);
    assert_int_equal(child_wait(recorder), 0);
    assert_int_equal(child_wait(server), 0);
}

static const char *gc_log(int pauses)
{
    const char *path = scratch_path(textf("%d.log", pauses));
    FILE *file = fopen(path, "we");
    require(file != NULL);
    for (int i = 0; i < pauses; i++) {
        fprintf(file, LOG_LINE, i + 1, i);
    }
    fclose(file);
    return path;
}

static void a_silent_pipe_holds_up_no_end(void **state)
{
    struct child *child =
        child_start("exec " HEAPTOP_PROGRAM " report - --fail-if 'pauses.max > 1s'");
    /* More than a pipe holds, so that heaptop is past its start when this returns. */
    child_send(child, read_file(gc_log(5000), NULL));
    kill(child->pid, SIGTERM);
    assert_int_equal(child_wait(child), 2);
    assert_contains(child_errors(child), "a signal stopped heaptop before the end");
}

/* AddressSanitizer cannot start under ulimit -v, but has a limit of its own. */
#ifdef __SANITIZE_ADDRESS__
#define LITTLE_MEMORY                                                                              \
    "ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=2:log_path=asan"
#else
#define LITTLE_MEMORY "ulimit -d 8000;"
#endif

static void running_out_of_memory_is_a_message_on_a_restored_terminal(void **state)
{
    struct pty *pty = story_start(80, 24, LITTLE_MEMORY, "");
    pty_resize(pty, 1000, 500);
    assert_int_equal(pty_wait(pty), 1);
    require(pty_is_restored(pty));
    assert_contains(pty_text(pty), "heaptop: out of memory; ");

    assert_refusal(
        run_shell(textf("cd %s; " LITTLE_MEMORY " " HEAPTOP_PROGRAM " snapshot %s --size 1000x500",
                        scratch_path(""), story_recording())),
        1, "out of memory; ");
}

int main(void)
{
    isolation_enter();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dashboard_that_is_not_read_ends_and_closes_its_recording),
        cmocka_unit_test(a_command_that_is_not_read_ends_on_one_signal),
        cmocka_unit_test(a_message_that_is_not_read_holds_up_no_end),
        cmocka_unit_test(a_silent_pipe_holds_up_no_end),
        cmocka_unit_test(running_out_of_memory_is_a_message_on_a_restored_terminal),
    };
    return run_tests_in(tests);
}
