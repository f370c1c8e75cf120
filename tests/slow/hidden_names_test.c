#include "live/support/memory_checks.h"

static void a_missing_name_gives_no_wrong_value(void **state)
{
    check_hidden_names(
        *state, "memory/heap*.c */thread*.c memory/phase*.c memory/pacing.c vm/zgc.c vm/vm.c");
}

int main(void)
{
    return run_test_on_setups(
        "hidden names", a_missing_name_gives_no_wrong_value,
        "jdk8-g1 jdk8-serial jdk11-zgc jdk11-parallel jdk17-g1 jdk17-shenandoah "
        "jdk21-zgc jdk25-g1 jdk25-shenandoah-gen jdk25-zgc");
}
