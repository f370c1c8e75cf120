#include "screen/support/pty.h"
#include "support/jvm.h"

static struct child *start_locks(void)
{
    struct child *jvm = jvm_start(17, "Stacks");
    child_send(jvm, "locks\n");
    child_wait_for(jvm, "DONE locks\n");
    return jvm;
}

static void enter_on_a_thread_opens_its_stack(void **state)
{
    struct child *jvm = start_locks();
    struct pty *pty = pty_heaptop(120, 40, textf("%d --view threads", jvm->pid));
    pty_wait_for(pty, "2  monitor-waiter-*");
    pty_press(pty, "/", "Filter");
    pty_press(pty, "read", "1 of ");
    pty_send(pty, "\r");
    pty_press(pty, "j", " stack");
    pty_press(pty, "\r", "ReadLock.lock:");
    pty_wait_for(pty, "held by \"writer\"");
    pty_wait_for_no(pty, "monitor-waiter-*");
    pty_press(pty, "\033", "2  monitor-waiter-*");
    pty_quit(pty);
    child_stop(jvm);
}

static void enter_on_a_lock_opens_its_owners_stack(void **state)
{
    struct child *jvm = jvm_start(17, "Stacks");
    child_send(jvm, "deadlocks\n");
    child_wait_for(jvm, "DONE deadlocks\n");
    struct pty *pty = pty_heaptop(120, 40, textf("%d --view pacing", jvm->pid));
    pty_wait_for(pty, "Deadlock: 4 threads");
    pty_wait_for(pty, "Where they waited");
    pty_click_on(pty, "dead-a  ");
    pty_wait_for(pty, "Enter stack");
    pty_press(pty, "\r", "deadlocked, waiting for a java.lang.Object, held by \"dead-b\"");
    pty_press(pty, ESCAPE, "Where they waited");
    pty_quit(pty);
    child_stop(jvm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(enter_on_a_thread_opens_its_stack),
        cmocka_unit_test(enter_on_a_lock_opens_its_owners_stack),
    };
    return run_tests_in(tests);
}
