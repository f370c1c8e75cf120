#include "live/support/agent_checks.h"

#include <signal.h>
#include <unistd.h>

static void test_estimates_match_the_jvms_count_and_a_leak_comes_first(void **state)
{
    check_sites(21, "-XX:+UseG1GC -XX:-UseCompressedClassPointers -Xshare:off");
}

static void test_it_goes_on_and_off_under_load_also_by_kill_9(void **state)
{
    check_on_and_off(17, "-XX:+UseG1GC", 3);
}

static void test_barrier_figures_match_their_witnesses(void **state)
{
    check_barriers(25, "");
}

static struct outcome export_stacks(pid_t pid)
{
    return run_heaptop(textf("export %d --agent --format collapsed --duration 1s", pid));
}

/* It says why, and the JVM runs on. */
static void assert_refused(struct child *jvm, const char *why)
{
    /* On a busy machine, a run may end before the JVM has answered. */
    struct outcome outcome;
    wait_until((outcome = export_stacks(jvm->pid), strstr(outcome.errors, why) != NULL));
    assert_int_equal(outcome.status, 1);
    assert_string_equal(outcome.output, "");
    require(sites_run(jvm, "large", 1) > 0);
}

static void test_jdk_8_is_refused(void **state)
{
    struct child *jvm = jvm_start(8, "-agentpath:" AGENT_LIBRARY "=barriers,sampling Sites");
    assert_refused(jvm, "needs JDK 11 or later");
    assert_string_equal(child_errors(jvm), "");
    child_stop(jvm);
}

static void test_a_jvm_that_forbids_loading_is_refused_and_left_clean(void **state)
{
    struct child *jvm = jvm_start(21, "-XX:-EnableDynamicAgentLoading Sites");
    assert_refused(jvm, "start it as 'heaptop --agent -- java ...'");
    assert_lacks(run_shell(textf("cat /proc/%d/maps", jvm->pid)).output, "heaptop-agent");
    child_stop(jvm);
}

static void test_another_profiler_keeps_the_sampler(void **state)
{
    struct child *jvm = jvm_start(17, "-agentpath:" OTHER_PROFILER " Sites");
    assert_refused(jvm, "another profiler holds");
    child_stop(jvm);
}

static void test_a_second_heaptop_and_a_second_load_disturb_nothing(void **state)
{
    struct child *jvm = jvm_start(17, "-agentpath:" AGENT_LIBRARY " Sites");
    struct sampler *sampler = watch_allocations(jvm->pid, 64 << 10);
    assert_refused(jvm, "another heaptop is using");
    require(load_library(jvm->pid, AGENT_LIBRARY));
    assert_string_equal(
        run_shell(textf("cat /proc/%d/task/*/comm | grep -c 'heaptop agent'", jvm->pid)).output,
        "1\n");
    sites_run(jvm, "deep", 20);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, sites_sum(frame, "Sites.deep:", "bytes") > 15 * MIB);
    sampler_close(sampler);
    child_stop(jvm);
}

static void test_a_full_buffer_holds_no_thread_up_and_is_accounted_for(void **state)
{
    struct child *jvm = jvm_start(17, "-Xmx64m Sites");
    const char *recording = scratch_path("full.heaptop");
    struct child *heaptop = child_start(
        textf("exec " HEAPTOP_PROGRAM " export %d --agent --agent-interval 8KiB --metrics 'agent.*,"
              "all=sum(sites.bytes)'",
              jvm->pid));
    child_wait_for(heaptop, "\"agent.dropped\":0");
    kill(heaptop->pid, SIGSTOP);
    const double truth = sites_run(jvm, "small", 200);
    const size_t seen = strlen(child_output(heaptop));
    kill(heaptop->pid, SIGCONT);
    const char *all = NULL;
    wait_until((all = strstr(child_output(heaptop) + seen, "\"agent.samples\":4")) != NULL &&
               strchr(all, '\n') != NULL);
    all = strstr(all, "\"all\":");
    require(all != NULL);
    assert_near(strtod(all + strlen("\"all\":"), NULL), truth, 0.05 * truth);
    child_stop(heaptop);

    heaptop =
        child_start(textf("exec " HEAPTOP_PROGRAM " record %d --agent --agent-interval 8KiB -o %s",
                          jvm->pid, recording));
    wait_until((sites_run(jvm, "small", 1), kill(heaptop->pid, SIGSTOP),
                sites_run(jvm, "small", 60), kill(heaptop->pid, SIGCONT),
                strstr(run_heaptop(textf("snapshot %s --view allocations", recording)).output,
                       "buffers were full") != NULL));
    child_stop(heaptop);
    child_stop(jvm);
}

