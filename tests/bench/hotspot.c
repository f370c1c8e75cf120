/* What one sample of a JVM's memory costs, in bare reads of its counter file. */
#include "source/hotspot/hotspot.h"
#include "support/jvm.h"
#include "support/testing.h"

#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

enum { ROUNDS = 5, COUNTER_FILE_SIZE = 32768, OWN_THREADS = 14 };

struct run {
    const char *setup;
    int regions; /* of 1 MiB */
    int threads;
    bool busy;
};

static const struct run runs[] = {
    {"jdk17-shenandoah", 2048, 30, false}, {"jdk17-shenandoah", 2048, 30, true},
    {"jdk25-shenandoah", 2048, 30, false}, {"jdk25-shenandoah", 2048, 30, true},
    {"jdk8-g1", 2048, 30, false},          {"jdk8-g1", 2048, 30, true},
    {"jdk17-g1", 2048, 30, false},         {"jdk17-g1", 2048, 30, true},
    {"jdk25-g1", 2048, 30, false},         {"jdk25-g1", 2048, 30, true},
    {"jdk25-zgc", 4096, 30, true},         {"jdk17-shenandoah", 4096, 30, true},
    {"jdk17-serial", 128, 100, false},     {"jdk17-serial", 128, 1000, false},
    {"jdk17-serial", 128, 10000, false},   {"jdk8-serial", 128, 10000, false},
};

static struct child *start(const struct run *run)
{
    const struct jvm_setup *setup = jvm_setup_labelled(run->setup);
    const char *region_size = strstr(run->setup, "shenandoah") != NULL
                                  ? "-XX:+UnlockExperimentalVMOptions -XX:ShenandoahRegionSize=1m"
                                  : "-XX:G1HeapRegionSize=1m";
    return jvm_start_setup(setup, textf("%s -Xms%dm -Xmx%dm Quiet %d", region_size, run->regions,
                                        run->regions, run->threads - OWN_THREADS));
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

static int compare_costs(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The mean over five seconds' worth of samples, so that the slower clocks have their share. */
static double sample_cost(struct hotspot *hotspot, struct source_context *context,
                          struct frame *part, struct child *busy)
{
    enum { SAMPLES = 50 };
    double cost = 0;
    for (int i = 0; i < SAMPLES; i++) {
        struct error err;
        if (busy != NULL) {
            child_send(busy, "waste 2\n");
            clock_sleep(0.002);
        }
        context->uptime += 0.1;
        const double start = clock_process_cpu();
        assert_ok(hotspot_source.sample(hotspot, context, part, &err), &err);
        cost += clock_process_cpu() - start;
    }
    return cost / SAMPLES;
}

static void measure(const struct run *run)
{
    struct child *jvm = start(run);
    struct process process;
    struct error err;
    assert_ok(process_open(&process, jvm->pid, &err), &err);
    const struct source_options options = {0};
    struct frame *so_far = frame_new();
    struct frame *part = frame_new();
    struct source_context context = {.process = &process, .options = &options, .so_far = so_far};
    const double before = clock_process_cpu();
    struct hotspot *hotspot = hotspot_source.open(&context, &err);
    const double opening = clock_process_cpu() - before;
    assert_ok(hotspot != NULL, &err);
    double ratios[ROUNDS];
    double bare = 0;
    for (size_t i = 0; i < ROUNDS; i++) {
        bare = bare_read(jvm->pid);
        ratios[i] = sample_cost(hotspot, &context, part, run->busy ? jvm : NULL) / bare;
    }
    qsort(ratios, ROUNDS, sizeof *ratios, compare_costs);
    printf("%-17s %4zu regions %5zu threads %-10s %6.0f bare reads of %.1f us; opening %.0f ms\n",
           run->setup, frame_table(part, "regions")->row_count, hotspot_thread_count(hotspot),
           run->busy ? "allocating" : "at rest", ratios[ROUNDS / 2], bare * 1e6, opening * 1e3);
    fflush(stdout);
    hotspot_source.close(hotspot);
    frame_free(part);
    frame_free(so_far);
    process_close(&process);
    child_stop(jvm);
}

int main(int argc, char **argv)
{
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        if (argc < 2 || strstr(runs[i].setup, argv[1]) != NULL) {
            measure(&runs[i]);
        }
    }
    return 0;
}
