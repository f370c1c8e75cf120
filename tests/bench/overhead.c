/*
 * What watching costs the target: one JVM for each workload, watched at each level in turn, in an
 * order that changes from round to round. The control is a second unwatched series.
 */
#include "bench/support/meter.h"
#include "support/jvm.h"
#include "support/testing.h"

#include <signal.h>
#include <sys/stat.h>

#define SIGNIFICANCE 0.05
enum { MOST_SAMPLES = 101 };
enum figure { THROUGHPUT, LATENCY, FIGURES };

static const char *const workloads[] = {"allocation", "classes", "h2"};
static const struct {
    const char *name;
    const char *flags; /* NULL: unwatched */
} levels[] = {
    {"unwatched", NULL},    {"control", NULL},    {"passive", ""},
    {"attach", "--attach"}, {"agent", "--agent"},
};
enum { UNWATCHED };

struct series {
    double samples[MOST_SAMPLES];
    size_t count;
};

static double mean_of(const struct series *series)
{
    double sum = 0;
    for (size_t i = 0; i < series->count; i++) {
        sum += series->samples[i];
    }
    return sum / (double)series->count;
}

static double variance_of(const struct series *series)
{
    double sum = 0;
    for (size_t i = 0; i < series->count; i++) {
        sum += pow(series->samples[i] - mean_of(series), 2);
    }
    return sum / (double)(series->count - 1);
}

/* Welch's test, two-sided, by integrating Student's density: none of heaptop's own arithmetic. */
static double p_value(const struct series *a, const struct series *b)
{
    enum { STEPS = 20000 };
    const double spread_a = variance_of(a) / (double)a->count;
    const double spread_b = variance_of(b) / (double)b->count;
    const double t = fabs(mean_of(a) - mean_of(b)) / sqrt(spread_a + spread_b);
    const double freedom =
        pow(spread_a + spread_b, 2) /
        (pow(spread_a, 2) / (double)(a->count - 1) + pow(spread_b, 2) / (double)(b->count - 1));
    const double scale =
        exp(lgamma((freedom + 1) / 2) - lgamma(freedom / 2)) / sqrt(freedom * M_PI);
    double inside = 0;
    for (int step = 0; step < STEPS; step++) {
        const double x = t * (step + 0.5) / STEPS;
        inside += scale * pow(1 + x * x / freedom, -(freedom + 1) / 2) * t / STEPS;
    }
    return fmax(1 - 2 * inside, 0);
}

static void run_once(struct child *jvm, int *round, double milliseconds,
                     struct series figures[FIGURES])
{
    child_send(jvm, textf("%.0f\n", milliseconds));
    clock_sleep(milliseconds / 1e3);
    const char *label = textf("RESULT %d ", ++*round);
    wait_until(strstr(child_wait_for(jvm, label), " END") != NULL);
    char *rest = child_wait_for(jvm, label) + strlen(label);
    for (size_t i = 0; i < FIGURES; i++) {
        figures[i].samples[figures[i].count++] = strtod(rest, &rest);
    }
}

static struct child *start_watching(const struct child *jvm, const char *flags)
{
    const char *path = scratch_path("watched");
    remove(path);
    struct child *recorder = child_start(
        textf("exec '%s' record %d %s -o '%s'", HEAPTOP_PROGRAM, jvm->pid, flags, path));
    struct stat status;
    wait_until(stat(path, &status) == 0 && status.st_size > 1000);
    return recorder;
}

static void sample_workload(const char *workload, struct series results[][FIGURES])
{
    const size_t rounds = (size_t)fmin(setting_or("BENCH_SAMPLES", 11), MOST_SAMPLES);
    const double milliseconds = setting_or("BENCH_SECONDS", 1) * 1e3;
    struct child *jvm = jvm_start(
        17, textf("-cp '%s:/usr/share/java/h2.jar' -XX:+UseG1GC -Xms256m -Xmx256m Throughput %s",
                  WORKLOADS_JAR, workload));
    int round = 0;
    struct series warm_up[FIGURES] = {0};
    run_once(jvm, &round, 10e3, warm_up);
    for (size_t i = 0; i < rounds * COUNT_OF(levels); i++) {
        const size_t level = (i + i / COUNT_OF(levels)) % COUNT_OF(levels);
        struct child *recorder =
            levels[level].flags != NULL ? start_watching(jvm, levels[level].flags) : NULL;
        run_once(jvm, &round, milliseconds, results[level]);
        if (recorder != NULL) {
            kill(recorder->pid, SIGINT);
            assert_int_equal(child_wait(recorder), 0);
            assert_lacks(child_errors(recorder), "heaptop: ");
        }
    }
    child_stop(jvm);
}

static void measure(void **state)
{
    static const char *const figure_names[FIGURES] = {"operations/s", "p99 us"};
    double log_ratios[COUNT_OF(levels)][FIGURES] = {{0}};
    const size_t workload_count = COUNT_OF(workloads);
    printf("%-11s %-13s %-10s %10s %9s %8s %6s\n", "workload", "figure", "level", "mean",
           "deviation", "change", "P");
    for (size_t w = 0; w < COUNT_OF(workloads); w++) {
        struct series results[COUNT_OF(levels)][FIGURES] = {0};
        sample_workload(workloads[w], results);
        for (size_t cell = 0; cell < FIGURES * COUNT_OF(levels); cell++) {
            const size_t figure = cell / COUNT_OF(levels);
            const size_t level = cell % COUNT_OF(levels);
            const struct series *series = &results[level][figure];
            const double ratio = mean_of(series) / mean_of(&results[UNWATCHED][figure]);
            const double p = p_value(series, &results[UNWATCHED][figure]);
            const double scale = figure == LATENCY ? 1e6 : 1;
            printf("%-11s %-13s %-10s %10.1f %9.1f %+7.1f%% %6.3f %s\n", workloads[w],
                   figure_names[figure], levels[level].name, mean_of(series) * scale,
                   sqrt(variance_of(series)) * scale, (ratio - 1) * 100, p,
                   p < SIGNIFICANCE ? "significant" : "");
            log_ratios[level][figure] += log(ratio) / workload_count;
        }
    }
    for (size_t level = 1; level < COUNT_OF(levels); level++) {
        printf("geometric mean, %-8s throughput %+5.1f%%, p99 %+5.1f%%\n", levels[level].name,
               expm1(log_ratios[level][THROUGHPUT]) * 100, expm1(log_ratios[level][LATENCY]) * 100);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(measure)};
    return run_tests_in(tests);
}
