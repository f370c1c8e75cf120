/* The list of processes, in a pid namespace that holds only the JVMs that the test starts. */
#include "screen/support/pty.h"
#include "support/jvm.h"

#include <unistd.h>

#define ALONE "unshare --user --map-root-user --pid --fork --mount-proc --kill-child"

/* With no counter file, as a JVM in the namespace would clear away those of JVMs outside it. */
static const char *workload(const char *collector, int rate)
{
    return jvm_command(17, textf("-XX:+PerfDisableSharedMem -Xmx32m -XX:+Use%sGC KnownRate "
                                 "seconds=0 retain=1 a:%d:1024 >/dev/null",
                                 collector, rate));
}

/* `script` runs beside heaptop, and `await NAME` in it waits for cue(NAME). */
static struct pty *start_list(int width, const char *script, const char *options)
{
    if (run_shell(ALONE " true").status != 0) {
        skip_without("user and pid namespaces");
    }
    const char *path =
        scratch_text("beside.sh", textf("await() { until [ -e $1 ]; do sleep 0.05; done; }\n"
                                        "(%s) </dev/null &\n"
                                        "exec $HEAPTOP --interval 200ms %s\n",
                                        script, options));
    struct pty *pty = pty_start(width, 24, textf("exec " ALONE " sh %s", path));
    pty_wait_for(pty, "q quit");
    return pty;
}

static void cue(const char *name)
{
    require(symlink(".", pty_home(name)) == 0);
}

static void processes_come_and_go_and_the_reason_is_given_for_what_is_missing(void **state)
{
    struct pty *pty =
        start_list(150, textf("await start; (%s) & await stop; kill $!", workload("Serial", 1)),
                   "--no-memory");
    pty_wait_for(pty, "No JVM is running");
    pty_wait_for(pty, "container");
    pty_send(pty, "\rjGp");
    cue("start");
    pty_wait_for(pty, "PerfDisableSharedMem");
    pty_wait_for(pty, "KnownRate");
    cue("stop");
    pty_wait_for(pty, "No JVM is running");
    pty_quit(pty);
}

static void the_worst_comes_first_and_enter_opens_it(void **state)
{
    const char *config = scratch_text("busy.yaml", "alerts:\n"
                                                   "  - name: busy\n"
                                                   "    when: gc.collector =~ 'Parallel'\n"
                                                   "    message: look at me\n");
    struct pty *pty =
        start_list(150, textf("(%s) & (%s)", workload("Serial", 1), workload("Parallel", 5)),
                   textf("--config %s", config));
    pty_wait_for(pty, "look at me");
    pty_wait_for(pty, "Serial");
    require(strstr(pty_text(pty), "Parallel") < strstr(pty_text(pty), "Serial"));

    pty_press(pty, "r", "recording");
    pty_press(pty, "r", "recorded to");
    const char *recorded =
        run_heaptop(textf("snapshot %s/* --view host", pty_home("state/heaptop"))).output;
    assert_contains(recorded, "[1 Processes]\n");
    assert_contains(recorded, "look at me");

    pty_press(pty, "g\r", "1 Overview");
    pty_wait_for(pty, "Parallel  up");
    pty_press(pty, " ", "PAUSED");
    pty_press(pty, "p", "p back");
    pty_press(pty, "a", "attach needs a running process");
    pty_press(pty, "p", "PAUSED");

    pty_press(pty, "p", "Serial");
    pty_press(pty, "/serial\r\r", "1 Overview");
    pty_wait_for(pty, "Serial  up");
    pty_press(pty, ESCAPE, "Worst first");
    pty_quit(pty);
}

static void a_narrow_list_shows_the_instance_and_a_port_that_opens_later(void **state)
{
    const char *server =
        jvm_command(17, "-XX:+PerfDisableSharedMem -Dcatalina.base=/srv/shop Sleeper >/dev/null");
    struct pty *pty = start_list(80, textf("(await open; echo listen) | (%s)", server), "");
    pty_wait_for(pty, "tomcat");
    pty_wait_for(pty, "shop");
    assert_lacks(pty_text(pty), "PORTS");
    cue("open");
    pty_wait_for(pty, "PORTS");
    pty_quit(pty);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(processes_come_and_go_and_the_reason_is_given_for_what_is_missing),
        cmocka_unit_test(the_worst_comes_first_and_enter_opens_it),
        cmocka_unit_test(a_narrow_list_shows_the_instance_and_a_port_that_opens_later),
    };
    return run_tests_in(tests);
}
