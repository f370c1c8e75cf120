/* The count and the total of pauses on every collector of every JDK that has unified logging. */
#include "live/support/count_checks.h"

#define ALL_THAT_PAUSE                                                                             \
    "jdk11-serial jdk11-parallel jdk11-cms jdk11-g1 jdk11-zgc jdk17-serial jdk17-parallel "        \
    "jdk17-g1 jdk17-shenandoah jdk17-zgc jdk21-serial jdk21-parallel jdk21-g1 jdk21-shenandoah "   \
    "jdk21-zgc jdk21-zgc-gen jdk25-serial jdk25-parallel jdk25-g1 jdk25-shenandoah "               \
    "jdk25-shenandoah-gen jdk25-zgc"

int main(void)
{
    return run_test_on_setups("without a log", check_counts_without_a_log, ALL_THAT_PAUSE) +
           run_test_on_setups("with a log", check_counts_with_a_log, ALL_THAT_PAUSE);
}
