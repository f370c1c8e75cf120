#include "live/support/memory_checks.h"

#include "support/testing.h"

/* 64 arrays of 1 KiB with their headers, and whatever a thread needs to start and end. */
#define BRIEF_THREAD_BYTES (64 * 1040.0)
#define BRIEF_THREAD_MOST (2 * BRIEF_THREAD_BYTES)

static size_t check_brief_threads(const struct table *threads)
{
    size_t seen = 0;
    for (size_t row = 0; row < threads->row_count; row++) {
        const char *name = table_text(threads, table_find(threads, "name"), row);
        const double bytes = table_number(table_find(threads, "alloc_total"), row);
        if (name != NULL && text_starts_with(name, "brief-") && !isnan(bytes)) {
            assert_near(bytes, 0, BRIEF_THREAD_MOST);
            seen++;
        }
    }
    return seen;
}

void check_thread_churn(const struct jvm_setup *setup, double seconds)
{
    struct watched watched = watched_start(setup, QUIET_FLAGS " Quiet");
    const double small = watched_thread_number(&watched, SMALL_THREAD, "alloc_total");
    watched_command(&watched, "churn");
    const double first_total = frame_number(watched.frame, "alloc.total");
    const double first_started = frame_number(watched.frame, "threads.started");
    double started = 0;
    size_t seen = 0;
    for (const double end = clock_monotonic() + seconds;
         clock_monotonic() < end || seen == 0 || started < 1000; clock_sleep(0.005)) {
        require(clock_monotonic() < end + DEADLINE);
        const struct frame *frame = watched_sample(&watched);
        seen += check_brief_threads(frame_table(frame, "threads"));
        started = frame_number(frame, "threads.started") - first_started;
        assert_same(watched_thread_number(&watched, SMALL_THREAD, "alloc_total"), small);
        assert_int_equal(watched_quality(&watched, "alloc.total"), QUALITY_EXACT);
    }
    assert_near((frame_number(watched.frame, "alloc.total") - first_total) / started,
                BRIEF_THREAD_BYTES, BRIEF_THREAD_BYTES / 4);
    watched_stop(&watched);
}

/* Links to the JDK's files, but for the launcher and libjvm, whose own paths lead to the rest. */
static const char *stripped_java(int jdk)
{
    const char *copy = scratch_path(textf("stripped%d", jdk));
    const struct outcome made = run_shell(
        textf("set -e; copy='%s'; test ! -d \"$copy\" || exit 0;"
              "home=$(dirname \"$(dirname \"$(readlink -f '%s')\")\"); cp -rs \"$home\" \"$copy\";"
              "cd \"$home\"; for file in bin/java $(find . -name libjli.so -o -name libjvm.so); do "
              "cp --remove-destination \"$file\" \"$copy/$file\"; done;"
              "strip $(find \"$copy\" -name libjvm.so)",
              copy, jdk_tool(jdk, "java")));
    if (made.status != 0) {
        fail_with("cannot copy JDK %d: %s", jdk, made.errors);
    }
    return textf("%s/bin/java", copy);
}

void check_stripped_library(const struct jvm_setup *setup)
{
    struct child *jvm = child_start(textf("exec '%s' -cp '%s' %s " QUIET_FLAGS " Quiet",
                                          stripped_java(setup->jdk), WORKLOADS_JAR, setup->flags));
    child_wait_for(jvm, "READY");
    struct watched watched = watched_adopt(jvm, jvm->pid, setup->jdk);
    const struct scalar *operation = scalars_find(&watched.frame->metrics, "safepoint.operation");
    assert_contains(text_get(&operation->note), "stripped");
    check_threads_against_bean(&watched);
    assert_int_equal(watched_quality(&watched, "alloc.total"), QUALITY_LOWER_BOUND);
    watched_command(&watched, "gc");
    check_regions_against_jcmd(&watched);
    if (text_equals(setup->collector, "Shenandoah")) {
        assert_same(watched_thread_number(&watched, "locked-out", "paced_time"), 0);
    }
    watched_stop(&watched);
}

void check_pid_namespace(const struct jvm_setup *setup)
{
    static const char unshare[] = "unshare --user --map-root-user --pid --fork --mount-proc";
    if (run_shell(textf("%s true", unshare)).status != 0) {
        print_message("pid namespaces are not allowed here\n");
        skip();
    }
    struct child *wrapper = child_start(
        textf("exec %s --kill-child %s", unshare,
              jvm_command(setup->jdk, textf("%s -XX:+PerfDisableSharedMem " QUIET_FLAGS " Quiet",
                                            setup->flags))));
    child_wait_for(wrapper, "READY");
    const pid_t pid = (pid_t)strtol(
        read_file(textf("/proc/%d/task/%d/children", wrapper->pid, wrapper->pid), NULL), NULL, 10);
    struct watched watched = watched_adopt(wrapper, pid, setup->jdk);
    assert_int_equal(sampler_process(watched.sampler)->inner_pid, 1);
    check_threads_against_bean(&watched);
    const double tid = watched_thread_number(&watched, "humongous", "tid");
    assert_string_equal(read_file(textf("/proc/%d/task/%.0f/comm", pid, tid), NULL), "humongous\n");
    require(watched_region_sum(&watched, "used", NULL) > 20 * MIB);
    watched_stop(&watched);
}
