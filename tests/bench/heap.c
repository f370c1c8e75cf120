/* What a walk, a trace and a sample cost on a heap of 0.8 GB and of 8, beside jcmd's histogram. */
#include "bench/support/meter.h"
#include "source/jvm/jvm.h"
#include "source/jvm/objects/census.h"
#include "support/frames.h"
#include "support/jvm.h"

/* The workload holds about this much for each of its count. */
enum { BYTES_PER_COUNT = 910, SAMPLES = 9 };

static double pss_of(pid_t pid)
{
    return process_status_bytes(run_shell(textf("cat /proc/%d/smaps_rollup", pid)).output, "Pss");
}

static double sample_cost(const struct child *jvm)
{
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, frame_table(frame, "classes") != NULL);
    struct error err;
    struct heap_probe *probe = heap_probe_open(((const struct jvm *)sampler_runtime(sampler))->vm,
                                               sampler_process(sampler), &err);
    assert_ok(probe != NULL, &err);
    struct object_scan *scan = object_scan_new(probe);
    struct census census = {0};
    double costs[SAMPLES];
    uint64_t seed = 1;
    for (size_t i = 0; i < SAMPLES; i++) {
        const double start = clock_thread_cpu();
        assert_ok(heap_probe_read_classes(probe, &err) &&
                      census_sample(&census, scan, (struct range){0, UINT64_MAX}, CENSUS_WINDOWS,
                                    &seed, &err),
                  &err);
        costs[i] = clock_thread_cpu() - start;
    }
    tally_free(&census.tally);
    object_scan_free(scan);
    heap_probe_close(probe);
    watch_end(sampler);
    return median_of(costs, SAMPLES);
}

static double time_walk(const struct child *jvm)
{
    const double start = clock_monotonic();
    require(run_heaptop(textf("heap %d", jvm->pid)).status == 0);
    return clock_monotonic() - start;
}

/* With the walk before it. `peak` is its greatest RSS. */
static double time_trace(const struct child *jvm, double *peak)
{
    const double start = clock_monotonic();
    struct child *heaptop =
        child_start(textf("exec " HEAPTOP_PROGRAM " heap %d --holders", jvm->pid));
    for (*peak = 0; !child_has_ended(heaptop); clock_sleep(0.005)) {
        *peak = fmax(
            *peak,
            process_status_bytes(
                run_shell(textf("sleep 0.02; cat /proc/%d/status", heaptop->pid)).output, "VmHWM"));
    }
    require(heaptop->status == 0);
    return clock_monotonic() - start;
}

/* Returns the cost of a sample. */
static double measure(double size)
{
    const double count = round(size / BYTES_PER_COUNT);
    const double objects = 13 * count;
    struct child *jvm = child_start(jvm_command(
        17, textf("-XX:+UseG1GC -Xmx%.0fm -Xlog:safepoint Holders %.0f", 1.3 * size / MIB, count)));
    while (strstr(child_output(jvm), "READY") == NULL && !child_has_ended(jvm)) {
        clock_sleep(0.2);
    }
    /* The cycle that the filling set off ends by clearing its marks, which adds heap / 64 of PSS.
     */
    double before = -1;
    while (cpu_of(jvm->pid) - before > 0.05) {
        before = cpu_of(jvm->pid);
        clock_sleep(1);
    }
    const double sample = sample_cost(jvm);
    size_t logged = 0;
    longest_stop_of(child_output(jvm), &logged);
    const double pss = pss_of(jvm->pid);
    double peak = 0;
    const double walk = time_walk(jvm);
    const double trace = time_trace(jvm, &peak) - walk;
    const double growth = pss_of(jvm->pid) - pss;
    const double stop = longest_stop_of(child_output(jvm), &logged);
    require(
        run_shell(textf("%s %d GC.class_histogram -all", jdk_tool(17, "jcmd"), jvm->pid)).status ==
        0);
    printf("%.1f GB, %.0f million objects: sample %.1f ms; walk %.2f s; trace %.2f s, %.0f MB; PSS "
           "%+.2f MB; longest stop %.1f ms, jcmd's %.0f ms\n",
           size / 1e9, objects / 1e6, sample * 1e3, walk, trace, peak / 1e6, growth / 1e6,
           stop * 1e3, longest_stop_of(child_output(jvm), &logged) * 1e3);
    judge("the walk's time / that at 30 million objects a second", walk / (objects / 30e6), 1);
    judge("the trace's seconds a million objects", trace / (objects / 1e6), 1);
    judge("its memory / (heap / 64 + 100 MB)", peak / (size / 64 + 100e6), 1);
    judge("the growth of the JVM's PSS, in MB", growth / 1e6, 1);
    child_stop(jvm);
    return sample;
}

static void heap_costs(void **state)
{
    const double small = measure(0.8e9);
    judge("a sample of the large heap / one of the small",
          measure(setting_or("LARGE_HEAP", 8e9)) / small, 1.5);
    require_no_miss();
}

int main(void)
{
    const struct CMUnitTest benchmarks[] = {cmocka_unit_test(heap_costs)};
    return run_tests_in(benchmarks);
}
