/* Stacks, locks and waits on every JDK and collector, and in Tomcat. */
#include "live/support/stack_checks.h"
#include "support/testing.h"

#define EACH_JDK "jdk8-parallel jdk11-g1 jdk17-g1 jdk21-serial jdk25-g1"
#define CONCURRENT "jdk17-shenandoah jdk25-shenandoah jdk17-zgc jdk25-zgc"

static void test_at_rest(void **state)
{
    check_stacks_at_rest(*state);
}

static void test_locks(void **state)
{
    const struct jvm_setup *setup = *state;
    check_locks(setup, jdk_tool(setup->jdk, "java"), 10);
}

static void test_torn(void **state)
{
    check_no_stack_is_torn(*state, 100000);
}

static void test_unloading(void **state)
{
    check_names_while_classes_unload(*state, "", 3000);
    check_names_while_classes_unload(*state, "-XX:-UsePerfData", 1000);
}

static void test_zgc_stalls(void **state)
{
    check_zgc_stalls(*state, 100);
}

static void test_paced_sites(void **state)
{
    check_paced_sites(*state);
}

static void test_callers(void **state)
{
    check_callers_of_gc(*state, 40);
}

static void test_laggards(void **state)
{
    check_laggards(*state, 40);
}

static void test_allocation_failures(void **state)
{
    check_polled_stalls(*state,
                        "-Xms128m -Xmx128m -XX:+UnlockExperimentalVMOptions -XX:-ShenandoahPacing "
                        "Waits allocate 48",
                        "Allocation Failure");
}

static void test_gc_locker(void **state)
{
    check_polled_stalls(*state, "-Xms128m -Xmx128m Waits critical 0", "GCLocker Stall");
}

static void test_tomcat(void **state)
{
    const struct jvm_setup *setup = *state;
    struct child *jvm = child_start(textf(
        "exec %s %s -Xmx512m -Drests=5000 -cp '" WORKLOADS_JAR
        ":/usr/share/tomcat10/lib/*:/usr/share/tomcat10/bin/tomcat-juli.jar' Healthy tomcat %s",
        jdk_tool(setup->jdk, "java"), setup->flags, scratch_path(setup->label)));
    child_wait_for(jvm, "RESTING");
    require(stacks_equal_jstack(setup->jdk, jvm) >= 15);
    child_stop(jvm);
}

int main(void)
{
    return run_test_on_setups("at rest", test_at_rest, NULL) +
           run_test_on_setups("locks", test_locks, NULL) +
           run_test_on_setups("torn", test_torn, EACH_JDK) +
           run_test_on_setups("unloading", test_unloading, EACH_JDK " " CONCURRENT) +
           run_test_on_setups("stalls", test_zgc_stalls,
                              "jdk11-zgc jdk17-zgc jdk21-zgc jdk21-zgc-gen jdk25-zgc") +
           run_test_on_setups("paced", test_paced_sites,
                              "jdk17-shenandoah jdk21-shenandoah jdk25-shenandoah") +
           run_test_on_setups("callers", test_callers, EACH_JDK " " CONCURRENT) +
           run_test_on_setups("laggards", test_laggards, EACH_JDK) +
           run_test_on_setups("allocation failures", test_allocation_failures,
                              "jdk17-shenandoah jdk21-shenandoah jdk25-shenandoah") +
           run_test_on_setups("GCLocker", test_gc_locker, "jdk8-parallel jdk11-g1 jdk17-g1") +
           run_test_on_setups("Tomcat", test_tomcat, "jdk11-g1 jdk17-g1 jdk25-zgc");
}
