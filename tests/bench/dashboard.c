/* What the dashboard costs at 10 Hz on 160x50, beside btop, and how soon its first screen comes. */
#include "screen/support/pty.h"
#include "support/jvm.h"

#define WORKLOAD "-Xms256m -Xmx256m KnownRate seconds=0 alloc:50:1024"

enum { WIDTH = 160, HEIGHT = 50, STARTS = 5 };

struct cost {
    double cpu;   /* seconds a second */
    double bytes; /* a second */
};

static double setting(const char *name, double otherwise)
{
    const char *text = getenv(name);
    return text != NULL ? strtod(text, NULL) : otherwise;
}

static double cpu_time(pid_t pid)
{
    clockid_t clock = 0;
    struct timespec used = {0};
    require(clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &used) == 0);
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

static void pump_for(struct pty *pty, double seconds)
{
    for (const double end = clock_monotonic() + seconds; clock_monotonic() < end;) {
        pty_pump(pty);
    }
}

/* Charts cost most once they are full, which takes a minute. */
static struct cost measure(const char *command, double warm_up)
{
    const double seconds = setting("BENCH_SECONDS", 15);
    struct pty *pty = pty_start(WIDTH, HEIGHT, command);
    pump_for(pty, warm_up);
    const double cpu = cpu_time(pty->pid);
    const size_t bytes = pty->received.length;
    pump_for(pty, seconds);
    const struct cost cost = {(cpu_time(pty->pid) - cpu) / seconds,
                              (double)(pty->received.length - bytes) / seconds};
    pty_send(pty, "q");
    pty_wait(pty);
    return cost;
}

/* The best of a few starts, the shell that execs it included. */
static double first_screen(pid_t pid)
{
    double best = INFINITY;
    for (int i = 0; i < STARTS; i++) {
        const double start = clock_monotonic();
        struct pty *pty = pty_heaptop(WIDTH, HEIGHT, textf("%d", pid));
        pty_wait_for(pty, "KnownRate");
        best = fmin(best, clock_monotonic() - start);
        pty_quit(pty);
    }
    return best;
}

static double first_jstat_line(pid_t pid)
{
    const double start = clock_monotonic();
    run_shell(textf("%s -gcutil %d", jdk_tool(17, "jstat"), pid));
    return clock_monotonic() - start;
}

int main(void)
{
    const struct cost btop =
        measure("mkdir -p config/btop; echo update_ms = 100 >config/btop/btop.conf; exec btop", 2);
    printf("btop: %.1f ms CPU/s, %.1f KB/s\n", btop.cpu * 1e3, btop.bytes / 1e3);
    const char *const collectors[] = {"G1", "Shenandoah"};
    for (size_t i = 0; i < COUNT_OF(collectors); i++) {
        struct child *jvm = jvm_start(17, textf("-XX:+Use%sGC " WORKLOAD, collectors[i]));
        const struct cost cost =
            measure(textf("exec $HEAPTOP %d", jvm->pid), setting("BENCH_WARM_UP", 60));
        const double first = first_screen(jvm->pid);
        printf("%s: %.1f ms CPU/s (%.2f of btop), %.1f KB/s (%.2f of btop), "
               "first screen in %.0f ms (%.2f of jstat)\n",
               collectors[i], cost.cpu * 1e3, cost.cpu / btop.cpu, cost.bytes / 1e3,
               cost.bytes / btop.bytes, first * 1e3, first / first_jstat_line(jvm->pid));
        child_stop(jvm);
    }
    return 0;
}
