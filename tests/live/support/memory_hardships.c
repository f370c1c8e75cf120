#include "live/support/memory_checks.h"

#include "source/jvm/memory/hotspot.h"
#include "source/jvm/vm/libjvm_file.h"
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
const char *java_with_own_library(int jdk, const char *name, const char *change)
{
    const char *copy = scratch_path(textf("%s%d", name, jdk));
    const struct outcome made = run_shell(
        textf("set -e; copy='%s'; test ! -d \"$copy\" || exit 0;"
              "home=$(dirname \"$(dirname \"$(readlink -f '%s')\")\"); cp -rs \"$home\" \"$copy\";"
              "cd \"$home\"; for file in bin/java $(find . -name libjli.so -o -name libjvm.so); do "
              "cp --remove-destination \"$file\" \"$copy/$file\"; done;"
              "%s $(find \"$copy\" -name libjvm.so)",
              copy, jdk_tool(jdk, "java"), change));
    if (made.status != 0) {
        fail_with("cannot copy JDK %d: %s", jdk, made.errors);
    }
    return textf("%s/bin/java", copy);
}

void check_stripped_library(const struct jvm_setup *setup)
{
    struct child *jvm = child_start(textf("exec '%s' -cp '%s' %s " QUIET_FLAGS " Quiet",
                                          java_with_own_library(setup->jdk, "stripped", "strip"),
                                          WORKLOADS_JAR, setup->flags));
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

struct vandal {
    uint64_t seed;
    size_t one_in; /* reads is spoilt */
};

static size_t copy_with_damage(const struct reader *reader, const struct range *ranges,
                               size_t count, void *into)
{
    struct vandal *vandal = (struct vandal *)reader->context;
    const struct reader honest = reader_of_process(reader->pid);
    const size_t copied = honest.copy(&honest, ranges, count, into);
    if (copied == 0 || random_below(&vandal->seed, vandal->one_in) != 0) {
        return copied;
    }
    random_damage(&vandal->seed, into, copied);
    return random_below(&vandal->seed, 8) != 0 ? copied : random_below(&vandal->seed, copied);
}

static void sample_with_damage(struct vm *vm, const struct process *process, struct vandal *vandal)
{
    struct frame *upstream = frame_new();
    struct frame *part = frame_new();
    const struct source_options options = {0};
    struct jvm jvm = {0};
    struct source_context context = {
        .process = process, .runtime = &jvm.runtime, .options = &options, .upstream = upstream};
    struct hotspot *hotspot = hotspot_adopt(vm, &context);
    vandal->one_in = 3;
    for (int i = 0; i < 20; i++) {
        struct error err;
        context.uptime += 0.5;
        hotspot_source.sample(hotspot, &context, part, &err);
        require(!(frame_number(part, "alloc.rate") < 0) && !(frame_number(part, "heap.used") < 0));
    }
    hotspot_source.close(hotspot);
    frame_free(part);
    frame_free(upstream);
}

void test_damaged_reads(void **state)
{
    struct watched watched = watched_start(*state, QUIET_FLAGS " Quiet");
    const struct process *process = sampler_process(watched.sampler);
    struct libjvm_place place;
    require(libjvm_locate(process, &place));
    struct vandal vandal = {.seed = 7};
    const struct reader reader = {.copy = copy_with_damage, .pid = watched.pid, .context = &vandal};
    size_t opened = 0;
    for (size_t round = 0; round < 30; round++) {
        struct error err;
        vandal.one_in = 5 + 2 * round;
        struct vm *vm = vm_open_at(&reader, place.start, &err);
        if (vm != NULL) {
            sample_with_damage(vm, process, &vandal);
            opened++;
        }
    }
    require(opened > 0);
    watched_stop(&watched);
}
