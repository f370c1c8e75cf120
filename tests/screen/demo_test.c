#include "screen/support/pty.h"
#include "support/jvm.h"

#include <glob.h>
#include <signal.h>
#include <unistd.h>

static bool exists(const char *pattern)
{
    glob_t found;
    const bool any = glob(pattern, 0, NULL, &found) == 0;
    globfree(&found);
    return any;
}

/* The first number in the title bar. */
static int pid_shown(struct pty *pty)
{
    const char *title = pty_find(pty, "HeaptopDemo", NULL, NULL);
    return (int)strtol(title + strcspn(title, "123456789"), NULL, 10);
}

static struct pty *start_demo(int jdk, const char *options)
{
    return pty_start(120, 36,
                     textf("TMPDIR=$HOME JAVA_HOME=$(dirname %s)/.. exec $HEAPTOP demo %s",
                           jdk_tool(jdk, "java"), options));
}

/* A JVM that is gone, or a zombie, has no mappings. */
static void wait_until_all_is_gone(int pid)
{
    wait_until(run_shell(textf("grep -q . /proc/%d/maps", pid)).status != 0);
    wait_until(!exists(pty_home("*")));
    require(!exists(textf("/tmp/hsperfdata_*/%d", pid)));
}

static void the_demo_paces_its_threads_and_ends_without_a_trace(void **state)
{
    const char *view = scratch_text("paced.yaml", "rows:\n"
                                                  "  - type: table\n"
                                                  "    table: threads\n"
                                                  "    columns: [name, paced_time]\n"
                                                  "    filter: paced_time > 10ms\n");
    struct pty *pty = start_demo(17, textf("--view %s", view));
    const int pid = pid_shown(pty);
    pty_wait_for(pty, "Shenandoah");
    pty_wait_for(pty, "batch-import");
    require(exists(pty_home("heaptop-demo-*")));
    pty_quit(pty);
    require(!exists(textf("/proc/%d", pid)));
    wait_until_all_is_gone(pid);
}

static void its_recording_tells_of_pacing_and_then_of_a_leak(void **state)
{
    const char *command = "snapshot " SOURCE_ROOT "/demo/demo.heaptop --size 160x30 --at ";
    assert_contains(run_heaptop(textf("%s12s", command)).output,
                    "mostly at HeaptopDemo.importBatch");
    assert_contains(run_heaptop(textf("%s55s", command)).output,
                    "static HeaptopDemo.SESSIONS holds");
}

static void on_jdk_8_it_uses_g1_and_dies_even_by_kill_9(void **state)
{
    struct pty *pty = start_demo(8, "");
    const int pid = pid_shown(pty);
    pty_wait_for(pty, " G1 ");
    kill(-pty->pid, SIGKILL);
    pty_wait(pty);
    wait_until_all_is_gone(pid);
}

static void with_no_jdk_it_says_so_and_plays_its_recording(void **state)
{
    const char *command = "JAVA_HOME= PATH=/nonexistent exec " HEAPTOP_PROGRAM " demo";
    struct pty *pty = pty_start(120, 36, command);
    pty_wait_for(pty, "HeaptopDemo");
    pty_wait_for(pty, "no JDK was found");
    pty_press(pty, "w", "PAUSED");
    pty_quit(pty);

    const struct outcome piped = run_shell(command);
    assert_refusal(piped, 0, "no JDK was found");
    assert_contains(piped.output, "HeaptopDemo");
}

static void a_jdk_that_does_not_work_is_named(void **state)
{
    const struct outcome outcome = run_shell(textf(
        "mkdir -p %s/bin && cd $_ && printf '#!/bin/sh\\necho no room; exit 1' | tee java >javac &&"
        " chmod +x * && TMPDIR=$PWD JAVA_HOME=.. " HEAPTOP_PROGRAM " demo",
        scratch_path("broken")));
    assert_refusal(outcome, 1, "javac failed on the demo: no room");
    require(!exists(scratch_path("broken/bin/heaptop-demo-*")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_demo_paces_its_threads_and_ends_without_a_trace),
        cmocka_unit_test(its_recording_tells_of_pacing_and_then_of_a_leak),
        cmocka_unit_test(on_jdk_8_it_uses_g1_and_dies_even_by_kill_9),
        cmocka_unit_test(with_no_jdk_it_says_so_and_plays_its_recording),
        cmocka_unit_test(a_jdk_that_does_not_work_is_named),
    };
    return run_tests_in(tests);
}
