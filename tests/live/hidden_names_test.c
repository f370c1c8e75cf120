#include "live/support/memory_checks.h"

static void a_missing_name_gives_no_wrong_region(void **state)
{
    check_hidden_names(*state, "memory/heap_shenandoah.c");
}

int main(void)
{
    return run_test_on_setups("hidden names", a_missing_name_gives_no_wrong_region,
                              "jdk25-shenandoah-gen");
}
