/* What a report says of a cgroup's limits. */
#include "unit/report/support/reports.h"

/* The RSS rises by 10 MiB a second to 1,200 MiB, beside 500 MiB of the cgroup's other processes. */
static void growth(struct frame *frame, int tick)
{
    frame_set(frame, "process.rss", (600 + tick) * MIB);
    frame_set(frame, "cgroup.memory.used", (1100 + tick) * MIB);
    frame_set(frame, "cgroup.memory.limit", 2000 * MIB);
}

static void growth_under_memory_high(struct frame *frame, int tick)
{
    growth(frame, tick);
    frame_set(frame, "cgroup.memory.high", 2000 * MIB);
}

static void the_time_to_the_limit_goes_by_the_cgroups_charge(void **state)
{
    const char *path = made_up_recording("max", 60, growth);
    assert_near(number_at(report_json(path), "findings.0.figures.time_until_full"), 30, 1);
    assert_contains(run_heaptop(textf("report %s", path)).output, "killed");
}

static void memory_high_kills_nothing(void **state)
{
    const char *path = made_up_recording("high", 60, growth_under_memory_high);
    const char *text = run_heaptop(textf("report %s", path)).output;
    assert_contains(text, "slowed");
    assert_lacks(text, "killed");
}

static void leak_until_killed(struct frame *frame, int tick)
{
    frame_set(frame, "heap.live", (100 + 0.4 * tick) * MIB);
    frame_set(frame, "process.rss", (200 + 0.4 * tick) * MIB);
    frame_set(frame, "cgroup.memory.limit", 440 * MIB);
    if (tick % 50 == 0) {
        add_wait(frame, EVENT_PAUSE, "Pause Full", 0.01);
    }
    if (tick == 600) {
        struct event *exit = add_wait(frame, EVENT_EXIT, "Exited", 0);
        text_copy(exit->cause, sizeof exit->cause, EXIT_OOM_KILL);
    }
}

static void a_leak_that_ends_in_a_kill_says_both(void **state)
{
    json_t *report = report_json(made_up_recording("killed", 60, leak_until_killed));
    assert_string_equal(text_at(report, "findings.0.id"), "heap-leak");
    assert_contains(text_at(report, "findings.0.title"), "The kernel killed");
    assert_lacks(text_at(report, "findings.0.title"), "full in");
}

static void throttling_summed_over_cpus(struct frame *frame, int tick)
{
    if (tick > 0) {
        struct event *event = add_wait(frame, EVENT_THROTTLE, "CPU throttled", 0.172);
        event->start = frame->uptime - 0.1;
        event->span = 0.1;
    }
}

static void a_throttled_share_is_at_most_all_of_the_time(void **state)
{
    json_t *report = report_json(made_up_recording("throttled", 20, throttling_summed_over_cpus));
    assert_near(number_at(report, "summary.throttled"), 1, 0.001);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_time_to_the_limit_goes_by_the_cgroups_charge),
        cmocka_unit_test(memory_high_kills_nothing),
        cmocka_unit_test(a_leak_that_ends_in_a_kill_says_both),
        cmocka_unit_test(a_throttled_share_is_at_most_all_of_the_time),
    };
    return run_tests_in(tests);
}