static void test_it_loads_into_a_container_of_another_user_whose_tmp_is_noexec(void **state)
{
    if (geteuid() != 0 || run_shell("unshare -mpf true").status != 0) {
        skip_without("the right to make namespaces");
    }
    struct child *jvm = child_start(textf(
        "exec unshare -mpf --mount-proc --kill-child sh -c 'exec 3<" WORKLOADS_JAR
        " && mount -t tmpfs -o noexec none /tmp && mount -t tmpfs none /var/tmp && "
        "cat <&3 >/tmp/w.jar && cd / && exec setpriv --reuid 12345 --regid 12345 --clear-groups %s "
        "-cp /tmp/w.jar Sites'",
        jdk_tool(17, "java")));
    child_wait_for(jvm, "READY");
    const pid_t pid = (pid_t)strtol(run_shell(textf("pgrep -P %d", jvm->pid)).output, NULL, 10);
    struct sampler *sampler = watch_allocations(pid, 64 << 10);
    sites_run(jvm, "large", 20);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, sites_sum(frame, "Sites.large:", "bytes") > 15 * MIB);
    assert_contains(run_shell(textf("cat /proc/%d/maps", pid)).output, " /var/tmp/heaptop-agent-");
    assert_string_equal(run_shell(textf("ls /proc/%d/root/var/tmp", pid)).output, "");
    sampler_close(sampler);
    child_stop(jvm);
}

static void test_the_library_needs_only_an_old_libc(void **state)
{
    if (access(AGENT_LIBRARY, R_OK) != 0) {
        skip_without("a JDK, to build the agent");
    }
    const char *needs = run_shell("objdump -p " AGENT_LIBRARY " | grep -E 'NEEDED|GLIBC_' | "
                                  "grep -oE '[^ ]+$' | sort -u | tr '\\n' ' '")
                            .output;
#ifdef __x86_64__
    assert_string_equal(run_shell(textf("echo %s | sed 's/GLIBC_2.4 //'", needs)).output,
                        "GLIBC_2.14 GLIBC_2.2.5 libc.so.6 libm.so.6\n");
#else
    assert_contains(needs, "libc.so.6 libm.so.6");
#endif
}

static void test_a_launched_jvm_is_sampled_with_no_warning(void **state)
{
    struct child *heaptop = child_start(textf(
        "exec " HEAPTOP_PROGRAM " export --agent --metrics sites -- %s -XX:+DisableAttachMechanism "
        "-cp " WORKLOADS_JAR " Sites",
        jdk_tool(25, "java")));
    child_wait_for(heaptop, "\"sites\":");
    child_send(heaptop, "large 50\n");
    child_wait_for(heaptop, "\"stack\":\"Sites.main;Sites.run;Sites.large\"");
    assert_lacks(child_errors(heaptop), "WARNING");
    child_stop(heaptop);
}

/* Runs the workload with no input, so that it ends once heaptop has had its say. */
static void assert_barriers_refused(const char *java, const char *flags, const char *why)
{
    struct child *heaptop = child_start(
        textf("exec " HEAPTOP_PROGRAM
              " export --barriers --metrics 'barrier.*' -- %s %s -cp " WORKLOADS_JAR " Sites",
              java, flags));
    wait_until(strstr(child_errors(heaptop), why) != NULL);
    child_send(heaptop, "collect 0\n");
    wait_until(strstr(child_errors(heaptop), "DONE collect") != NULL);
    assert_lacks(child_output(heaptop), "\"barrier.slow\":0");
    child_stop(heaptop);
}

