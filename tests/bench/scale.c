/* The dashboard at the usual size and at ten times that. */
#include "bench/support/meter.h"
#include "screen/support/pty.h"
#include "support/jvm.h"

#include <heaptop.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define FRAME 0.1
enum { KEY_PRESSES = 11, MOST_PROCESSES = 200 };

struct cost {
    double cpu;
    double rss;
    double key;
};

static struct cost watch_with(const char *arguments)
{
    const double seconds = setting_or("BENCH_SECONDS", 6);
    struct pty *pty = pty_heaptop(160, 50, arguments);
    pump_for(pty, 3);
    const double before = cpu_of(pty->pid);
    pump_for(pty, seconds);
    struct cost cost = {.cpu = (cpu_of(pty->pid) - before) / seconds, .rss = peak_rss_of(pty->pid)};
    for (int i = 0; i < KEY_PRESSES; i++) {
        pump_for(pty, 0.037);
        const double start = clock_monotonic();
        pty_paste(pty, "?"); /* with no pause before it */
        pty_wait_for(pty, "Keys");
        cost.key = fmax(cost.key, clock_monotonic() - start);
        pty_send(pty, "?");
        pty_wait_for_no(pty, "Keys");
    }
    pty_quit(pty);
    return cost;
}

static struct cost watch_jvm(const char *arguments, const char *view)
{
    struct child *jvm = jvm_start(17, arguments);
    const struct cost cost = watch_with(textf("%d --view %s", jvm->pid, view));
    child_stop(jvm);
    return cost;
}

static struct cost with_threads(int count)
{
    return watch_jvm(textf("-Xmx256m Quiet %d", count), "threads");
}

static struct cost with_regions(int count)
{
    return watch_jvm(
        textf("-XX:+UseShenandoahGC -XX:+UnlockExperimentalVMOptions "
              "-XX:ShenandoahRegionSize=256k -Xmx%dm KnownRate seconds=0 worker:50:1024",
              count / 4),
        "regions");
}

/* A tenth of its counters move. */
_Noreturn static void publish(int count, int ready)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    heaptop_gauge *gauges = memory_alloc(count, sizeof *gauges);
    for (int i = 0; i < count; i++) {
        gauges[i] = heaptop_gauge_new(textf("part.%d.items", i), HEAPTOP_COUNT);
    }
    heaptop_start("scale");
    close(ready);
    for (int64_t tick = 0;; tick++, clock_sleep(count > 10 ? FRAME : 10)) {
        for (int i = 0; i < count; i += 10) {
            heaptop_set(gauges[i], tick * i);
        }
    }
}

static pid_t start_publisher(int counters)
{
    int ready[2];
    require(pipe(ready) == 0);
    const pid_t pid = fork();
    if (pid == 0) {
        publish(counters, ready[1]);
    }
    char byte = 0;
    close(ready[1]);
    require(read(ready[0], &byte, 1) == 0);
    close(ready[0]);
    return pid;
}

static void stop_publisher(pid_t pid)
{
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
}

static struct cost with_counters(int count)
{
    const pid_t pid = start_publisher(count);
    const struct cost cost = watch_with(textf("%d --view counters", pid));
    stop_publisher(pid);
    return cost;
}

static struct cost with_processes(int count)
{
    pid_t pids[MOST_PROCESSES];
    for (int i = 0; i < count; i++) {
        pids[i] = start_publisher(10);
    }
    const struct cost cost = watch_with("");
    for (int i = 0; i < count; i++) {
        stop_publisher(pids[i]);
    }
    return cost;
}

static void measure(void **state)
{
    static const struct {
        const char *what;
        int usual;
        struct cost (*measure)(int count);
    } cases[] = {
        {"threads", 500, with_threads},
        {"regions", 2000, with_regions},
        {"counters", 1000, with_counters},
        {"processes", MOST_PROCESSES / 10, with_processes},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct cost usual = cases[i].measure(cases[i].usual);
        const struct cost large = cases[i].measure(10 * cases[i].usual);
        printf("%d and %d %s: CPU %.1f and %.1f ms/s, RSS %.1f and %.1f MB, slowest key %.0f and "
               "%.0f ms\n",
               cases[i].usual, 10 * cases[i].usual, cases[i].what, usual.cpu * 1e3, large.cpu * 1e3,
               usual.rss / 1e6, large.rss / 1e6, usual.key * 1e3, large.key * 1e3);
        judge("growth of CPU", large.cpu / usual.cpu, 10);
        judge("growth of RSS", large.rss / usual.rss, 10);
        judge("slowest key / a frame", large.key / FRAME, 1);
    }
    require_no_miss();
}

int main(int argc, char **argv)
{
    continue_alone(argv[0]);
    const struct CMUnitTest tests[] = {cmocka_unit_test(measure)};
    return run_tests_in(tests);
}
