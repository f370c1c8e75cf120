/*
 * Whether heaptop holds up a JVM that touches 6 GiB while it maps and unmaps. The workload
 * Stretches tells a stall from the scheduler's noise. heaptop counts every page as it starts, so it
 * is started several times: once while the memory grows, and then at the full size.
 *
 * SIZE_MIB and STARTS in the environment change those numbers. Under EMULATED=1 times mean nothing,
 * so only the ratio to a reader of smaps is judged.
 */
#include "bench/support/meter.h"
#include "live/support/exports.h"
#include "live/support/native_checks.h"
#include "screen/support/pty.h"

#define WATCH_SECONDS 2.0
/* No other thread of the JVM has anything to do. */
#define ALONE                                                                                      \
    "-Xint -Xms64m -Xmx64m -XX:+UseSerialGC " WHITE_BOX " -XX:GuaranteedSafepointInterval=0"

enum way { UNWATCHED, SMAPS, RECORDED, SHOWN, WAYS };

static const char *const way_names[WAYS] = {"unwatched", "smaps", "record", "native view"};

struct result {
    double steps;
    double slow[2]; /* how many, and the longest */
    double stalls[2];
    double sum_error; /* the worst, as a share of the RSS */
};

static bool has_grown(const struct child *jvm)
{
    return strstr(child_output(jvm), "GROWN") != NULL;
}

/* Each of these watches until the JVM has grown, or for a while after that. It returns the sum. */
static double record(const struct child *jvm)
{
    static int count;
    const char *path = scratch_path(textf("%d.heaptop", count++));
    struct child *recorder =
        child_start(textf("exec " HEAPTOP_PROGRAM " record %d -o %s", jvm->pid, path));
    do {
        clock_sleep(WATCH_SECONDS);
    } while (!has_grown(jvm));
    require(!child_has_ended(recorder));
    child_stop(recorder);
    const char *last =
        run_heaptop(textf("export %s --metrics resident | tail -n 2 | head -n 1", path)).output;
    return exported_area(json_kept(last), NULL, "bytes");
}

static double show(const struct child *jvm)
{
    struct pty *pty = pty_heaptop(160, 50, textf("%d --view native", jvm->pid));
    do {
        pump_for(pty, WATCH_SECONDS);
    } while (!has_grown(jvm));
    const char *total = strstr(pty_find(pty, "total (", NULL, NULL), "total (");
    total = strchr(total, ')');
    char *unit = NULL;
    const double sum = strtod(total + strcspn(total, "0123456789"), &unit);
    const double scale = text_starts_with(unit, " GiB") ? GIB : MIB;
    pty_quit(pty);
    return sum * scale;
}

static double leave_alone(const struct child *jvm)
{
    do {
        clock_sleep(WATCH_SECONDS);
    } while (!has_grown(jvm));
    return NAN;
}

/* As pmap does. */
static double read_smaps(const struct child *jvm)
{
    leave_alone(jvm);
    read_file(textf("/proc/%d/smaps", jvm->pid), NULL);
    return NAN;
}

static void read_pair(const char *output, const char *key, double pair[2])
{
    char *next = strstr(output, key) + strlen(key);
    pair[0] = strtod(next, &next);
    pair[1] = strtod(next, NULL) / 1e9;
}

static struct result run(enum way way)
{
    static double (*const watchers[WAYS])(const struct child *) = {leave_alone, read_smaps, record,
                                                                   show};
    struct child *jvm = jvm_start(17, textf(ALONE " Stretches %.0f", setting_or("SIZE_MIB", 6144)));
    struct result result = {0};
    watchers[way](jvm);
    for (int i = 1; i < (int)setting_or("STARTS", 6); i++) {
        const double sum = watchers[way](jvm);
        const double error = fabs(sum / kernel_bytes(jvm->pid, "status", "VmRSS") - 1);
        result.sum_error = error <= result.sum_error ? result.sum_error : error;
        require(way < RECORDED || !isnan(error));
    }
    child_send(jvm, "\n");
    child_wait_for(jvm, "END");
    const char *output = child_wait_for(jvm, "STEPS");
    result.steps = strtod(output + strlen("STEPS"), NULL);
    read_pair(output, "SLOW", result.slow);
    read_pair(output, "STALLS", result.stalls);
    child_stop(jvm);
    return result;
}

static void stalls(void **state)
{
    struct result results[WAYS];
    printf("%-12s %8s %18s %10s %18s %10s\n", "", "steps", "stalls over 5 ms", "longest",
           "steps over 5 ms", "longest");
    for (enum way way = 0; way < WAYS; way++) {
        const struct result result = results[way] = run(way);
        printf("%-12s %8.0f %18.0f %10s %18.0f %10s\n", way_names[way], result.steps,
               result.stalls[0], unit_format(result.stalls[1], UNIT_SECONDS).text, result.slow[0],
               unit_format(result.slow[1], UNIT_SECONDS).text);
    }
    for (enum way way = RECORDED; way < WAYS; way++) {
        if (setting_or("EMULATED", 0) == 0) {
            judge(textf("%s: stalls that the twin lacks", way_names[way]),
                  fmax(results[way].stalls[0] - results[UNWATCHED].stalls[0], 0), 0);
        }
        judge(textf("%s: longest stall / that from smaps", way_names[way]),
              results[way].stalls[1] / results[SMAPS].stalls[1], 0.25);
        judge(textf("%s: the areas' distance from the RSS", way_names[way]), results[way].sum_error,
              0.02);
    }
    require_no_miss();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(stalls)};
    return run_tests_in(tests);
}
