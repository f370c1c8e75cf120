#include "live/support/native_checks.h"

int main(void)
{
    int failures = run_test_on_setups("leaks", check_leaks_show_in_their_areas, NULL);
    failures += run_test_on_setups("nmt", check_nmt_agrees_with_jcmd, NULL);
    return failures +
           run_test_on_setups("map", check_map_shows_the_pattern, "jdk17-g1 jdk21-g1 jdk25-g1");
}
