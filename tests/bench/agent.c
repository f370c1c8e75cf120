/*
 * What the agent costs a JVM, as its CPU time for each operation. Short slices with and without
 * sampling take turns in one JVM, so that a busy machine troubles both alike.
 */
#include "bench/support/meter.h"
#include "live/support/agent_checks.h"

enum { MOST_SLICES = 201, SLICE_MILLISECONDS = 250 };

struct workload {
    struct child *jvm;
    int round;
};

static double cpu_per_operation(struct workload *workload, int milliseconds)
{
    const double before = cpu_of(workload->jvm->pid);
    child_send(workload->jvm, textf("%d\n", milliseconds));
    clock_sleep(milliseconds / 1e3);
    const char *label = textf("RESULT %d ", ++workload->round);
    wait_until(strstr(child_wait_for(workload->jvm, label), " END") != NULL);
    const double rate = strtod(child_wait_for(workload->jvm, label) + strlen(label), NULL);
    return (cpu_of(workload->jvm->pid) - before) / (rate * milliseconds / 1e3);
}

static const char *agent_activity(pid_t pid)
{
    return run_shell(
               textf("cat $(dirname $(grep -l 'heaptop agent' /proc/%d/task/*/comm))/schedstat",
                     pid))
        .output;
}

/* Returns once the agent's thread has gone to sleep. */
static void stop_sampling(struct sampler *sampler, pid_t pid)
{
    sampler_close(sampler);
    const char *activity = NULL;
    wait_until((activity = agent_activity(pid), clock_sleep(0.15),
                text_equals(activity, agent_activity(pid))));
}

static void measure(const char *name)
{
    const size_t slices = (size_t)fmin(setting_or("BENCH_SAMPLES", 31), MOST_SLICES);
    struct workload workload = {
        .jvm = jvm_start(17, textf("-cp '%s:/usr/share/java/h2.jar' -XX:+UseG1GC -Xms256m -Xmx256m "
                                   "Throughput %s",
                                   WORKLOADS_JAR, name))};
    const pid_t pid = workload.jvm->pid;
    cpu_per_operation(&workload, 10000);
    double unloaded[MOST_SLICES];
    double idle[MOST_SLICES];
    double ratios[MOST_SLICES];
    double wakings = 0;
    for (size_t i = 0; i < slices; i++) {
        unloaded[i] = cpu_per_operation(&workload, SLICE_MILLISECONDS);
    }
    for (size_t i = 0; i < slices; i++) {
        struct sampler *sampler = watch_allocations(pid, 0);
        const double sampled = cpu_per_operation(&workload, SLICE_MILLISECONDS);
        stop_sampling(sampler, pid);
        const char *activity = agent_activity(pid);
        idle[i] = cpu_per_operation(&workload, SLICE_MILLISECONDS);
        wakings += !text_equals(activity, agent_activity(pid));
        ratios[i] = sampled / idle[i];
    }
    child_stop(workload.jvm);
    judge(textf("%s: sampling / idle agent", name), median_of(ratios, slices), 1.02);
    printf("%s: the middle half of those ratios is %.3f to %.3f\n", name, ratios[slices / 4],
           ratios[slices * 3 / 4]);
    printf("%s: idle agent / before it was loaded %.3f\n", name,
           median_of(idle, slices) / median_of(unloaded, slices));
    judge(textf("%s: slices in which the idle agent ran", name), wakings, 0);
}

static void measure_all(void **state)
{
    measure("allocation");
    measure("h2");
    require_no_miss();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(measure_all)};
    return run_tests_in(tests);
}
