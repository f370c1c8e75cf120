/* What passive watching costs a JVM, as its CPU time for each operation, to within 1%. */
#include "bench/support/meter.h"
#include "bench/support/pair.h"
#include "support/testing.h"

#include <signal.h>

#define WITHIN 0.01
/* Student's, for 95% and 30 degrees of freedom; with more it is a little less. */
#define CRITICAL_VALUE 2.05
enum { ROUNDS_AT_ONCE = 31 };

/* The other recorder is stopped meanwhile. */
static double ratio_while_watching(struct pair *pair, const struct child *recorder, int seconds)
{
    kill(recorder->pid, SIGCONT);
    const double ratio = pair_cost_ratio(pair, 1000 * seconds);
    kill(recorder->pid, SIGSTOP);
    return ratio;
}

static void measure(const char *name, int seconds)
{
    struct pair pair = pair_start(name);
    struct child *recorders[2];
    for (size_t i = 0; i < 2; i++) {
        const pid_t pid = pair.jvms[i]->pid;
        recorders[i] = child_start(textf("exec taskset -c 1 '%s' record %d -o '%s'",
                                         HEAPTOP_PROGRAM, pid, scratch_path(textf("%d.htr", pid))));
        ratio_while_watching(&pair, recorders[i], seconds);
    }
    int rounds = 0;
    double sum = 0;
    double squares = 0;
    double mean = NAN;
    double margin = INFINITY;
    while (!(fabs(mean) + margin < WITHIN) && rounds < setting_or("BENCH_SAMPLES", 150)) {
        for (int i = 0; i < ROUNDS_AT_ONCE; i++, rounds++) {
            const double first = ratio_while_watching(&pair, recorders[0], seconds);
            const double cost = log(first / ratio_while_watching(&pair, recorders[1], seconds)) / 2;
            sum += cost;
            squares += cost * cost;
        }
        mean = sum / rounds;
        margin = CRITICAL_VALUE * sqrt((squares - sum * mean) / (rounds - 1) / rounds);
    }
    for (size_t i = 0; i < 2; i++) {
        kill(recorders[i]->pid, SIGINT);
        kill(recorders[i]->pid, SIGCONT);
        assert_int_equal(child_wait(recorders[i]), 0);
    }
    pair_stop(&pair);
    printf("%s: %+.2f%%, from %+.2f%% to %+.2f%% with 95%% confidence, in %d rounds\n", name,
           100 * expm1(mean), 100 * expm1(mean - margin), 100 * expm1(mean + margin), rounds);
    judge(textf("%s: the interval's far end", name), expm1(fabs(mean) + margin), WITHIN);
    fflush(stdout);
}

static void measure_all(void **state)
{
    measure("garbage", 1);
    measure("h2", 1);
    /* Most of its time goes to a few long collections, and in a second one more or less is 14%. */
    measure("allocation", 8);
    require_no_miss();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(measure_all)};
    return run_tests_in(tests);
}
