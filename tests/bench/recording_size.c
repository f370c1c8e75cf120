/* What a minute of recording takes at 10 Hz with a 256 MB heap, beside JFR's default. */
#include "support/jvm.h"
#include "support/testing.h"

#include <sys/stat.h>

#define HEAP "-Xms256m -Xmx256m "
#define BUSY "KnownRate seconds=0 report=60000 worker:50:1024"
enum { JDK = 17, MINUTE = 60 };

static const struct {
    const char *label;
    const char *arguments;
    double budget; /* KB a minute */
} cases[] = {
    {"idle", HEAP "-XX:+UseG1GC Sleeper", 20},
    {"G1, 50 MiB/s", HEAP "-XX:+UseG1GC " BUSY, 100},
    {"Shenandoah, 1024 regions", HEAP "-XX:+UseShenandoahGC " BUSY, 250},
};

static double kilobytes(const char *path)
{
    struct stat status;
    require(stat(path, &status) == 0);
    return (double)status.st_size / 1000;
}

static struct child *record(const struct child *jvm, const char *path, int minutes)
{
    return child_start(
        textf("exec " HEAPTOP_PROGRAM " record %d -o %s --duration %dm", jvm->pid, path, minutes));
}

/* The first minute also pays for the names, so it is shown apart from the two after it. */
static void measure(void **state)
{
    struct run {
        struct child *jvm, *jfr, *one, *three;
        const char *jfr_path, *one_path, *three_path;
    } runs[COUNT_OF(cases)];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct run *run = &runs[i];
        run->jfr_path = scratch_path(textf("%zu.jfr", i));
        run->one_path = scratch_path(textf("%zu-one.heaptop", i));
        run->three_path = scratch_path(textf("%zu-three.heaptop", i));
        run->jfr = jvm_start(JDK, textf("-XX:StartFlightRecording=duration=%ds,filename=%s %s",
                                        MINUTE, run->jfr_path, cases[i].arguments));
        run->jvm = jvm_start(JDK, cases[i].arguments);
        run->one = record(run->jvm, run->one_path, 1);
        run->three = record(run->jvm, run->three_path, 3);
    }
    clock_sleep(3 * MINUTE);
    printf("%-26s %12s %12s %8s %18s\n", "KB a minute", "first", "later", "budget", "JFR, first");
    bool within = true;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct run *run = &runs[i];
        require(child_wait(run->one) == 0 && child_wait(run->three) == 0);
        child_stop(run->jvm);
        child_stop(run->jfr);
        const double first = kilobytes(run->one_path);
        const double later = (kilobytes(run->three_path) - first) / 2;
        const double jfr = kilobytes(run->jfr_path);
        printf("%-26s %12.1f %12.1f %8.0f %10.0f (%3.0fx)\n", cases[i].label, first, later,
               cases[i].budget, jfr, jfr / first);
        within = within && fmax(first, later) <= cases[i].budget;
    }
    require(within);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(measure)};
    return run_tests_in(tests);
}
