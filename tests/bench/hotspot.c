/* What one sample of a JVM's memory costs, in bare reads of its counter file. */
#include "source/jvm/memory/hotspot.h"
#include "bench/support/meter.h"
#include "source/jvm/memory/threads.h"
#include "support/jvm.h"
#include "support/testing.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <unistd.h>

enum { ROUNDS = 5, COUNTER_FILE_SIZE = 32768, OWN_THREADS = 14 };

enum load { AT_REST, ALLOCATING, COLLECTING };
static const char *const load_names[] = {"at rest", "allocating", "collecting"};

struct run {
    const char *setup;
    int heap_mib; /* a region has 1 MiB, or 2 under ZGC */
    int threads;
    enum load heaviest; /* the lighter loads are measured too */
};

static const struct run runs[] = {
    {"jdk17-shenandoah", 2048, 30, COLLECTING}, {"jdk25-shenandoah", 2048, 30, COLLECTING},
    {"jdk8-g1", 2048, 30, COLLECTING},          {"jdk17-g1", 2048, 30, COLLECTING},
    {"jdk25-g1", 2048, 30, COLLECTING},         {"jdk25-zgc", 4096, 30, ALLOCATING},
    {"jdk17-shenandoah", 4096, 30, COLLECTING}, {"jdk17-serial", 128, 100, AT_REST},
    {"jdk17-serial", 128, 1000, AT_REST},       {"jdk17-serial", 128, 10000, AT_REST},
};

static struct child *start(const struct run *run)
{
    const struct jvm_setup *setup = jvm_setup_labelled(run->setup);
    const char *region_size = strstr(run->setup, "shenandoah") != NULL
                                  ? "-XX:+UnlockExperimentalVMOptions -XX:ShenandoahRegionSize=1m"
                                  : "-XX:G1HeapRegionSize=1m";
    return jvm_start_setup(setup, textf("%s -Xms%dm -Xmx%dm Quiet %d", region_size, run->heap_mib,
                                        run->heap_mib, run->threads - OWN_THREADS));
}

static double bare_read(pid_t pid)
{
    static uint64_t image[COUNTER_FILE_SIZE / sizeof(uint64_t)];
    glob_t files;
    require(glob(textf("/tmp/hsperfdata_*/%d", pid), 0, NULL, &files) == 0);
    const int fd = open(files.gl_pathv[0], O_RDONLY);
    const double start = clock_process_cpu();
    for (int i = 0; i < 1000; i++) {
        require(pread(fd, image, sizeof image, 0) == sizeof image);
    }
    const double cost = (clock_process_cpu() - start) / 1000;
    close(fd);
    globfree(&files);
    return cost;
}

struct bench {
    struct child *jvm;
    struct jvm described;
    struct hotspot *hotspot;
    struct source_context context;
    struct frame *part;
    int commands;
};

/* The mean over five seconds' worth of samples, so that the slower clocks have their share. */
static double sample_cost(struct bench *bench, enum load load)
{
    const int samples = load == COLLECTING ? 5 : 50;
    double cost = 0;
    for (int i = 0; i < samples; i++) {
        if (load != AT_REST) {
            child_send(bench->jvm, load == COLLECTING ? "gc\n" : "waste 2\n");
            child_wait_for(bench->jvm, textf("DONE %d\n", ++bench->commands));
        }
        bench->context.uptime += 0.1;
        struct error err;
        const double start = clock_process_cpu();
        assert_ok(hotspot_source.sample(bench->hotspot, &bench->context, bench->part, &err), &err);
        cost += clock_process_cpu() - start;
    }
    return cost / samples;
}

static void report(struct bench *bench, const struct run *run, enum load load)
{
    double costs[ROUNDS];
    double bare[ROUNDS];
    for (size_t i = 0; i < ROUNDS; i++) {
        bare[i] = bare_read(bench->jvm->pid);
        costs[i] = sample_cost(bench, load);
    }
    const double cost = median_of(costs, ROUNDS);
    printf("%-17s %4zu regions %5zu threads %-10s %6.0f us, %5.0f bare reads\n", run->setup,
           frame_table(bench->part, "regions")->row_count, bench->described.threads->count,
           load_names[load], cost * 1e6, cost / median_of(bare, ROUNDS));
    fflush(stdout);
}

static void measure(const struct run *run)
{
    struct bench bench = {.jvm = start(run), .part = frame_new()};
    struct process process;
    struct error err;
    assert_ok(process_open(&process, bench.jvm->pid, &err), &err);
    const struct source_options options = {0};
    struct frame *upstream = frame_new();
    scalar_set_text(scalars_add(&upstream->counters, "sun.gc.cause", UNIT_NONE, KIND_TEXT),
                    "No GC");
    bench.context = (struct source_context){.process = &process,
                                            .runtime = &bench.described.runtime,
                                            .options = &options,
                                            .upstream = upstream};
    bench.hotspot = hotspot_source.open(&bench.context, &err);
    assert_ok(bench.hotspot != NULL, &err);
    for (enum load load = AT_REST; load <= run->heaviest; load++) {
        report(&bench, run, load);
    }
    hotspot_source.close(bench.hotspot);
    frame_free(bench.part);
    frame_free(upstream);
    process_close(&process);
    child_stop(bench.jvm);
}

int main(int argc, char **argv)
{
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        if (argc < 2 || fnmatch(argv[1], runs[i].setup, 0) == 0) {
            measure(&runs[i]);
        }
    }
    return 0;
}
