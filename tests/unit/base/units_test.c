#include "base/units.h"
#include "support/testing.h"

static void test_numbers_are_shown_with_three_digits(void **state)
{
    static const struct {
        double number;
        enum unit unit;
        const char *text;
    } cases[] = {
        {0, UNIT_BYTES, "0 B"},
        {999, UNIT_BYTES, "999 B"},
        {1000, UNIT_BYTES, "0.98 KiB"},
        {162 * MIB, UNIT_BYTES, "162 MiB"},
        {-1.5 * GIB, UNIT_BYTES_PER_SECOND, "-1.50 GiB/s"},
        {0.00002, UNIT_SECONDS, "20.0 us"},
        {0.00042, UNIT_SECONDS, "0.42 ms"},
        {0.9999, UNIT_SECONDS, "1.00 s"},
        {125, UNIT_SECONDS, "2m05s"},
        {11520, UNIT_SECONDS, "3h12m"},
        {0.38, UNIT_RATIO, "38%"},
        {0.07, UNIT_RATIO, "7%"},
        {0.0701, UNIT_RATIO, "7.01%"},
        {0.997, UNIT_RATIO, "99.7%"},
        {0.00001, UNIT_RATIO, "<0.01%"},
        {14210, UNIT_COUNT, "14210"},
        {2.5e6, UNIT_PER_SECOND, "2.50M/s"},
        {1798200000123, UNIT_NONE, "1798200000123"},
        {4096, UNIT_ADDRESS, "0x1000"},
        {NAN, UNIT_BYTES, "n/a"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct formatted shown = unit_format(cases[i].number, cases[i].unit);
        assert_string_equal(shown.text, cases[i].text);
    }
}

static void test_durations_need_a_unit(void **state)
{
    struct error err;
    double seconds = 0;
    assert_ok(unit_parse_duration("10ms", &seconds, &err), &err);
    assert_same(seconds, 0.01);
    assert_ok(unit_parse_duration("1m30s", &seconds, &err), &err);
    assert_same(seconds, 90);
    static const char *const bad[] = {"", "10", "-1s", "1 s", "nan", "0x1s", "1e99s", "5MiB", "s"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(unit_parse_duration(bad[i], &seconds, &err));
        assert_contains(err.cause, "not a duration");
    }
}

static void test_literals_carry_their_unit(void **state)
{
    double number = 0;
    enum unit unit = UNIT_NONE;
    assert_string_equal(unit_scan("200MiB/s + 1", &number, &unit), " + 1");
    assert_same(number, 200 * MIB);
    assert_int_equal(unit, UNIT_BYTES_PER_SECOND);
    assert_string_equal(unit_scan("80%/safepoint.count", &number, &unit), "/safepoint.count");
    assert_same(number, 0.8);
    assert_null(unit_scan("3parsecs", &number, &unit));
}

static void test_rates_keep_three_digits(void **state)
{
    assert_same(round_rate(104857600), 105000000);
    assert_same(round_rate(0.123456), 0.123);
    assert_absent(round_rate(NAN));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_numbers_are_shown_with_three_digits),
        cmocka_unit_test(test_durations_need_a_unit),
        cmocka_unit_test(test_literals_carry_their_unit),
        cmocka_unit_test(test_rates_keep_three_digits),
    };
    return run_tests_in(tests);
}
