/* The memory source on real JVMs. slow/hotspot_test.c has every JDK and collector. */
#include "live/support/exports.h"
#include "live/support/memory_checks.h"
#include "source/jvm/vm/libjvm_file.h"
#include "support/testing.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static struct watched start_quiet(const char *label, const char *flags)
{
    return watched_start(jvm_setup_labelled(label), textf(QUIET_FLAGS " %s Quiet", flags));
}

static void test_brief_churn(void **state)
{
    check_thread_churn(*state, 0.5);
}

static void test_stripped_library(void **state)
{
    check_stripped_library(jvm_setup_labelled("jdk21-shenandoah"));
}

static void test_pid_namespace(void **state)
{
    check_pid_namespace(jvm_setup_labelled("jdk17-g1"));
}

/* As after a package upgrade. */
static void test_replaced_library(void **state)
{
    const char *java = java_with_own_library(17, "upgraded", "true");
    struct child *jvm = child_start(
        textf("exec '%s' -cp '%s' -XX:+UseG1GC " QUIET_FLAGS " Quiet", java, WORKLOADS_JAR));
    child_wait_for(jvm, "READY");
    const char *library = scratch_path("upgraded17/lib/server/libjvm.so");
    assert_int_equal(unlink(library), 0);
    assert_int_equal(run_shell(textf("cp '%s' '%s'", HEAPTOP_PROGRAM, library)).status, 0);
    struct watched watched = watched_adopt(jvm, jvm->pid, 17);
    check_threads_against_bean(&watched);
    require(watched_region_sum(&watched, "used", NULL) > 20 * MIB);
    if (frame_text(watched.frame, "safepoint.operation") == NULL) {
        assert_contains(text_get(&scalars_find(&watched.frame->metrics, "gc.cycle")->note),
                        "replaced");
    }
    watched_stop(&watched);
}

static void test_counters_without_a_file(void **state)
{
    struct watched watched = start_quiet("jdk17-serial", "-XX:+PerfDisableSharedMem");
    const double before = frame_number(watched.frame, "gc.full.count");
    watched_command(&watched, "gc");
    assert_same(frame_number(watched.frame, "gc.full.count"), before + 1);
    assert_string_equal(scalars_text(&watched.frame->counters, "sun.rt.javaCommand"), "Quiet");
    watched_stop(&watched);
}

static void test_deleted_counter_file(void **state)
{
    struct child *jvm = jvm_start(17, QUIET_FLAGS " Quiet");
    assert_int_equal(run_shell(textf("rm /tmp/hsperfdata_\"$(id -un)\"/%d", jvm->pid)).status, 0);
    struct watched watched = watched_adopt(jvm, jvm->pid, 17);
    require(frame_number(watched.frame, "class.loaded") > 100);
    watched_stop(&watched);
}

static void test_no_counters_at_all(void **state)
{
    const struct jvm_setup *setup = *state;
    struct watched watched = start_quiet(setup->label, "-XX:-UsePerfData");
    const struct frame *frame = watched.frame;
    assert_string_equal(frame_text(frame, "gc.collector"), setup->collector);
    require(text_starts_with(frame_text(frame, "jvm.version"),
                             setup->jdk == 8 ? "1.8.0_" : textf("%d.", setup->jdk)));
    assert_contains(frame_text(frame, "jvm.name"), "Server VM");
    assert_contains(frame_text(frame, "jvm.arguments"), "-XX:-UsePerfData");
    assert_string_equal(frame_text(frame, "jvm.command"), "Quiet");
    assert_same(frame_number(frame, "heap.max"), 256 * MIB);
    assert_absent(frame_number(frame, "class.loaded"));
    check_threads_against_bean(&watched);
    watched_command(&watched, "waste 8");
    watched_command(&watched, "gc");
    assert_near(frame_number(watched.frame, "heap.live"), 26 * MIB, 5 * MIB);
    watched_stop(&watched);
}

