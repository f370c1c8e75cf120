#include "support/testing.h"
#include "unit/ui/support/sizes.h"

static void test_views_draw_without_overlap_at_every_size(void **state)
{
    check_views_at_sizes(0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_views_draw_without_overlap_at_every_size),
    };
    return run_tests_in(tests);
}
