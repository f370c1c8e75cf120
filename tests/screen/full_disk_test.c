/* The dashboard, recording to a small file system of its own that fills up. */
#include "screen/support/pty.h"
#include "support/child.h"
#include "support/isolation.h"

#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

static void a_full_disk_ends_the_recording_and_not_the_watch(void **state)
{
    isolation_require();
    require(mkdir("/tmp/small", 0700) == 0 &&
            mount("tmpfs", "/tmp/small", "tmpfs", 0, "size=256k") == 0);
    struct child *target = child_start("exec '" BUILD_ROOT "/examples/collector' 600");
    child_wait_for(target, "READY");
    struct pty *pty = pty_start(
        200, 24, textf("XDG_STATE_HOME=/tmp/small exec $HEAPTOP %d --interval 20ms", target->pid));
    pty_wait_for(pty, "q quit");
    pty_press(pty, "r", "REC");
    wait_until(run_shell("test $(cat /tmp/small/heaptop/* | wc -c) -gt 1000").status == 0);
    assert_contains(run_shell("cat /dev/zero >/tmp/small/filler").errors, "No space");
    pty_wait_for(pty, "no space left");
    pty_wait_for_no(pty, "REC");
    pty_press(pty, "mstill here\r", "marked");
    pty_quit(pty);
    assert_contains(run_heaptop("export --count 1 /tmp/small/heaptop/*").output, "heap.used");
}

int main(void)
{
    isolation_enter();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_disk_ends_the_recording_and_not_the_watch),
    };
    return run_tests_in(tests);
}
