/* What reading the stacks of 1,000 and 10,000 threads costs, beside jstack. */
#include "bench/support/meter.h"
#include "source/jvm/jvm.h"
#include "source/jvm/stacks/wait_watch.h"
#include "support/frames.h"
#include "support/jvm.h"

enum { ROUNDS = 9 };

static double read_all(const struct child *jvm, size_t count)
{
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, frame_table(frame, "locks") != NULL);
    struct wait_watch *waits = ((struct jvm *)sampler_runtime(sampler))->waits;
    double costs[ROUNDS];
    poller_lock(&waits->poller);
    for (size_t round = 0; round < ROUNDS; round++) {
        const double start = clock_thread_cpu();
        size_t whole = 0;
        roster_read(&waits->roster, waits->roster.items, waits->roster.count);
        for (size_t i = 0; i < waits->roster.count; i++) {
            const enum walk_result result =
                stack_walker_walk(&waits->walker, &waits->roster.items[i]);
            whole +=
                stack_walker_intern(&waits->walker, result) != NO_STACK && result == WALK_WHOLE;
        }
        costs[round] = clock_thread_cpu() - start;
        require(whole >= count);
    }
    poller_unlock(&waits->poller);
    watch_end(sampler);
    return median_of(costs, ROUNDS);
}

static double timed(const char *command)
{
    const double start = clock_monotonic();
    require(run_shell(textf("%s >/dev/null", command)).status == 0);
    return clock_monotonic() - start;
}

/* Returns the CPU time of one stack. */
static double measure(size_t count)
{
    struct child *jvm = jvm_start(17, "-XX:+UseG1GC -Xms1g -Xmx1g -Xss256k -Xlog:safepoint Stacks");
    child_send(jvm, textf("many %zu\n", count));
    child_wait_for(jvm, "DONE many");
    size_t logged = 0;
    const double cost = read_all(jvm, count);
    longest_stop_of(child_output(jvm), &logged);
    const double own = timed(textf(HEAPTOP_PROGRAM " stacks %d", jvm->pid));
    const double own_stop = longest_stop_of(child_output(jvm), &logged);
    const double jstack = timed(textf("%s %d", jdk_tool(17, "jstack"), jvm->pid));
    const double jstack_stop = longest_stop_of(child_output(jvm), &logged);
    printf("%zu threads: %.1f ms, %.1f us a stack; the command %.2f s, jstack %.2f s; "
           "longest stop %.1f ms, under jstack %.1f ms\n",
           count, 1e3 * cost, 1e6 * cost / (double)count, own, jstack, 1e3 * own_stop,
           1e3 * jstack_stop);
    child_stop(jvm);
    return cost / (double)count;
}

static void stack_costs(void **state)
{
    const double few = measure(1000);
    const double many = measure(10000);
    judge("us a stack, and ms for 1,000", 1e6 * few, 15);
    judge("a stack among 10,000 to one among 1,000", many / few, 1.25);
    require_no_miss();
}

int main(void)
{
    const struct CMUnitTest benchmarks[] = {cmocka_unit_test(stack_costs)};
    return run_tests_in(benchmarks);
}
