#include "screen/support/pty.h"
#include "support/jvm.h"

static struct child *start_holders(void)
{
    struct child *jvm = jvm_start(17, "-XX:+UseG1GC -Xms128m -Xmx128m Holders 50000");
    child_send(jvm, "gc\n");
    child_wait_for(jvm, "DONE 1\n");
    return jvm;
}

static void a_trace_is_asked_for_and_can_be_walked(void **state)
{
    struct child *jvm = start_holders();
    struct pty *pty = pty_heaptop(140, 60, textf("%d", jvm->pid));
    pty_wait_for(pty, "Overview");
    pty_press(pty, "H", "more memory");
    pty_press(pty, "y", "static Holders$Cache.entries");
    pty_wait_for(pty, "Session.data");
    pty_wait_for(pty, "put away");
    pty_press(pty, "j", "open or close");
    pty_send(pty, "h");
    pty_wait_for_no(pty, "Session.data");
    pty_press(pty, "l", "Session.data");
    pty_press(pty, "H", "Not traced");
    pty_quit(pty);
    child_stop(jvm);
}

static void enter_on_a_class_shows_who_holds_it(void **state)
{
    struct child *jvm = start_holders();
    struct pty *pty = pty_heaptop(140, 60, textf("%d --view heap", jvm->pid));
    pty_wait_for(pty, "double[]");
    pty_press(pty, "/", "Filter");
    pty_send(pty, "doubl");
    pty_wait_for_no(pty, "short[]");
    pty_press(pty, "\r", "who holds it");
    pty_send(pty, "j");
    pty_press(pty, "\r", "y: yes");
    pty_press(pty, "y", "Row.cells");
    pty_wait_for(pty, "thread importer");
    pty_wait_for_no(pty, "Session.data");
    pty_quit(pty);
    child_stop(jvm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trace_is_asked_for_and_can_be_walked),
        cmocka_unit_test(enter_on_a_class_shows_who_holds_it),
    };
    return run_tests_in(tests);
}
