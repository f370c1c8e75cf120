#include "live/support/waits_checks.h"

static double sum_pauses(const struct frame *frame, bool *saw_gap)
{
    double count = 0;
    for (size_t i = 0; i < frame->event_count; i++) {
        const struct event *event = &frame->events[i];
        count += event_is_pause_time(event) ? fmax(1, event->count) : 0;
        *saw_gap |= event->kind == EVENT_GAP && event->duration > 0;
    }
    return count;
}

static void an_overrun_ring_leaves_a_gap_that_the_counters_fill(void **state)
{
    struct child *jvm = jvm_start(17, "-XX:+UseSerialGC -Xmx32m Sleeper");
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = watch_next(sampler);
    assert_same(frame_number(frame, "gc.pause.count"), 0);
    const char *collect = textf("%s %d -f /dev/stdin", jdk_tool(17, "jcmd"), jvm->pid);
    assert_int_equal(run_shell(textf("echo GC.run | %s", collect)).status, 0);
    bool saw_gap = false;
    double pauses = 0;
    watch_until(sampler, frame, (pauses += sum_pauses(frame, &saw_gap)) >= 1);
    require(!saw_gap);
    assert_int_equal(run_shell(textf("yes GC.run | head -n 25 | %s", collect)).status, 0);
    frame = watch_next(sampler);
    const double asked = frame->uptime;
    pauses += sum_pauses(frame, &saw_gap);
    watch_until(sampler, frame,
                (pauses += sum_pauses(frame, &saw_gap), frame->uptime > asked + 0.6));
    require(saw_gap);
    assert_same(pauses, 26);
    watch_end(sampler);
    child_stop(jvm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_overrun_ring_leaves_a_gap_that_the_counters_fill),
    };
    return run_tests_in(tests) +
           run_test_on_setups("passive", check_passive_timeline,
                              "jdk17-g1 jdk17-shenandoah jdk17-zgc") +
           run_test_on_setups("attached", check_attached_timeline,
                              "jdk17-g1 jdk17-shenandoah jdk25-zgc");
}
