/* What the agent costs a JVM, as its CPU time for each operation. */
#include "bench/support/meter.h"
#include "bench/support/pair.h"
#include "live/support/agent_checks.h"

enum { MOST_ROUNDS = 101, SLICE_MILLISECONDS = 2500, SETTLE_MILLISECONDS = 500 };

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

static double ratio_while_sampling(struct pair *pair, size_t sampled)
{
    const pid_t pid = pair->jvms[sampled]->pid;
    struct sampler *sampler = watch_allocations(pid, 0);
    pair_cost_ratio(pair, SETTLE_MILLISECONDS);
    const double ratio = pair_cost_ratio(pair, SLICE_MILLISECONDS);
    stop_sampling(sampler, pid);
    return ratio;
}

static void measure(const char *name)
{
    const size_t rounds = (size_t)fmin(setting_or("BENCH_SAMPLES", 7), MOST_ROUNDS);
    struct pair pair = pair_start(name);
    double ratios[MOST_ROUNDS];
    for (size_t i = 0; i < rounds; i++) {
        const double first = ratio_while_sampling(&pair, 0);
        ratios[i] = sqrt(first / ratio_while_sampling(&pair, 1));
    }
    const char *activity = agent_activity(pair.jvms[0]->pid);
    pair_cost_ratio(&pair, SLICE_MILLISECONDS);
    const bool woke = !text_equals(activity, agent_activity(pair.jvms[0]->pid));
    pair_stop(&pair);
    judge(textf("%s: sampling / idle agent", name), median_of(ratios, rounds), 1.02);
    printf("%s: the rounds gave %.3f to %.3f\n", name, ratios[0], ratios[rounds - 1]);
    judge(textf("%s: times that the idle agent ran", name), woke, 0);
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
