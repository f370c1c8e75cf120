/* heaptop beside jstat, htop, btop, JFR and the floor: all at once, at 10 Hz and 160x50. */
#include "bench/support/meter.h"
#include "process/process.h"
#include "screen/support/pty.h"
#include "support/jvm.h"

#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#define HEAP "-Xms256m -Xmx256m "
#define ALLOCATOR "KnownRate seconds=0 report=600000 worker:50:1024"
#define WORKLOAD HEAP ALLOCATOR
#define HEAP_GAUGE "of 256 MiB"
enum { WIDTH = 160, HEIGHT = 50, STARTS = 9 };

/* The least that any reader of the counter file can do. */
static pid_t start_floor(pid_t jvm)
{
    const char *path = textf("/tmp/hsperfdata_%s/%d", getpwuid(geteuid())->pw_name, jvm);
    const pid_t pid = fork();
    if (pid == 0) {
        static char image[32768];
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (const int fd = open(path, O_RDONLY); pread(fd, image, sizeof image, 0) > 0;) {
            clock_sleep(0.1);
        }
        _exit(1);
    }
    return pid;
}

static double time_to_show(const char *command, const char *text)
{
    double samples[STARTS];
    for (size_t i = 0; i < STARTS; i++) {
        const double start = clock_monotonic();
        struct pty *pty = pty_start(WIDTH, HEIGHT, command);
        pty_wait_for(pty, text);
        samples[i] = clock_monotonic() - start;
        kill(pty->pid, SIGTERM);
        pty_wait(pty);
    }
    return median_of(samples, STARTS);
}

static bool add_jfr_thread(pid_t tid, const struct process_stat *stat, void *total)
{
    if (strncmp(stat->name, "JFR", 3) == 0) {
        *(double *)total += strtod(read_file(textf("/proc/%d/schedstat", tid), NULL), NULL) / 1e9;
    }
    return true;
}

/* Only its own threads: what it adds to the application's is not counted. */
static double jfr_cpu_of(pid_t pid)
{
    struct process process;
    struct error err;
    double total = 0;
    assert_ok(process_open(&process, pid, &err), &err);
    process_walk_threads(&process, add_jfr_thread, &total);
    process_close(&process);
    return total;
}

struct contestant {
    const char *name;
    pid_t pid;
    struct pty *pty;
    double (*cpu_of)(pid_t pid);
    double cpu;   /* per second */
    double bytes; /* per second */
    double rss;
};

enum { FLOOR, RECORD, DASHBOARD, JSTAT, HTOP, BTOP, JFR, CONTESTANTS };

static struct contestant on_terminal(const char *name, const char *command)
{
    struct pty *pty = pty_start(WIDTH, HEIGHT, command);
    return (struct contestant){.name = name, .pid = pty->pid, .pty = pty, .cpu_of = cpu_of};
}

static void run_for(struct contestant *all, size_t count, double seconds)
{
    for (size_t i = 0; i < count; i++) {
        all[i].cpu = all[i].cpu_of(all[i].pid);
        all[i].bytes = all[i].pty != NULL ? (double)all[i].pty->received.length : NAN;
    }
    const double start = clock_monotonic();
    while (clock_monotonic() < start + seconds) {
        bool has_terminal = false;
        for (size_t i = 0; i < count; i++) {
            if (all[i].pty != NULL) {
                pty_pump(all[i].pty);
                has_terminal = true;
            }
        }
        clock_sleep(has_terminal ? 0 : seconds);
    }
    for (struct contestant *one = all; one < all + count; one++) {
        one->cpu = (one->cpu_of(one->pid) - one->cpu) / seconds;
        one->bytes =
            one->pty != NULL ? ((double)one->pty->received.length - one->bytes) / seconds : NAN;
        one->rss = one == &all[FLOOR] || one->cpu_of == jfr_cpu_of ? NAN : peak_rss_of(one->pid);
    }
}

/* The charts are full only after a minute: BENCH_WARM_UP=60 waits for that. */
static void race(struct contestant *all, size_t count, const char *title)
{
    run_for(all, count, setting_or("BENCH_WARM_UP", 25));
    run_for(all, count, setting_or("BENCH_SECONDS", 120));
    printf("%-24s %10s %10s %14s\n", title, "CPU ms/s", "RSS MB", "terminal KB/s");
    for (struct contestant *one = all; one < all + count; one++) {
        printf("%-24s %10.2f %10.1f %14.1f\n", one->name, one->cpu * 1e3, one->rss / 1e6,
               one->bytes / 1e3);
        kill(one->pid, one->pty != NULL || one == &all[FLOOR] ? SIGKILL : SIGTERM);
    }
}

