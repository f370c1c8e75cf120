/* The counter file alone, as when the JVM's memory may not be read. */
#include "support/frames.h"
#include "support/jvm.h"

#include <signal.h>

#define SAMPLING "-XX:+UnlockExperimentalVMOptions -XX:+ShenandoahRegionSampling "

/* What ThreadMXBean said, in bytes per second, between two times on the wall clock. */
static double true_rate(const char *output, double from, double to)
{
    double first[2] = {NAN, NAN};
    double last[2] = {NAN, NAN};
    for (const char *line = output; (line = strstr(line, "ALLOC ")) != NULL; line++) {
        char *rest = NULL;
        const double time = strtod(line + strlen("ALLOC "), &rest) / 1e3;
        const char *total = text_after(rest, " TOTAL ");
        if (total != NULL && strchr(total, '\n') != NULL && time >= from && time <= to) {
            double *point = isnan(first[0]) ? first : last;
            point[0] = time;
            point[1] = strtod(total, NULL);
        }
    }
    return (last[1] - first[1]) / (last[0] - first[0]);
}

static void test_allocation_is_within_a_tenth_of_the_truth(void **state)
{
    enum { FRAMES = 60 };
    struct child *jvm = jvm_start_setup(
        *state, "-Xms256m -Xmx256m KnownRate seconds=0 report=100 retain=1 alloc:100:1024");
    struct sampler *sampler = watch(jvm->pid, 0);
    const struct frame *frame = NULL;
    watch_until(sampler, frame,
                frame_number(frame, "gc.pause.count") > 1 && frame_number(frame, "alloc.rate") > 0);
    const double from = frame->time;
    double bytes = 0;
    for (int i = 0; i < FRAMES; i++) {
        const double before = frame->time;
        frame = watch_next(sampler);
        /* Where the counters move only at collections, the average grows old between them. */
        const enum quality quality = metric_quality(frame, "alloc.rate");
        require(quality == QUALITY_ESTIMATE ||
                (quality == QUALITY_STALE && metric_quality(frame, "heap.used") == QUALITY_STALE));
        bytes += frame_number(frame, "alloc.rate") * (frame->time - before);
    }
    const double truth = true_rate(child_output(jvm), from, frame->time);
    printf("estimate / truth: %.3f\n", bytes / (frame->time - from) / truth);
    assert_near(bytes / (frame->time - from), truth, truth / 10);
    watch_end(sampler);
    child_stop(jvm);
}

static double regions_in_state(const struct frame *frame, const char *wanted)
{
    const struct table *regions = frame_table(frame, "regions");
    double count = 0;
    for (size_t row = 0; regions != NULL && row < regions->row_count; row++) {
        const char *name = table_text(regions, table_find(regions, "state"), row);
        require(name != NULL);
        count += strcmp(name, wanted) == 0;
    }
    return count;
}

static void test_sampled_regions_and_phases_move(void **state)
{
    const struct jvm_setup *setup = *state;
    struct child *jvm = jvm_start_setup(setup, SAMPLING "-Xms256m -Xmx256m Pressure 120 60 1");
    struct sampler *sampler = watch(jvm->pid, 0);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, regions_in_state(frame, "humongous") > 0);
    assert_same(frame_number(frame, "regions.count"), 1024);
    assert_same(frame_number(frame, "regions.size"), 256 * KIB);
    /* The live set alone fills 240. */
    watch_until(sampler, frame, regions_in_state(frame, "regular") >= 240);
    assert_int_equal(table_find(frame_table(frame, "regions"), "generation") != NULL,
                     setup->generational);
    watch_until(sampler, frame, text_equals(frame_text(frame, "gc.phase"), "mark"));
    watch_until(sampler, frame, text_equals(frame_text(frame, "gc.phase"), "update-refs"));
    watch_until(sampler, frame, regions_in_state(frame, "cset") > 0);
    watch_until(sampler, frame, event_of_kind(frame, EVENT_PHASE) != NULL);
    assert_absent(frame_number(frame, "gc.full.count"));
    watch_end(sampler);
    child_stop(jvm);
}

static void test_a_pause_lies_where_the_log_has_it(void **state)
{
    struct child *jvm = jvm_start(17, "-XX:+UseSerialGC -Xmx64m -Xlog:gc::uptimenanos "
                                      "KnownRate seconds=0 retain=1 alloc:20:1024");
    struct sampler *sampler = watch(jvm->pid, 0);
    const struct frame *frame = NULL;
    const struct event *pause = NULL;
    watch_until(sampler, frame,
                (pause = event_of_kind(frame, EVENT_PAUSE)) != NULL && isnan(pause->count));
    assert_true(event_end(pause) <= frame->uptime + 0.005);
    child_stop(jvm);
    double nearest = INFINITY;
    for (const char *line = child_output(jvm); (line = strchr(line, '[')) != NULL; line++) {
        nearest = fmin(nearest, fabs(strtod(line + 1, NULL) / 1e9 - event_end(pause)));
    }
    assert_near(nearest, 0, 0.05);
}

