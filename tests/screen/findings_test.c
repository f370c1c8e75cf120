/* The top finding in the overview, and going to it. */
#include "screen/support/pty.h"
#include "support/jvm.h"
#include "unit/report/support/reports.h"
#include "unit/ui/support/calm.h"

static void spike(struct frame *frame, int tick)
{
    if (tick == 305) {
        add_wait(frame, EVENT_PAUSE, "Young", 0.4);
    }
}

static void runs(struct frame *frame, int tick)
{
    frame_set_text(frame, "process.state", "running");
}

static char *overview_at(const char *path, const char *time)
{
    return run_heaptop(textf("snapshot %s --at %s", path, time)).output;
}

static void test_it_shows_from_its_moment_until_it_is_old(void **state)
{
    const char *path = made_up_recording("long", 400, spike);
    assert_contains(overview_at(path, "20s"), "No findings in the last 20");
    assert_contains(overview_at(path, "40s"),
                    "! long-pause  1 long GC pause, of 400 ms  at 12:00:30");
    assert_contains(overview_at(path, "170s"), "long-pause");
    assert_contains(overview_at(path, "340s"), "No findings");
}

static void test_a_healthy_jvm_says_so_and_shows_nothing_red_or_amber(void **state)
{
    const char *path = made_up_recording("healthy", 60, runs);
    assert_contains(overview_at(path, "50s"), "✓ Healthy");
    assert_calm(path);
}

static void test_enter_goes_to_the_moment_in_its_view(void **state)
{
    struct pty *pty =
        pty_heaptop(120, 36, textf("replay %s", made_up_recording("short", 60, spike)));
    pty_press(pty, ":50s\r", "long-pause");
    pty_wait_for(pty, "go to finding");
    pty_send(pty, "\r");
    pty_wait_for_no(pty, "long-pause");
    pty_wait_for(pty, "12:00:30");
    pty_wait_for(pty, "p99");
    pty_press(pty, ESCAPE, "long-pause");
    pty_wait_for(pty, "12:00:50");
    pty_quit(pty);
}

static void test_a_live_jvm_has_it_in_overview_and_report(void **state)
{
    struct child *jvm =
        jvm_start(17, "-XX:+UseG1GC -Xmx64m KnownRate seconds=0 gcAt=1 slow:1:1024");
    struct pty *pty = pty_heaptop(120, 36, textf("%d", jvm->pid));
    pty_wait_for(pty, "! ");
    pty_wait_for(pty, "go to finding");
    pty_quit(pty);
    /* The collection is over by its second report, and the JVM remembers it. */
    wait_until(strstr(child_wait_for(jvm, "TOTAL") + 1, "TOTAL") != NULL);
    const struct outcome report = run_heaptop(textf("report %d --duration 1s", jvm->pid));
    assert_contains(report.output, "1 full collection stopped the application");
    child_stop(jvm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_it_shows_from_its_moment_until_it_is_old),
        cmocka_unit_test(test_a_healthy_jvm_says_so_and_shows_nothing_red_or_amber),
        cmocka_unit_test(test_enter_goes_to_the_moment_in_its_view),
        cmocka_unit_test(test_a_live_jvm_has_it_in_overview_and_report),
    };
    return run_tests_in(tests);
}
