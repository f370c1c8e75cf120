#include "screen/support/pty.h"
#include "support/jvm.h"

#include <unistd.h>

static void nmt_detail_is_asked_for_only_after_a_yes(void **state)
{
    struct child *jvm = jvm_start(17, "-Xint -Xmx64m -XX:NativeMemoryTracking=detail Sleeper");
    const char *socket = textf("/tmp/.java_pid%d", jvm->pid);
    struct pty *pty = pty_heaptop(140, 50, textf("%d --view native", jvm->pid));
    pty_wait_for(pty, "Java Heap");
    pty_press(pty, "D", "It can pause the JVM");
    pty_press(pty, "n", "NMT detail stays off");
    require(access(socket, F_OK) != 0);
    pty_press(pty, "D", "y: yes");
    pty_press(pty, "y", "Call sites");
    require(access(socket, F_OK) == 0);
    pty_send(pty, "D");
    pty_wait_for_no(pty, "Call sites");
    pty_quit(pty);
    child_stop(jvm);
}

static void the_baseline_works_in_a_replay(void **state)
{
    struct child *jvm = jvm_start(17, "-Xint -Xmx64m Leaks");
    const char *path = scratch_path("leak.heaptop");
    struct child *recorder =
        child_start(textf("exec " HEAPTOP_PROGRAM " record %d -o %s", jvm->pid, path));
    const char *exported = textf("export %s 2>&1 | tail -n 1", path);
    wait_until(strstr(run_heaptop(exported).output, "\"resident\"") != NULL);
    child_send(jvm, textf("files 1 %d %s\n", 300 << 20, scratch_path("")));
    wait_until(strstr(run_heaptop(exported).output, "\"resident\":314572800") != NULL);
    child_stop(recorder);
    child_stop(jvm);

    struct pty *pty = pty_heaptop(140, 40, textf("replay %s --view native", path));
    pty_press(pty, " " HOME "b", "CHANGE");
    pty_press(pty, END, "leaked");
    assert_contains(strstr(pty_find(pty, "│ files ", NULL, NULL), "files"), "300 MiB");
    pty_send(pty, "B");
    pty_wait_for_no(pty, "CHANGE");
    pty_quit(pty);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nmt_detail_is_asked_for_only_after_a_yes),
        cmocka_unit_test(the_baseline_works_in_a_replay),
    };
    return run_tests_in(tests);
}