static struct contestant floor_of(const struct child *jvm)
{
    return (struct contestant){.name = "floor", .pid = start_floor(jvm->pid), .cpu_of = cpu_of};
}

static struct contestant recorder_of(const struct child *jvm, const char *name)
{
    const struct child *recorder =
        child_start(textf("exec '%s' record %d -o '%s'", HEAPTOP_PROGRAM, jvm->pid,
                          scratch_path(textf("%d.htr", jvm->pid))));
    return (struct contestant){.name = name, .pid = recorder->pid, .cpu_of = cpu_of};
}

static void measure(void **state)
{
    const struct jvm_setup *setup = *state;
    struct child *jvm = jvm_start_setup(setup, WORKLOAD);
    const char *dashboard = textf("exec $HEAPTOP %d", jvm->pid);
    const char *jstat = textf("exec '%s' -gc %d 100ms", jdk_tool(setup->jdk, "jstat"), jvm->pid);
    const double first_screen = time_to_show(dashboard, HEAP_GAUGE);
    const double first_line = time_to_show(jstat, ".0 ");

    struct child *recorded = jvm_start_setup(setup, "-XX:StartFlightRecording " WORKLOAD);
    struct contestant all[CONTESTANTS] = {
        [FLOOR] = floor_of(jvm),
        [RECORD] = recorder_of(jvm, "heaptop record"),
        [DASHBOARD] = on_terminal("heaptop", dashboard),
        [JSTAT] = on_terminal("jstat", jstat),
        [HTOP] = on_terminal("htop", "exec htop -d 1"),
        [BTOP] =
            on_terminal("btop", "mkdir -p $XDG_CONFIG_HOME/btop; "
                                "echo update_ms = 100 >$XDG_CONFIG_HOME/btop/btop.conf; exec btop"),
        [JFR] = {.name = "JFR's threads", .pid = recorded->pid, .cpu_of = jfr_cpu_of},
    };
    race(all, CONTESTANTS, setup->label);
    printf("first screen %.1f ms, jstat's first line %.0f ms\n", first_screen * 1e3,
           first_line * 1e3);
    child_stop(jvm);
    child_stop(recorded);
    judge("first screen / jstat's first line", first_screen / first_line, 0.2);
    judge("dashboard's CPU / btop's", all[DASHBOARD].cpu / all[BTOP].cpu, 0.3);
    judge("dashboard's terminal bytes / btop's", all[DASHBOARD].bytes / all[BTOP].bytes, 0.1);
    judge("record's CPU / the floor's", all[RECORD].cpu / all[FLOOR].cpu, 8);
    judge("record's CPU / that of JFR's threads", all[RECORD].cpu / all[JFR].cpu, 1);
    judge("dashboard's peak RSS / jstat's", all[DASHBOARD].rss / all[JSTAT].rss, 0.2);
    require_no_miss();
}

/* Much is there, and little changes. */
static void measure_extremes(void **state)
{
    enum { IDLE = 1, PARKED, RESERVED, EXTREMES };
    struct child *jvms[EXTREMES] = {
        [IDLE] = jvm_start(17, "-XX:+UseG1GC " HEAP "Sleeper"),
        [PARKED] = jvm_start(17, "-XX:+UseG1GC " HEAP "Sleeper"),
        [RESERVED] = jvm_start(17, "-XX:+UseZGC -Xmx500g " ALLOCATOR),
    };
    child_send(jvms[PARKED], "park 5000\n");
    child_wait_for(jvms[PARKED], "PARKED");
    struct contestant all[EXTREMES] = {
        [FLOOR] = floor_of(jvms[IDLE]),
        [IDLE] = recorder_of(jvms[IDLE], "idle"),
        [PARKED] = recorder_of(jvms[PARKED], "5,000 parked threads"),
        [RESERVED] = recorder_of(jvms[RESERVED], "ZGC, 500 GB reserved"),
    };
    race(all, EXTREMES, "heaptop record");
    for (size_t i = IDLE; i < EXTREMES; i++) {
        child_stop(jvms[i]);
        judge(textf("%s: CPU / the floor's", all[i].name), all[i].cpu / all[FLOOR].cpu,
              i == IDLE ? 4 : 25);
    }
    judge("ZGC, 500 GB reserved: peak RSS in MB", all[RESERVED].rss / 1e6, 20);
    require_no_miss();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(measure_extremes)};
    return run_test_on_setups("cost", measure, "jdk17-g1 jdk17-shenandoah") + run_tests_in(tests);
}
