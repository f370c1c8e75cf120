/*
 * What reserving, committing, uncommitting and releasing memory costs: as bare system calls, in a
 * JVM, with Native Memory Tracking, and while heaptop watches. Then what counting pages costs.
 *
 * WARM_UP and ITERATIONS in the environment set the number of batches.
 */
#include "bench/support/meter.h"
#include "live/support/native_checks.h"

#include <sys/mman.h>
#include <unistd.h>

enum { JDK = 17, ROUNDS = 100, PARTS = 16, PAGES = 16, CALLS = ROUNDS * (2 * PARTS + 2) };
enum { MOST_BATCHES = 10000, RESERVE = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };

static const char *const modes[] = {"off", "summary", "detail"};

struct series {
    struct talker jvm; /* no child for the bare calls */
    struct child *watcher;
    double cpu[MOST_BATCHES];
    double wall[MOST_BATCHES];
};

static void print_memory_state(const char *when)
{
    const char *memory = read_file("/proc/meminfo", NULL);
    static const char *const keys[] = {"SwapTotal", "SwapFree", "Cached", "Dirty", "MemAvailable"};
    printf("%-7s", when);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const double bytes = strtod(process_status_field(memory, keys[i]), NULL) * KIB;
        printf("  %s %s", keys[i], unit_format(bytes, UNIT_BYTES).text);
    }
    printf("  page %ld\n", sysconf(_SC_PAGESIZE));
}

/* The calls that HotSpot makes for the workload's churn. */
static double churn_bare(void)
{
    const size_t size = PAGES * (size_t)sysconf(_SC_PAGESIZE);
    const double before = clock_process_cpu();
    for (int round = 0; round < ROUNDS; round++) {
        char *base = mmap(NULL, size * 2 * PARTS, PROT_NONE, RESERVE, -1, 0);
        require(base != MAP_FAILED);
        for (size_t part = 0; part < PARTS; part++) {
            require(mmap(base + 2 * part * size, size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED);
        }
        for (size_t part = 0; part < PARTS; part++) {
            require(mmap(base + 2 * part * size, size, PROT_NONE, RESERVE | MAP_FIXED, -1, 0) !=
                    MAP_FAILED);
        }
        munmap(base, size * 2 * PARTS);
    }
    return clock_process_cpu() - before;
}

static void run_batch(struct series *series, int index)
{
    if (series->jvm.child == NULL) {
        const double start = clock_monotonic();
        series->cpu[index] = churn_bare();
        series->wall[index] = clock_monotonic() - start;
        return;
    }
    series->cpu[index] =
        talker_ask(&series->jvm, textf("churn %d %d %d", ROUNDS, PARTS, PAGES)) / 1e9;
    series->wall[index] = talker_ask(&series->jvm, "elapsed") / 1e9;
}

static double median_per_call(double *times, int count)
{
    return median_of(times, (size_t)count) / CALLS * 1e6;
}

static void start_jvm(struct series *series, const char *mode, bool watched)
{
    const char *arguments =
        textf("-Xmx128m -XX:NativeMemoryTracking=%s " WHITE_BOX " Reservations", mode);
    series->jvm = (struct talker){jvm_start(JDK, arguments), "DID", 0};
    if (watched) {
        series->watcher = child_start(textf("exec " HEAPTOP_PROGRAM " record %d -o %s",
                                            series->jvm.child->pid, scratch_path(mode)));
    }
}

static void print_churn(struct series *all, size_t count, int iterations)
{
    const double bare = median_per_call(all[0].cpu, iterations);
    const double untracked = median_per_call(all[1].cpu, iterations);
    printf("%-26s %8s %8s %8s %12s\n", "us a call, median", "CPU", "elapsed", "x bare",
           "over NMT off");
    printf("%-26s %8.2f %8.2f\n", "bare mmap", bare, median_per_call(all[0].wall, iterations));
    for (size_t i = 1; i < count; i++) {
        const double cpu = median_per_call(all[i].cpu, iterations);
        printf(
            "%-26s %8.2f %8.2f %8.2f %+12.2f\n",
            textf("JVM, NMT %s%s", modes[(i - 1) / 2], all[i].watcher != NULL ? ", watched" : ""),
            cpu, median_per_call(all[i].wall, iterations), cpu / bare, cpu - untracked);
    }
}

/* The batches take turns, so that a busy spell on the machine falls on all alike. */
static void churn(void **state)
{
    static struct series all[1 + 2 * COUNT_OF(modes)];
    const int warm_up = (int)fmin(setting_or("WARM_UP", 10), MOST_BATCHES);
    const int iterations = (int)fmax(1, fmin(setting_or("ITERATIONS", 60), MOST_BATCHES));
    printf("%d batches of %d calls, after %d to warm up\n", iterations, CALLS, warm_up);
    print_memory_state("before");
    for (size_t i = 1; i < COUNT_OF(all); i++) {
        start_jvm(&all[i], modes[(i - 1) / 2], i % 2 == 0);
    }
    for (int batch = -warm_up; batch < iterations; batch++) {
        for (size_t i = 0; i < COUNT_OF(all); i++) {
            run_batch(&all[i], batch < 0 ? 0 : batch);
        }
    }
    print_memory_state("after");
    print_churn(all, COUNT_OF(all), iterations);
    for (size_t i = 1; i < COUNT_OF(all); i++) {
        if (all[i].watcher != NULL) {
            require(!child_has_ended(all[i].watcher));
            child_stop(all[i].watcher);
        }
        child_stop(all[i].jvm.child);
    }
}

static void counting(void **state)
{
    static const int heaps[] = {64, 1024, 4096};
    printf("%12s %10s %14s\n", "RSS", "mappings", "one reading");
    for (size_t i = 0; i < COUNT_OF(heaps); i++) {
        struct child *jvm = jvm_start(
            JDK, textf("-Xms%dm -Xmx%dm -XX:+AlwaysPreTouch Sleeper", heaps[i], heaps[i]));
        struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
        const struct frame *frame = watch_until_areas_add_up(sampler, 0.02);
        printf("%12s %10.0f %14s\n",
               unit_format(frame_number(frame, "process.rss"), UNIT_BYTES).text,
               frame_number(frame, "process.mappings"),
               unit_format(frame_number(frame, "smaps.cost"), UNIT_SECONDS).text);
        watch_end(sampler);
        child_stop(jvm);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(churn), cmocka_unit_test(counting)};
    return run_tests_in(tests);
}