static double counted_capacity(const struct frame *frame)
{
    return scalars_number(&frame->counters, "sun.gc.generation.0.capacity") +
           scalars_number(&frame->counters, "sun.gc.generation.1.capacity");
}

static void test_g1_grows_marks_and_shrinks(void **state)
{
    struct watched watched = watched_start(*state, "-Xms16m -Xmx256m -Xint Quiet");
    watched_command(&watched, "keep 90");
    wait_until(text_equals(frame_text(watched_sample(&watched), "gc.phase"), "idle"));
    check_regions_against_jcmd(&watched);
    const double grown = frame_number(watched.frame, "heap.committed");
    watched_command(&watched, "drop");
    watched_command(&watched, "gc");
    const double shrunk = frame_number(watched.frame, "heap.committed");
    require(shrunk < grown / 2);
    assert_near(shrunk, counted_capacity(watched.frame), 64);
    assert_same(watched_region_sum(&watched, "size", "uncommitted"), 256 * MIB - shrunk);
    watched_stop(&watched);
}

static void test_a_concurrent_marking_is_seen(void **state)
{
    struct watched watched =
        watched_start(*state, "-Xmx160m -XX:InitiatingHeapOccupancyPercent=1 Pressure 60 40 1");
    wait_until(text_equals(frame_text(watched_sample(&watched), "gc.phase"), "mark"));
    watched_stop(&watched);
}

static void test_renaming_and_the_last_frame(void **state)
{
    struct watched watched = start_quiet("jdk25-g1", "");
    const double bytes = watched_thread_number(&watched, SMALL_THREAD, "alloc_total");
    watched_command(&watched, "rename");
    wait_until(watched_sample(&watched) &&
               watched_thread_number(&watched, "renamed-é", "alloc_total") == bytes);
    kill(watched.pid, SIGKILL);
    wait_until(text_equals(frame_text(watched_sample(&watched), "process.state"), "exited"));
    assert_same(watched_thread_number(&watched, "renamed-é", "alloc_total"), bytes);
    require(watched_region_sum(&watched, "used", NULL) > 20 * MIB);
    watched_stop(&watched);
}

static void test_a_light_sampler_gives_the_totals(void **state)
{
    struct watched watched = watched_start(*state, QUIET_FLAGS " Quiet");
    watched_command(&watched, "keep 90");
    watched_command(&watched, "gc");
    const struct source_options options = {
        .requests = REQUEST_READ_MEMORY, .patient = true, .light = true};
    struct error err;
    struct sampler *light = sampler_open(watched.pid, &options, &err);
    assert_ok(light != NULL, &err);
    const struct frame *frame = sampler_sample(light);
    const double used = frame_number(watched.frame, "heap.used");
    assert_near(frame_number(frame, "heap.used"), used, used / 20);
    assert_near(frame_number(frame, "alloc.total"), frame_number(watched.frame, "alloc.total"),
                MIB);
    assert_null(frame_table(frame, "regions"));
    assert_null(frame_table(frame, "flags"));
    sampler_close(light);
    watched_stop(&watched);
}

static void test_symbols_are_read_once_for_a_build(void **state)
{
    struct child *jvm = jvm_start(17, QUIET_FLAGS " Quiet");
    const struct source_options options = {
        .requests = REQUEST_READ_MEMORY, .patient = true, .libraries = libjvm_cache_new()};
    double bytes[2];
    for (size_t i = 0; i < COUNT_OF(bytes); i++) {
        struct error err;
        const double before = kernel_bytes_read();
        struct sampler *sampler = sampler_open(jvm->pid, &options, &err);
        assert_ok(sampler != NULL, &err);
        assert_non_null(frame_text(sampler_sample(sampler), "safepoint.operation"));
        bytes[i] = kernel_bytes_read() - before;
        sampler_close(sampler);
    }
    require(bytes[1] < bytes[0] / 4);
    libjvm_cache_free(options.libraries);
    child_stop(jvm);
}

