/* The timeline on every collector of every JDK that has unified logging. */
#include "live/support/waits_checks.h"

#define STOPPING                                                                                   \
    "jdk11-serial jdk11-parallel jdk11-cms jdk17-serial jdk17-parallel jdk21-serial "              \
    "jdk21-parallel jdk25-serial jdk25-parallel"
#define CONCURRENT                                                                                 \
    "jdk11-g1 jdk11-zgc jdk17-g1 jdk17-shenandoah jdk17-zgc jdk21-g1 jdk21-shenandoah jdk21-zgc "  \
    "jdk21-zgc-gen jdk25-g1 jdk25-shenandoah jdk25-shenandoah-gen jdk25-zgc"

int main(void)
{
    return run_test_on_setups("passive", check_passive_timeline, STOPPING " " CONCURRENT) +
           run_test_on_setups("attached", check_attached_timeline, CONCURRENT);
}
