#include "history/histogram.h"
#include "history/stops.h"
#include "support/testing.h"

static int compare(const void *a, const void *b)
{
    const double difference = *(const double *)a - *(const double *)b;
    return (difference > 0) - (difference < 0);
}

static void test_percentiles_are_within_two_percent_of_exact_ones(void **state)
{
    static const size_t percents[] = {1, 7, 50, 90, 99, 100};
    static double values[3000];
    for (uint64_t round = 1; round <= 40; round++) {
        uint64_t seed = round;
        const size_t count = 1 + random_below(&seed, round < 10 ? 10 : COUNT_OF(values));
        struct histogram histogram = {0};
        for (size_t i = 0; i < count; i++) {
            values[i] = 1e-6 * pow(10, (double)random_below(&seed, 9000) / 1000);
            histogram_add(&histogram, values[i]);
        }
        qsort(values, count, sizeof *values, compare);
        for (size_t i = 0; i < COUNT_OF(percents); i++) {
            const double exact = values[(percents[i] * count + 99) / 100 - 1];
            assert_near(histogram_percentile(&histogram, (double)percents[i] / 100), exact,
                        exact * 0.02);
        }
        assert_same(histogram_percentile(&histogram, 1), values[count - 1]);
        assert_same(histogram_count_between(&histogram, 0, 0.01) +
                        histogram_count_between(&histogram, 0.01, INFINITY),
                    count);
    }
}

static void test_histogram_takes_extremes_and_ignores_the_unknown(void **state)
{
    struct histogram histogram = {0};
    histogram_add(&histogram, NAN);
    histogram_add(&histogram, -1);
    assert_absent(histogram_percentile(&histogram, 0.5));
    histogram_add(&histogram, 0);
    histogram_add(&histogram, 1e300);
    assert_same(histogram.count, 2);
    assert_same(histogram_percentile(&histogram, 0.5), 0);
    assert_same(histogram_percentile(&histogram, 0.99), 1e300);
}

enum { TICKS = 200 };

static int count_stopped(const bool *stopped, int from, int to)
{
    int count = 0;
    for (int tick = from; tick < to; tick++) {
        count += stopped[tick];
    }
    return count;
}

static void test_utilisation_matches_trying_every_window(void **state)
{
    for (uint64_t round = 1; round <= 300; round++) {
        uint64_t seed = round;
        bool stopped[2 * TICKS] = {0};
        struct stops stops = {0};
        for (size_t start = random_below(&seed, 30); start < TICKS;
             start += random_below(&seed, 30)) {
            const size_t length = random_below(&seed, 12);
            stops_add(&stops, (double)start, (double)(start + length));
            memset(stopped + start, true, length);
        }
        const int from = (int)random_below(&seed, 50);
        const int to = TICKS - (int)random_below(&seed, 50);
        const int window = 1 + (int)random_below(&seed, 100);
        int worst = 0;
        for (int start = from; start + window <= to; start++) {
            worst = (int)fmax(worst, count_stopped(stopped, start, start + window));
        }
        assert_near(stops_least_utilisation(&stops, from, to, window), 1 - (double)worst / window,
                    1e-12);
        assert_same(stops_between(&stops, from, to), count_stopped(stopped, from, to));
        assert_absent(stops_least_utilisation(&stops, from, to, to - from + 1));
        stops_free(&stops);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_percentiles_are_within_two_percent_of_exact_ones),
        cmocka_unit_test(test_histogram_takes_extremes_and_ignores_the_unknown),
        cmocka_unit_test(test_utilisation_matches_trying_every_window),
    };
    return run_tests_in(tests);
}