static char *traced_calls(pid_t pid, const char *options)
{
    const char *trace = scratch_path("trace");
    const struct outcome outcome = run_shell(textf(
        "ASAN_OPTIONS=detect_leaks=0 strace -f -o '%s' -e trace=%%signal,ptrace,openat,openat2,"
        "connect,process_vm_readv,process_vm_writev '%s' export %d --count 3 %s",
        trace, HEAPTOP_PROGRAM, pid, options));
    assert_int_equal(outcome.status, 0);
    return read_file(trace, NULL);
}

static void test_watching_only_reads(void **state)
{
    static const char *const forbidden[] = {
        "kill(",    "sigqueueinfo(", "send_signal(", "ptrace(", "process_vm_writev(",
        "connect(", "O_WRONLY",      "O_RDWR",       "O_CREAT"};
    struct child *jvm = jvm_start(17, "-XX:+UseShenandoahGC " QUIET_FLAGS " Quiet");
    const char *calls = traced_calls(jvm->pid, "");
    assert_contains(calls, textf("process_vm_readv(%d,", jvm->pid));
    for (size_t i = 0; i < COUNT_OF(forbidden); i++) {
        assert_lacks(calls, forbidden[i]);
    }
    assert_lacks(traced_calls(jvm->pid, "--no-memory"), "process_vm_readv(");
    child_stop(jvm);
}

static void deny_own_memory_reads(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog program = {.len = COUNT_OF(rules), .filter = rules};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

static void test_a_refusal_leaves_the_counters(void **state)
{
    struct child *jvm = jvm_start(17, QUIET_FLAGS " Quiet");
    const char *output = scratch_path("refused.jsonl");
    const char *pid = textf("%d", jvm->pid);
    const pid_t confined = fork();
    if (confined == 0) {
        deny_own_memory_reads();
        if (freopen(output, "w", stdout) != NULL) {
            execl(HEAPTOP_PROGRAM, "heaptop", "export", pid, "--count", "1", NULL);
        }
        _exit(EXIT_FAILURE);
    }
    int status = 0;
    assert_int_equal(waitpid(confined, &status, 0), confined);
    assert_int_equal(status, 0);
    const char *frame = read_file(output, NULL);
    assert_contains(frame, "\"heap.used\":");
    assert_contains(frame, "a seccomp filter");
    assert_lacks(frame, "alloc_total");
    child_stop(jvm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_stripped_library),
        cmocka_unit_test(test_pid_namespace),
        cmocka_unit_test(test_replaced_library),
        cmocka_unit_test(test_counters_without_a_file),
        cmocka_unit_test(test_deleted_counter_file),
        cmocka_unit_test(test_renaming_and_the_last_frame),
        cmocka_unit_test(test_symbols_are_read_once_for_a_build),
        cmocka_unit_test(test_watching_only_reads),
        cmocka_unit_test(test_a_refusal_leaves_the_counters),
    };
    return run_tests_in(tests) +
           run_test_on_setups("quiet", test_quiet_jvm,
                              "jdk8-g1 jdk11-parallel jdk17-zgc jdk25-shenandoah-gen jdk25-zgc") +
           run_test_on_setups("no counters", test_no_counters_at_all, "jdk8-serial jdk21-g1") +
           run_test_on_setups("light", test_a_light_sampler_gives_the_totals,
                              "jdk17-g1 jdk25-shenandoah") +
           run_test_on_setups("resizing", test_g1_grows_marks_and_shrinks, "jdk11-g1 jdk25-g1") +
           run_test_on_setups("marking", test_a_concurrent_marking_is_seen,
                              "jdk17-g1 jdk21-zgc-gen") +
           run_test_on_setups("pacing", test_pacing_on_a_stock_jvm, "jdk17-shenandoah") +
           run_test_on_setups("evacuation", test_evacuation_by_a_reading_thread,
                              "jdk21-shenandoah") +
           run_test_on_setups("churn", test_brief_churn, "jdk8-g1 jdk21-g1") +
           run_test_on_setups("damaged", test_damaged_reads, "jdk17-shenandoah jdk25-zgc");
}
