#include "bench/support/meter.h"

#include "screen/support/pty.h"

#include <unistd.h>

static int misses;

/* With folders of its own, as a JVM clears away the counter files of pids that it cannot see. */
void continue_alone(char *program)
{
    static char script[] = "for folder in /tmp/hsperfdata_root /tmp/heaptop_0; do "
                           "mkdir -p $folder && mount -t tmpfs -o mode=700 none $folder || exit; "
                           "done; BENCH_ALONE=1 \"$0\"; exit";
    if (getenv("BENCH_ALONE") == NULL) {
        execvp("unshare",
               (char *[]){"unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc",
                          "--kill-child", "sh", "-c", script, program, NULL});
        perror("unshare");
        exit(EXIT_FAILURE);
    }
}

double cpu_of(pid_t pid)
{
    clockid_t clock = 0;
    struct timespec time = {0};
    require(clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &time) == 0);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

double peak_rss_of(pid_t pid)
{
    const char *line = strstr(read_file(textf("/proc/%d/status", pid), NULL), "VmHWM:");
    require(line != NULL);
    return strtod(line + strlen("VmHWM:"), NULL) * 1024;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median_of(double *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, ascending);
    return samples[count / 2];
}

void judge(const char *what, double ratio, double target)
{
    printf("  %-52s %8.4g  (at most %g)%s\n", what, ratio, target,
           ratio <= target ? "" : "  MISSED");
    misses += !(ratio <= target);
}

void require_no_miss(void)
{
    const int counted = misses;
    misses = 0;
    require(counted == 0);
}

void pump_for(struct pty *pty, double seconds)
{
    for (const double end = clock_monotonic() + seconds; clock_monotonic() < end;) {
        pty_pump(pty);
    }
}

double longest_stop_of(const char *log, size_t *from)
{
    double longest = 0;
    for (const char *at = log + *from; (at = strstr(at, "Total: ")) != NULL; at++) {
        longest = fmax(longest, strtod(at + strlen("Total: "), NULL) / 1e9);
    }
    *from = strlen(log);
    return longest;
}
