#include "support/testing.h"
#include "unit/ui/support/sizes.h"

static void test_views_draw_without_overlap_at_a_sample_of_sizes(void **state)
{
    check_views_at_sizes(120);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_views_draw_without_overlap_at_a_sample_of_sizes),
    };
    return run_tests_in(tests);
}
