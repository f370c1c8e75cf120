/* What the agent adds to each switch of a virtual thread, while it samples and afterwards. */
#include "bench/support/meter.h"
#include "live/support/agent_checks.h"

#define FLAGS "-XX:+UseSerialGC -Djdk.virtualThreadScheduler.parallelism=1 "

static double switch_time(struct child *jvm)
{
    return fmin(sites_run(jvm, "yield", 0), sites_run(jvm, "yield", 0));
}

static void measure(int jdk)
{
    struct child *jvm = jvm_start(jdk, FLAGS "-agentpath:" AGENT_LIBRARY "=barriers Switches");
    const double barriers = switch_time(jvm);
    child_stop(jvm);
    jvm = jvm_start(jdk, FLAGS "Switches");
    const double before = switch_time(jvm);
    struct sampler *sampler = watch_allocations(jvm->pid, 0);
    const double during = switch_time(jvm);
    sampler_close(sampler);
    const double after = switch_time(jvm);
    child_stop(jvm);
    printf("JDK %d: %.0f ns with no agent, %.0f while it samples, %.0f afterwards\n", jdk, before,
           during, after);
    judge(textf("JDK %d: barriers alone / no agent", jdk), barriers / before, 1.1);
    judge(textf("JDK %d: after sampling / no agent", jdk), after / before, 2);
}

static void measure_all(void **state)
{
    measure(21);
    measure(25);
    require_no_miss();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(measure_all)};
    return run_tests_in(tests);
}
