/* The kernel as a witness, where it can be asked in another way than heaptop asks it. */
#include "audit/support/witness.h"

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"
#include "support/testing.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/sysinfo.h>

enum { PAGE_SIZE_LIMIT = 1 << 17 };

/* Good until the next call. Empty when the file is gone. */
PRINTF_LIKE(1, 2) static const char *page_of(const char *format, ...)
{
    static char page[PAGE_SIZE_LIMIT];
    char path[320];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    FILE *file = fopen(path, "re");
    page[file != NULL ? fread(page, 1, sizeof page - 1, file) : 0] = '\0';
    if (file != NULL) {
        fclose(file);
    }
    return page;
}

static double field(const char *page, const char *key)
{
    const char *found = strstr(page, key);
    require(found != NULL);
    return strtod(found + strlen(key), NULL);
}

static const char *total_for_thread(const char *name)
{
    if (fnmatch("C[12] Compiler*", name, 0) == 0 || text_starts_with(name, "Sweeper")) {
        return "jit.cpu.time";
    }
    const bool collects = fnmatch("@(GC |G1 |CMS |ParGC|Gang|Concurrent|Shenandoah|[XZ][A-Z]|"
                                  "RuntimeWorker)*",
                                  name, FNM_EXTMATCH) == 0;
    return collects ? "gc.cpu.time" : NULL;
}

struct asking {
    struct witness *witness;
    double since;
};

static void say(struct asking *asking, const char *name, double value)
{
    witness_add(asking->witness, name,
                (struct testimony){{asking->since, clock_wall()}, {value, value}, NULL});
}

static void ask_threads(struct asking *asking, pid_t pid)
{
    double gc = 0;
    double jit = 0;
    DIR *tasks = opendir(textf("/proc/%d/task", pid));
    require(tasks != NULL);
    for (const struct dirent *task; (task = readdir(tasks)) != NULL;) {
        const char *total = total_for_thread(page_of("/proc/%d/task/%s/comm", pid, task->d_name));
        if (total != NULL && task->d_name[0] != '.') {
            *(total[0] == 'g' ? &gc : &jit) +=
                strtod(page_of("/proc/%d/task/%s/schedstat", pid, task->d_name), NULL) / 1e9;
        }
    }
    closedir(tasks);
    say(asking, "gc.cpu.time", gc);
    say(asking, "jit.cpu.time", jit);
    clockid_t clock = 0;
    struct timespec used;
    require(clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &used) == 0);
    say(asking, "process.cpu.time", (double)used.tv_sec + (double)used.tv_nsec / 1e9);
}

static void ask_memory(struct asking *asking, pid_t pid)
{
    const char *page = page_of("/proc/%d/status", pid);
    const double shared = field(page, "RssShmem:");
    say(asking, "process.threads", field(page, "Threads:"));
    say(asking, "process.swap", KIB * field(page, "VmSwap:"));
    say(asking, "process.huge.explicit", KIB * field(page, "HugetlbPages:"));
    say(asking, "resident.reserved[*]", KIB * field(page, "VmSize:"));
    /* A page that is mapped three times counts a third in each. */
    page = page_of("/proc/%d/smaps_rollup", pid);
    const double rss = KIB * (field(page, "Rss:") - shared + field(page, "Pss_Shmem:"));
    say(asking, "process.rss", rss);
    say(asking, "resident.bytes[*]", rss);
    double lines = 0;
    for (page = page_of("/proc/%d/maps", pid); (page = strchr(page, '\n')) != NULL; page++) {
        lines++;
    }
    say(asking, "process.mappings", lines);
}

static void ask_host(struct asking *asking)
{
    struct sysinfo host;
    require(sysinfo(&host) == 0);
    say(asking, "host.swap.total", (double)host.totalswap * host.mem_unit);
    say(asking, "host.swap.used", (double)(host.totalswap - host.freeswap) * host.mem_unit);
    const char *page = page_of("/proc/meminfo");
    say(asking, "host.memory.available", KIB * field(page, "MemAvailable:"));
    say(asking, "host.memory.cache", KIB * field(page, "\nCached:"));
    say(asking, "process.mappings.max", strtod(page_of("/proc/sys/vm/max_map_count"), NULL));
}

void witness_ask_kernel(struct witness *witness, pid_t pid)
{
    struct asking asking = {witness, clock_wall()};
    ask_threads(&asking, pid);
    ask_memory(&asking, pid);
    ask_host(&asking);
    const char *state =
        strstr(page_of("/proc/%d/status", pid), "(stopped)") ? "stopped" : "running";
    witness_add(witness, "process.state",
                (struct testimony){.when = {asking.since, clock_wall()}, .text = state});
}
