/* A JVM in a program whose first thread ends while the others run on. */
#include "live/support/exports.h"
#include "support/frames.h"
#include "support/isolation.h"

#include <signal.h>
#include <unistd.h>

static const char *embedder_command(const char *option)
{
    need_workloads();
    return textf("%s \"$(dirname \"$(realpath '%s')\")/../lib/server/libjvm.so\" '%s' %s",
                 need_program(BUILD_ROOT "/tests/programs/embedder"), jdk_tool(17, "java"),
                 WORKLOADS_JAR, option);
}

static struct child *start_embedder(const char *option)
{
    struct child *jvm = child_start(textf("exec %s", embedder_command(option)));
    child_wait_for(jvm, "READY");
    return jvm;
}

static void end_first_thread(const struct child *jvm)
{
    require(kill(jvm->pid, SIGUSR1) == 0);
    wait_until(strstr(read_file(textf("/proc/%d/stat", jvm->pid), NULL), ") Z") != NULL);
}

/* The tasks are listed in order of their start. */
static pid_t second_thread(pid_t pid)
{
    return (pid_t)strtol(run_shell(textf("ls -U /proc/%d/task | sed -n 2p", pid)).output, NULL, 10);
}

static void it_is_listed_and_read_in_full(void **state)
{
    isolation_require();
    struct child *jvm = start_embedder(*state);
    end_first_thread(jvm);
    const json_t *listed = json_kept(run_heaptop("list --format json").output);
    assert_int_equal(json_array_size(listed), 1);
    assert_same(json_number_at(json_array_get(listed, 0), "pid"), jvm->pid);
    assert_same(json_number_at(json_array_get(listed, 0), "heap_max"), 64 * MIB);

    const json_t *frame = exported_frame("", "", jvm->pid);
    const pid_t thread = second_thread(jvm->pid);
    const double rss = kernel_bytes(thread, "smaps_rollup", "Rss");
    assert_near(exported_number(frame, "process.rss"), rss, 0.02 * rss);
    assert_near(exported_area(frame, NULL, "bytes"), rss, 0.02 * rss);
    assert_same(exported_number(frame, "process.swap"), kernel_bytes(thread, "status", "VmSwap"));
    assert_same(exported_area(frame, "heap", "reserved"), 64 * MIB);
    assert_contains(run_heaptop(textf("export --count 1 %d", jvm->pid)).output,
                    "\"name\":\"Reference Handler\"");
    child_stop(jvm);
}

static void it_can_be_attached_to(void **state)
{
    struct child *jvm = start_embedder("-XX:NativeMemoryTracking=summary");
    end_first_thread(jvm);
    const json_t *frame = exported_frame("", "--no-memory --attach", jvm->pid);
    require(exported_number(frame, "native.reserved") > 64 * MIB);
    child_stop(jvm);
}

static void assert_still_watched(struct sampler *sampler, struct child *jvm)
{
    const double since = watch_next(sampler)->uptime;
    const struct frame *frame = NULL;
    do {
        frame = watch_next(sampler);
        assert_string_equal(frame_text(frame, "process.state"), "running");
        assert_string_equal(cell_text(frame, "sources", "memory", "state"), "ok");
        assert_int_equal(metric_quality(frame, "heap.used"), QUALITY_EXACT);
        assert_int_equal(metric_quality(frame, "process.rss"), QUALITY_EXACT);
    } while (frame->uptime < since + 0.3);
    const double rss = kernel_bytes(second_thread(jvm->pid), "status", "VmRSS");
    assert_near(frame_number(frame, "process.rss"), rss, 0.05 * rss);
}

static void a_watch_outlives_its_oldest_threads_and_sees_the_exit(void **state)
{
    struct child *jvm = start_embedder("");
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    assert_still_watched(sampler, jvm);
    end_first_thread(jvm);
    assert_still_watched(sampler, jvm);
    const pid_t spare = second_thread(jvm->pid);
    require(kill(jvm->pid, SIGUSR1) == 0);
    wait_until(second_thread(jvm->pid) != spare);
    assert_still_watched(sampler, jvm);

    child_send(jvm, "exit 7\n");
    const struct frame *frame = NULL;
    watch_until(sampler, frame, event_of_kind(frame, EVENT_EXIT) != NULL);
    assert_string_equal(event_of_kind(frame, EVENT_EXIT)->cause, "exit status 7");
    watch_end(sampler);
    assert_int_equal(child_wait(jvm), 7);
}

int main(void)
{
    isolation_enter();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(it_is_listed_and_read_in_full, ""),
        cmocka_unit_test_prestate(it_is_listed_and_read_in_full, "-XX:+PerfDisableSharedMem"),
        cmocka_unit_test(it_can_be_attached_to),
        cmocka_unit_test(a_watch_outlives_its_oldest_threads_and_sees_the_exit),
    };
    return run_tests_in(tests);
}