static void test_barriers_are_refused_where_they_cannot_be_counted(void **state)
{
    assert_refusal(run_heaptop("export 1 --barriers"), 2, "end the command line with '-- java");
    assert_refusal(run_heaptop("export --barriers -- ./start.sh"), 2, "with no script");
    assert_barriers_refused(jdk_tool(17, "java"), "-XX:+UseSerialGC", "uses another collector");

    /* A JDK whose barrier does the same by other bytes: "mov rbp, rsp" has two encodings. */
    const char *home = scratch_path("jdk");
    const char *library = textf("%s/lib/server/libjvm.so", home);
    require(
        run_shell(textf("java=$(readlink -f %s) && cp -rs ${java%%/bin/java} %s && cd %s && "
                        "for f in bin/java lib/libjli.so lib/server/libjvm.so; do "
                        "cp --remove-destination $(readlink -f $f) $f; done && "
                        "at=$(nm %s | grep -m1 barrier_phantom_narrow | cut -d' ' -f1) && "
                        "printf '\\110\\213\\354' | dd of=%s bs=1 seek=$((0x$at + 1)) conv=notrunc",
                        jdk_tool(17, "java"), home, home, library, library))
            .status == 0);
    assert_barriers_refused(textf("%s/bin/java", home), "-XX:+UseShenandoahGC",
                            "was not recognised");
    require(run_shell(textf("strip %s", library)).status == 0);
    assert_barriers_refused(textf("%s/bin/java", home), "-XX:+UseShenandoahGC", "no symbol table");
}

static void test_the_interval_is_checked(void **state)
{
    assert_refusal(run_heaptop("export 1 --agent --agent-interval 5"), 2, "from 1KiB to 1GiB");
    assert_refusal(run_heaptop("export 1 --agent --agent-interval often"), 2, "not 'often'");
}

static void test_the_example_tags_slow_requests(void **state)
{
    const char *log = scratch_path("example.log");
    const struct outcome outcome = run_shell(jvm_command(
        21, textf("-agentpath:" AGENT_LIBRARY "=barriers -XX:+UseShenandoahGC -Xmx128m -Xcheck:jni "
                  "-Xlog:gc:file=%s SlowRequests",
                  log)));
    assert_int_equal(outcome.status, 0);
    assert_string_equal(outcome.errors, "");
    assert_lacks(outcome.output, "WARNING");
    assert_lacks(outcome.output, "n/a");
    assert_lacks(outcome.output, "phase=null");
    double cycle = -1;
    for (const char *at = outcome.output; (at = strstr(at, "cycle=")) != NULL; at++) {
        cycle = strtod(at + strlen("cycle="), NULL);
    }
    /* The log knows that cycle, and hardly any later one. */
    const char *lines = read_file(log, NULL);
    require(cycle > 0);
    assert_contains(lines, textf("GC(%.0f)", cycle - 1));
    assert_lacks(lines, textf("GC(%.0f)", cycle + 4));

    assert_contains(run_shell(jvm_command(17, "-Xmx256m SlowRequests")).output,
                    "cycle=-1 phase=null paced_ns=n/a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_estimates_match_the_jvms_count_and_a_leak_comes_first),
        cmocka_unit_test(test_it_goes_on_and_off_under_load_also_by_kill_9),
        cmocka_unit_test(test_barrier_figures_match_their_witnesses),
        cmocka_unit_test(test_jdk_8_is_refused),
        cmocka_unit_test(test_a_jvm_that_forbids_loading_is_refused_and_left_clean),
        cmocka_unit_test(test_another_profiler_keeps_the_sampler),
        cmocka_unit_test(test_a_second_heaptop_and_a_second_load_disturb_nothing),
        cmocka_unit_test(test_a_full_buffer_holds_no_thread_up_and_is_accounted_for),
        cmocka_unit_test(test_it_loads_into_a_container_of_another_user_whose_tmp_is_noexec),
        cmocka_unit_test(test_the_library_needs_only_an_old_libc),
        cmocka_unit_test(test_a_launched_jvm_is_sampled_with_no_warning),
        cmocka_unit_test(test_barriers_are_refused_where_they_cannot_be_counted),
        cmocka_unit_test(test_the_interval_is_checked),
        cmocka_unit_test(test_the_example_tags_slow_requests),
    };
    return run_tests_in(tests);
}