static void test_a_counter_that_appears_later_is_picked_up(void **state)
{
    const char *classes = scratch_path("classes");
    run_shell(textf("mkdir '%s' && cd '%s' && '%s' xf '%s' Sleeper.class", classes, classes,
                    jdk_tool(17, "jar"), WORKLOADS_JAR));
    struct child *jvm = jvm_start(17, textf("-cp '%s' Sleeper", classes));
    struct sampler *sampler = watch(jvm->pid, 0);
    const struct frame *frame = watch_next(sampler);
    assert_absent(frame_number(frame, "jar.opened"));
    assert_contains(metric_note(frame, "jar.opened"), "first jar");
    child_send(jvm, "jar " WORKLOADS_JAR "\n");
    watch_until(sampler, frame, frame_number(frame, "jar.opened") == 1);
    child_stop(jvm);
}

static void test_cpu_and_rss_agree_with_ps(void **state)
{
    struct child *jvm = jvm_start(17, "-XX:+UseG1GC Sleeper");
    struct sampler *sampler = watch(jvm->pid, 0);
    const struct frame *frame = NULL;
    child_send(jvm, "spin\n");
    watch_until(sampler, frame, cell_number(frame, "threads", "spinner", "cpu") > 0);
    assert_string_equal(cell_text(frame, "threads", "spinner", "role"), "app");
    assert_string_equal(cell_text(frame, "threads", "GC Thread#0", "role"), "gc");
    kill(jvm->pid, SIGSTOP);
    watch_until(sampler, frame, text_equals(frame_text(frame, "process.state"), "stopped"));
    const double rss = strtod(run_shell(textf("ps -o rss= %d", jvm->pid)).output, NULL) * KIB;
    assert_near(frame_number(frame, "process.rss"), rss, rss / 20);
    clockid_t clock = 0;
    struct timespec cpu;
    require(clock_getcpuclockid(jvm->pid, &clock) == 0 && clock_gettime(clock, &cpu) == 0);
    assert_near(frame_number(frame, "process.cpu.time"), cpu.tv_sec + cpu.tv_nsec / 1e9, 0.05);
    kill(jvm->pid, SIGCONT);
    watch_until(sampler, frame, text_equals(frame_text(frame, "process.state"), "running"));
    child_stop(jvm);
}

/* Once the JVM is stopped, a sliding second would fall before the threads are next read. */
static void test_no_thread_uses_more_cpu_than_its_process(void **state)
{
    struct child *jvm = jvm_start(17, "Sleeper");
    struct sampler *sampler = watch(jvm->pid, 0);
    const struct frame *frame = NULL;
    child_send(jvm, "spin\n");
    watch_until(sampler, frame, cell_number(frame, "threads", "spinner", "cpu") > 0);
    kill(jvm->pid, SIGSTOP);
    for (double spinner = 1; spinner > 0; frame = watch_next(sampler)) {
        spinner = cell_number(frame, "threads", "spinner", "cpu");
        assert_true(frame_number(frame, "process.cpu.with_threads") >= spinner);
    }
    watch_until(sampler, frame, frame_number(frame, "process.cpu.with_threads") == 0);
    kill(jvm->pid, SIGCONT);
    child_stop(jvm);
}

/* The JVM is this test's child and is not reaped, so it ends as a zombie. */
static void assert_ends_with(struct sampler *sampler, const char *cause)
{
    const struct frame *frame = NULL;
    watch_until(sampler, frame, event_of_kind(frame, EVENT_EXIT) != NULL);
    assert_string_equal(event_of_kind(frame, EVENT_EXIT)->cause, cause);
    assert_string_equal(frame_text(frame, "process.state"), "exited");
    assert_true(frame_number(frame, "class.loaded") > 100);
    assert_true(frame_number(frame, "process.rss") > 0);
    assert_null(sampler_sample(sampler));
}

static void test_the_end_is_an_event_with_its_cause(void **state)
{
    struct child *orderly = jvm_start(17, "Sleeper");
    struct sampler *first = watch(orderly->pid, 0);
    watch_next(first);
    child_send(orderly, "exit 3\n");
    assert_ends_with(first, "exit status 3");

    struct child *killed = jvm_start(17, "Sleeper");
    struct sampler *second = watch(killed->pid, 0);
    watch_next(second);
    kill(killed->pid, SIGKILL);
    assert_ends_with(second, "killed by SIGKILL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_pause_lies_where_the_log_has_it),
        cmocka_unit_test(test_a_counter_that_appears_later_is_picked_up),
        cmocka_unit_test(test_cpu_and_rss_agree_with_ps),
        cmocka_unit_test(test_no_thread_uses_more_cpu_than_its_process),
        cmocka_unit_test(test_the_end_is_an_event_with_its_cause),
    };
    return run_tests_in(tests) +
           run_test_on_setups("allocation", test_allocation_is_within_a_tenth_of_the_truth,
                              "jdk8-parallel jdk17-serial jdk17-g1 jdk21-shenandoah "
                              "jdk25-parallel") +
           run_test_on_setups("region sampling", test_sampled_regions_and_phases_move,
                              "jdk17-shenandoah jdk25-shenandoah-gen");
}
