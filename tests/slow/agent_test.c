#include "live/support/agent_checks.h"

#define WITH_THE_AGENT                                                                             \
    "jdk17-g1 jdk17-shenandoah jdk17-zgc jdk21-parallel jdk21-shenandoah jdk21-zgc-gen jdk25-g1 "  \
    "jdk25-serial jdk25-shenandoah-gen jdk25-zgc"

static void test_sites(void **state)
{
    const struct jvm_setup *setup = *state;
    check_sites(setup->jdk, setup->flags);
}

static void test_sites_with_other_headers(void **state)
{
    const struct jvm_setup *setup = *state;
    check_sites(setup->jdk, "-XX:+UseG1GC -XX:-UseCompressedClassPointers -Xshare:off");
    if (setup->jdk >= 25) {
        check_sites(setup->jdk, "-XX:+UseG1GC -XX:+UseCompactObjectHeaders");
    }
}

static void test_fifty_rounds(void **state)
{
    const struct jvm_setup *setup = *state;
    check_on_and_off(setup->jdk, setup->flags, 50);
}

static void test_barriers(void **state)
{
    const struct jvm_setup *setup = *state;
    check_barriers(setup->jdk, "");
    check_barriers(setup->jdk, "-XX:-UseCompressedOops -XX:TieredStopAtLevel=1");
    /* On earlier JDKs, walkers with no buffers almost never get to copy: there is nothing to check.
     */
    if (setup->jdk >= 25) {
        check_barriers(setup->jdk, "-XX:-UseTLAB");
    }
}

int main(void)
{
    return run_test_on_setups("sites", test_sites, WITH_THE_AGENT) +
           run_test_on_setups("headers", test_sites_with_other_headers,
                              "jdk17-g1 jdk21-g1 jdk25-g1") +
           run_test_on_setups("rounds", test_fifty_rounds,
                              "jdk11-g1 jdk17-shenandoah jdk21-g1 jdk25-zgc") +
           run_test_on_setups("barriers", test_barriers,
                              "jdk17-shenandoah jdk21-shenandoah jdk25-shenandoah");
}
