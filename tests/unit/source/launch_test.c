#include "process/launch.h"
#include "process/process.h"
#include "source/runtimes.h"
#include "support/testing.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static struct launch *start_script(const char *script, const char *output, bool dies_with_heaptop)
{
    struct error err;
    char *const command[] = {"sh", "-c", (char *)script, NULL};
    const struct launch_options options = {
        .command = command, .output_path = output, .dies_with_heaptop = dies_with_heaptop};
    struct launch *launch = launch_start(&options, &err);
    assert_ok(launch != NULL, &err);
    return launch;
}

static void output_goes_to_a_private_file_that_must_be_new(void **state)
{
    const char *output = scratch_path("output");
    struct launch *launch = start_script("cat; echo out; echo err >&2; exit 3", output, false);
    struct error err;
    pid_t jvm = 0;
    int status = 0;
    assert_int_equal(launch_find_jvm(launch, runtime_detect_pid, DEADLINE, &jvm, &err),
                     LAUNCH_FAILED);
    assert_contains(err.cause, "sh ended with status 3");
    require(launch_has_ended(launch, &status) && status == 3);
    launch_close(launch);
    assert_string_equal(read_file(output, NULL), "out\nerr\n");
    struct stat file;
    require(stat(output, &file) == 0 && (file.st_mode & 0777) == 0600);

    char *const command[] = {"true", NULL};
    assert_null(launch_start(&(struct launch_options){command, .output_path = output}, &err));
    assert_string_equal(read_file(output, NULL), "out\nerr\n");
}

static void signals_that_heaptop_blocks_still_reach_the_program(void **state)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    char *const command[] = {"sleep", "100", NULL};
    struct error err;
    struct launch *launch = launch_start(&(struct launch_options){.command = command}, &err);
    sigprocmask(SIG_UNBLOCK, &blocked, NULL);
    pid_t jvm = 0;
    int status = 0;
    assert_int_equal(launch_find_jvm(launch, runtime_detect_pid, 0, &jvm, &err), LAUNCH_SEARCHING);
    launch_signal(launch, SIGTERM);
    wait_until(launch_has_ended(launch, &status));
    assert_int_equal(status, 128 + SIGTERM);
    launch_close(launch);
}

static void closing_ends_only_a_program_that_dies_with_heaptop(void **state)
{
    for (int dies = 0; dies <= 1; dies++) {
        struct launch *launch = start_script("exec sleep 100", NULL, dies);
        const pid_t pid = launch_pid(launch);
        launch_close(launch);
        assert_int_equal(waitpid(pid, NULL, WNOHANG), dies ? -1 : 0);
        require(dies || (kill(pid, SIGKILL) == 0 && waitpid(pid, NULL, 0) == pid));
    }
}

static void such_a_program_also_ends_when_heaptop_is_killed(void **state)
{
    int told[2];
    require(pipe(told) == 0);
    const pid_t heaptop = fork();
    pid_t pid = 0;
    if (heaptop == 0) {
        pid = launch_pid(start_script("exec sleep 100", NULL, true));
        _exit(write(told[1], &pid, sizeof pid) > 0 ? pause() : 1);
    }
    struct process process;
    struct error err;
    require(read(told[0], &pid, sizeof pid) == sizeof pid);
    assert_ok(process_open(&process, pid, &err), &err);
    assert_false(process_has_exited(&process));
    kill(heaptop, SIGKILL);
    wait_until(process_has_exited(&process));
    process_close(&process);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(output_goes_to_a_private_file_that_must_be_new),
        cmocka_unit_test(signals_that_heaptop_blocks_still_reach_the_program),
        cmocka_unit_test(closing_ends_only_a_program_that_dies_with_heaptop),
        cmocka_unit_test(such_a_program_also_ends_when_heaptop_is_killed),
    };
    return run_tests_in(tests);
}
