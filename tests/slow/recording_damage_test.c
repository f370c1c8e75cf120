#include "support/testing.h"
#include "unit/recording/support/damage.h"

static void every_cut_at_the_default_interval(void **state)
{
    specimen_try_cuts(specimen_make("cut", 650, 0.1));
}

static void every_flip_under_two_levels_of_summaries(void **state)
{
    specimen_try_flips(specimen_make("flip", 90, 2), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_cut_at_the_default_interval),
        cmocka_unit_test(every_flip_under_two_levels_of_summaries),
    };
    return run_tests_in(tests);
}
