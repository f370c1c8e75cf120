/* What kill -9 leaves behind goes with the next run, and nothing else does. */
#include "screen/support/story.h"
#include "support/child.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef SYS_rename
#define RENAME_CALL SYS_rename
#else
#define RENAME_CALL SYS_renameat
#endif

/* The kernel kills a recorder at its first such system call. */
static void record_until(const char *path, unsigned call)
{
    const char *story = story_recording();
    const pid_t pid = fork();
    if (pid == 0) {
        struct sock_filter steps[] = {
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        };
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT_OF(steps), steps});
        execl(HEAPTOP_PROGRAM, "heaptop", "record", story, "--keep", "1m", "-o", path,
              (char *)NULL);
        _exit(127);
    }
    int status = 0;
    require(waitpid(pid, &status, 0) == pid && WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS);
}

static const char *listing(const char *folder)
{
    return run_shell(textf("LC_ALL=C ls -A %s | xargs", folder)).output;
}

static const char *new_folder(const char *name)
{
    require(mkdir(scratch_path(name), 0700) == 0);
    return scratch_path(name);
}

static void a_recorder_killed_while_it_shortens_leaves_only_its_recording(void **state)
{
    const char *folder = new_folder("copying");
    record_until(textf("%s/app", folder), SYS_sendfile);
    assert_string_equal(listing(folder), "app\n");
}

static void what_a_kill_at_the_rename_leaves_goes_with_the_next_run(void **state)
{
    const char *folder = new_folder("renaming");
    record_until(textf("%s/app", folder), RENAME_CALL);
    assert_string_not_equal(listing(folder), "app\n");
    /* The user's own, under names that are as close as can be. */
    assert_int_equal(run_shell(textf("cd %s && cp app app.backup && cp app .heaptop-keep-mine && "
                                     "cp app .heaptop-keep-0123456789abcdef",
                                     folder))
                         .status,
                     0);
    assert_int_equal(run_heaptop(textf("record %s -o %s/next", story_recording(), folder)).status,
                     0);
    assert_string_equal(listing(folder),
                        ".heaptop-keep-0123456789abcdef .heaptop-keep-mine app app.backup next\n");
}

/* Its compiler never ends, which holds the demo where it has just made its folder. */
static struct child *start_demo(const char *folder)
{
    const char *jdk = scratch_path("jdk");
    run_shell(textf("test -d %s || { mkdir -p %s/bin && cd %s/bin && printf '#!/bin/sh\\necho $PWD "
                    ">$TMPDIR.$PPID; exec sleep 600' >javac && chmod +x javac && cp javac java; }",
                    jdk, jdk, jdk));
    struct child *demo =
        child_start(textf("TMPDIR=%s JAVA_HOME=%s exec " HEAPTOP_PROGRAM " demo", folder, jdk));
    wait_until(run_shell(textf("test -s %s.%d", folder, demo->pid)).status == 0);
    return demo;
}

static const char *folder_of(const struct child *demo, const char *folder)
{
    const char *line = read_file(textf("%s.%d", folder, demo->pid), NULL);
    return textf("%.*s", (int)strcspn(line, "\n"), line);
}

static void the_folder_of_a_demo_killed_with_its_janitor_goes_with_the_next(void **state)
{
    const char *folder = new_folder("demos");
    struct child *running = start_demo(folder);
    struct child *killed = start_demo(folder);
    const char *left = folder_of(killed, folder);
    run_shell(textf("kill -9 $(cat /proc/%d/task/*/children) %d", killed->pid, killed->pid));
    child_wait(killed);
    wait_until(run_shell(textf("flock -n %s true", left)).status == 0);
    const char *copy = textf("%s/heaptop-demo-backup", folder);
    assert_int_equal(run_shell(textf("cp -a %s %s", left, copy)).status, 0);

    struct child *next = start_demo(folder);
    require(access(left, F_OK) != 0);
    require(access(copy, F_OK) == 0 && access(folder_of(running, folder), F_OK) == 0);
    child_stop(running);
    child_stop(next);
    wait_until(strcmp(listing(folder), "heaptop-demo-backup\n") == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recorder_killed_while_it_shortens_leaves_only_its_recording),
        cmocka_unit_test(what_a_kill_at_the_rename_leaves_goes_with_the_next_run),
        cmocka_unit_test(the_folder_of_a_demo_killed_with_its_janitor_goes_with_the_next),
    };
    return run_tests_in(tests);
}
