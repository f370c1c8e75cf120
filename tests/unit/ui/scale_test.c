#include "support/testing.h"
#include "ui/widgets/bins.h"
#include "ui/widgets/scale.h"

static char *ticks(double least, double most, double high, enum unit unit, bool log)
{
    const struct value_scale scale =
        scale_make(&(struct scale_request){least, most, NAN, high, log, unit, 4});
    char *text = textf("%s", scale_label(scale.ticks[0], unit).text);
    for (size_t i = 1; i < scale.tick_count; i++) {
        text = textf("%s %s", text, scale_label(scale.ticks[i], unit).text);
    }
    return text;
}

static void test_ticks_are_round_in_their_unit(void **state)
{
    assert_string_equal(ticks(MIB, 250 * MIB, NAN, UNIT_BYTES, false), "0 64M 128M 192M 256M");
    assert_string_equal(ticks(0, 0.037, NAN, UNIT_SECONDS, false), "0 10ms 20ms 30ms 40ms");
    assert_string_equal(ticks(0, 2, NAN, UNIT_COUNT, false), "0 1 2");
    assert_string_equal(ticks(-0.2, 0.6, NAN, UNIT_RATIO, false), "-20% 0 20% 40% 60%");
    assert_string_equal(ticks(0.002, 0.4, NAN, UNIT_SECONDS, true), "1ms 10ms 100ms 1s");
}

static void test_a_stated_top_holds_until_the_data_pass_it(void **state)
{
    assert_string_equal(ticks(0, 10, 70, UNIT_COUNT, false), "0 20 40 60 70");
    assert_string_equal(ticks(0, 75, 70, UNIT_COUNT, false), "0 20 40 60 80");
}

static double any_number(uint64_t *seed)
{
    const double size =
        pow(10, (double)random_below(seed, 2) * ((double)random_below(seed, 600) - 300));
    return ((double)random_below(seed, 2000) - 500) * size * (random_below(seed, 8) != 0);
}

static void test_any_numbers_give_a_scale_and_buckets_that_rise(void **state)
{
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        const double values[] = {any_number(&seed), any_number(&seed)};
        const enum unit unit = (enum unit)random_below(&seed, UNIT_LIMIT);
        const int room = 1 + (int)random_below(&seed, 40);
        struct scale_request request = {
            NAN,  NAN, i % 3 ? NAN : any_number(&seed), i % 5 ? NAN : any_number(&seed), i % 2 == 0,
            unit, room};
        scale_include(&request, values[0]);
        scale_include(&request, values[1]);
        const struct value_scale scale = scale_make(&request);
        require(scale.low < scale.high && isfinite(scale.high - scale.low));
        require(scale.high >= fmin(request.most, 1e100) - (scale.high - scale.low) * 1e-6);
        require(scale_share(&scale, values[0]) >= 0 && scale_share(&scale, values[0]) <= 1);

        struct bins bins;
        bins_make(&bins, values, 2, unit, request.log, room);
        assert_in_range(bins.count, 1, room);
        require(bins.edges[bins.count] >= fmin(request.most, 1e100));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_ticks_are_round_in_their_unit),
        cmocka_unit_test(test_a_stated_top_holds_until_the_data_pass_it),
        cmocka_unit_test(test_any_numbers_give_a_scale_and_buckets_that_rise),
    };
    return run_tests_in(tests);
}
