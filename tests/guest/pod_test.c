/* A JVM under cgroup v2, nested as in a Kubernetes pod, on a host that swaps. */
#include "live/support/exports.h"
#include "support/cgroups.h"
#include "unit/report/support/reports.h"

#include <signal.h>
#include <unistd.h>

static const char *pod;
static const char *app;
static struct child *jvm;

static void shell(const char *command)
{
    const struct outcome outcome = run_shell(command);
    if (outcome.status != 0) {
        fail_with("%s: %s", command, outcome.errors);
    }
}

static int make_pod(void **state)
{
    bool unified = false;
    const char *pods = cgroups_make("memory", &unified);
    require(unified);
    pod = textf("%s/pod", pods);
    app = textf("%s/app", pod);
    shell(textf("echo +memory >%s/cgroup.subtree_control && mkdir %s && "
                "echo +memory >%s/cgroup.subtree_control && mkdir %s",
                pods, pod, pod, app));
    return 0;
}

static int stop_jvm(void **state)
{
    child_stop(jvm);
    return 0;
}

static void limit(const char *group, const char *name, const char *value)
{
    shell(textf("echo %s >%s/memory.%s", value, group, name));
}

static void start(const char *arguments)
{
    jvm =
        child_start(textf("echo $$ >%s/cgroup.procs && exec %s", app, jvm_command(17, arguments)));
    child_wait_for(jvm, "READY");
}

static double kernel_number(const char *group, const char *name, const char *key)
{
    const char *text = read_file(textf("%s/memory.%s", group, name), NULL);
    return strtod(strstr(text, key) + strlen(key), NULL);
}

static double now(const char *metric)
{
    return exported_number(exported_frame("", "", jvm->pid), metric);
}

static void the_tightest_limit_counts(void **state)
{
    limit(pod, "max", "600M");
    start("-Xint -Xmx32m Sleeper");
    assert_same(now("cgroup.memory.limit"), 600 * MIB);
    require(isnan(now("cgroup.memory.high")));
    limit(app, "max", "400M");
    assert_same(now("cgroup.memory.limit"), 400 * MIB);
    limit(app, "high", "300M");
    assert_same(now("cgroup.memory.limit"), 300 * MIB);
    assert_same(now("cgroup.memory.high"), 300 * MIB);
    assert_near(now("cgroup.memory.used"),
                kernel_number(app, "current", "") - kernel_number(app, "stat", "\ninactive_file"),
                MIB);
}

static void what_memory_high_has_swapped_out_is_counted_and_stays_out(void **state)
{
    start("-XX:+UseSerialGC -Xms300m -Xmx300m Holders 100000");
    child_send(jvm, "gc\n");
    child_wait_for(jvm, "DONE");
    limit(app, "high", "40M");
    limit(app, "high", "max");
    const double swapped = kernel_bytes(jvm->pid, "status", "VmSwap");
    require(swapped > 80 * MIB);
    const json_t *frame = exported_frame("", "", jvm->pid);
    assert_near(exported_number(frame, "process.swap"), swapped, 0.1 * swapped);
    assert_near(exported_number(frame, "process.rss"), kernel_bytes(jvm->pid, "status", "VmRSS"),
                8 * MIB);
    require(exported_number(frame, "cgroup.memory.pressure") >= 0);

    assert_int_equal(
        run_heaptop(textf("record %d --duration 15s -o %s", jvm->pid, scratch_path("swap"))).status,
        0);
    const struct outcome walk = run_heaptop(textf("heap %d --holders", jvm->pid));
    print_message("swapped %.1f MiB, and then %.1f MiB\n%.600s%s", swapped / MIB,
                  kernel_bytes(jvm->pid, "status", "VmSwap") / MIB, walk.output, walk.errors);
    assert_contains(textf("%s%s", walk.output, walk.errors), "swap");
    require(kernel_bytes(jvm->pid, "status", "VmSwap") > 0.9 * swapped);
}

static void the_report_of_an_oom_kill_says_who_killed_it_and_what_had_grown(void **state)
{
    const char *path = scratch_path("killed.heaptop");
    limit(pod, "max", "260M");
    limit(pod, "swap.max", "0");
    start("-XX:+UseSerialGC -Xmn16m -Xmx1g Holders 1000");
    struct child *recorder =
        child_start(textf("exec " HEAPTOP_PROGRAM " record %d -o %s", jvm->pid, path));
    /* The pace is the leak's, and no wait for anything. */
    for (int step = 0; step < 600 && !child_has_ended(jvm); step++) {
        dprintf(jvm->input, "leak 8000\n");
        clock_sleep(0.5);
    }
    require(kernel_number(app, "events", "\noom_kill ") == 1);
    assert_int_equal(child_wait(recorder), 0);
    puts(run_heaptop(textf("report %s", path)).output);
    json_t *report = report_json(path);
    assert_contains(text_at(report, "findings.0.title"), "The kernel killed");
    assert_contains(text_at(report, "findings.0.title"), "byte[] takes");
}

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_tightest_limit_counts, make_pod, stop_jvm),
        cmocka_unit_test_setup_teardown(what_memory_high_has_swapped_out_is_counted_and_stays_out,
                                        make_pod, stop_jvm),
        cmocka_unit_test_setup_teardown(
            the_report_of_an_oom_kill_says_who_killed_it_and_what_had_grown, make_pod, stop_jvm),
    };
    return run_tests_in(tests);
}
