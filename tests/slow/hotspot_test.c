/* The memory source on every JDK and collector, and for as long as a race needs to show. */
#include "live/support/memory_checks.h"
#include "source/jvm/memory/hotspot.h"
#include "source/jvm/memory/threads.h"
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

enum { COMPARED_CYCLES = 20 };

/* The last value of the thread's own field before each reset, in milliseconds. */
static void poll_until_resets(const struct watched *watched, const char *name, double *peaks)
{
    const struct jvm *jvm = (const struct jvm *)sampler_runtime(watched->sampler);
    uint64_t address = 0;
    for (size_t i = 0; i < jvm->threads->count; i++) {
        const struct java_thread *thread = &jvm->threads->items[i].known;
        address = text_equals(thread->name, name) ? thread->paced_time_address : address;
    }
    const double end = clock_monotonic() + DEADLINE;
    double before = 0;
    for (size_t count = 0; count < COMPARED_CYCLES; clock_sleep(0.0005)) {
        double now = 0;
        require(clock_monotonic() < end &&
                reader_read(vm_reader(jvm->vm), address, &now, sizeof now));
        if (now < before) {
            peaks[count++] = before * 1000;
        }
        before = now;
    }
}

/* Lines read "  123 of   456 ms ( 27.0%): name". Each may match one peak. */
static size_t count_logged(const char *log, const char *name, double *peaks)
{
    size_t matches = 0;
    for (char *line = strtok(read_file(log, NULL), "\n"); line != NULL; line = strtok(NULL, "\n")) {
        if (!text_ends_with(line, textf("%%): %s", name))) {
            continue;
        }
        const double milliseconds = strtod(line, NULL);
        for (size_t i = 0; i < COMPARED_CYCLES; i++) {
            if (fabs(peaks[i] - milliseconds) <= 0.5) {
                peaks[i] = NAN;
                matches++;
                break;
            }
        }
    }
    return matches;
}

/* A wait that ends just before a reset is missed, so only some cycles can match. */
static void test_pacing_against_the_log(void **state)
{
    const struct jvm_setup *setup = *state;
    const char *log = scratch_path(textf("%s-stats.log", setup->label));
    struct watched watched =
        watched_start(setup, textf("-Xlog:gc+stats:file=%s:none -Xmx256m Pressure 90 100", log));
    wait_until(watched_sample(&watched) &&
               watched_thread_number(&watched, "alloc-churn", "paced_time") > 0);
    double peaks[COMPARED_CYCLES];
    poll_until_resets(&watched, "alloc-churn", peaks);
    const size_t matches = count_logged(log, "alloc-churn", peaks);
    print_message("%zu of %d cycles match the log to the millisecond\n", matches, COMPARED_CYCLES);
    require(matches >= COMPARED_CYCLES / 3);
    assert_int_equal(watched_quality(&watched, "pacing.time"), QUALITY_LOWER_BOUND);
    watched_stop(&watched);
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
