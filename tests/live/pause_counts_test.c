/* Each pause counts once, whichever sources tell of it, and however late. */
#include "live/support/count_checks.h"
#include "support/testing.h"

static struct child *start(const char *label, const char *flags, const char *steps)
{
    return counted_jvm_start(jvm_setup_labelled(label), flags, true, steps);
}

static void assert_late_join(const char *label, const char *steps)
{
    struct child *jvm = start(label, "-Xmx32m", steps);
    child_wait_for(jvm, "DONE");
    const struct record_run recorder = record_run_start(jvm, "--duration 2s");
    assert_int_equal(child_wait(recorder.child), 0);
    const struct recorded_pauses seen = recorded_pauses(&recorder);
    assert_pauses_agree("the metrics", seen.metrics, counted_jvm_pauses(jvm, INFINITY));
    assert_int_equal(seen.quality, QUALITY_EXACT);
    require(seen.events.count <= seen.metrics.count);
    child_stop(jvm);
}

static void joining_late_counts_the_log_and_the_rings_once(void **state)
{
    assert_late_join("jdk17-serial", "gcs:4300");
    assert_late_join("jdk21-shenandoah", "gcs:250");
}

static struct recorded_pauses record_steps(struct child *jvm, const char *options)
{
    const struct record_run recorder = record_run_start(jvm, options);
    record_run_wait(&recorder);
    counted_jvm_resume(jvm, "DONE");
    record_run_stop(&recorder);
    const struct recorded_pauses seen = one_figure_of(&recorder);
    assert_pauses_agree(options, seen.metrics, counted_jvm_pauses(jvm, INFINITY));
    child_stop(jvm);
    return seen;
}

static void thousands_of_pauses_in_one_frame_count_once(void **state)
{
    record_steps(start("jdk17-g1", "-Xmx16m", "wait gcs:6000"), "--interval 1m");
    record_steps(start("jdk25-zgc", "-Xmx32m", "wait gcs:500:3000"), "--interval 1m");
}

static void there_is_no_gap_where_the_log_has_it_all(void **state)
{
    const struct recorded_pauses seen =
        record_steps(start("jdk21-shenandoah", "-Xmx32m", "wait gcs:150:3000"), "--interval 1m");
    assert_int_equal(seen.gaps, 0);
    assert_int_equal(seen.sums, 0);
}

static void the_total_is_the_sum_of_the_events(void **state)
{
    const struct recorded_pauses seen =
        record_steps(start("jdk17-serial", "-Xmx32m -Xmn2m", "wait rate:2:2500"), "");
    assert_near(seen.metrics.time, seen.events.time, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joining_late_counts_the_log_and_the_rings_once),
        cmocka_unit_test(thousands_of_pauses_in_one_frame_count_once),
        cmocka_unit_test(there_is_no_gap_where_the_log_has_it_all),
        cmocka_unit_test(the_total_is_the_sum_of_the_events),
    };
    return run_tests_in(tests) +
           run_test_on_setups("without a log", check_counts_without_a_log,
                              "jdk17-g1 jdk21-shenandoah jdk25-zgc") +
           run_test_on_setups("with a log", check_counts_with_a_log, "jdk17-parallel");
}
