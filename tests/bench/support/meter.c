#include "bench/support/meter.h"

#include "screen/support/pty.h"

static int misses;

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

double setting_or(const char *variable, double usual)
{
    const char *text = getenv(variable);
    return text != NULL ? strtod(text, NULL) : usual;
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
