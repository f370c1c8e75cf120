/* The memory source on every JDK and collector, and for as long as a race needs to show. */
#include "live/support/memory_checks.h"
#include "support/testing.h"

#define SHENANDOAHS "jdk17-shenandoah jdk21-shenandoah jdk25-shenandoah"
#define ONE_OF_EACH_LAYOUT                                                                         \
    "jdk8-g1 jdk11-parallel jdk17-shenandoah jdk17-zgc jdk21-shenandoah jdk21-zgc-gen jdk25-g1 "   \
    "jdk25-shenandoah-gen"

static void test_a_minute_of_churn(void **state)
{
    check_thread_churn(*state, 60);
}

static void test_stripped(void **state)
{
    check_stripped_library(*state);
}

static void test_namespace(void **state)
{
    check_pid_namespace(*state);
}

static void test_object_layouts(void **state)
{
    const struct jvm_setup *setup = *state;
    const char *const layouts[] = {
        "-XX:-UseCompressedOops",
        "-XX:-UseCompressedOops -XX:-UseCompressedClassPointers",
        "-XX:ObjectAlignmentInBytes=16 -XX:HeapBaseMinAddress=100g",
        setup->jdk >= 25 ? "-XX:+UseCompactObjectHeaders" : "-XX:-UseTLAB",
    };
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        struct watched watched =
            watched_start(setup, textf("%s " QUIET_FLAGS " Quiet", layouts[i]));
        check_threads_against_bean(&watched);
        watched_stop(&watched);
    }
}

int main(void)
{
    return run_test_on_setups("quiet", test_quiet_jvm, NULL) +
           run_test_on_setups("objects", test_object_layouts,
                              "jdk8-g1 jdk11-g1 jdk17-g1 jdk21-g1 jdk25-g1 jdk25-zgc") +
           run_test_on_setups("damaged", test_damaged_reads, NULL) +
           run_test_on_setups("stripped", test_stripped, ONE_OF_EACH_LAYOUT) +
           run_test_on_setups("namespace", test_namespace, ONE_OF_EACH_LAYOUT) +
           run_test_on_setups("pacing", test_pacing_on_a_stock_jvm,
                              SHENANDOAHS " jdk25-shenandoah-gen") +
           run_test_on_setups("evacuation", test_evacuation_by_a_reading_thread, SHENANDOAHS) +
           run_test_on_setups("logged", test_pacing_against_the_log, SHENANDOAHS) +
           run_test_on_setups("churn", test_a_minute_of_churn, "jdk8-g1 jdk25-shenandoah");
}
