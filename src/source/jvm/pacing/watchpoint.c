#include "source/jvm/pacing/watchpoint.h"
#include "process/rights.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <math.h>
#include <sys/syscall.h>
#include <unistd.h>

int watchpoint_open(pid_t tid, uint64_t address, struct error *err)
{
    const struct perf_event_attr attributes = {
        .type = PERF_TYPE_BREAKPOINT,
        .size = sizeof attributes,
        .bp_type = HW_BREAKPOINT_W,
        .bp_addr = address,
        .bp_len = HW_BREAKPOINT_LEN_8,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    const int fd =
        (int)syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd >= 0) {
        return fd;
    }
    error_set_errno(err, "cannot set a hardware watchpoint on thread %d", (int)tid);
    if (errno == EACCES || errno == EPERM) {
        rights_advise(err, NULL, "CAP_PERFMON");
        error_advise(err, "%s, or set kernel.perf_event_paranoid to 2 or less", err->remedy);
    } else if (errno == ENOSPC) {
        error_advise(err, "a debugger or profiler holds the thread's debug registers");
    }
    return -1;
}

double watchpoint_count(int fd)
{
    uint64_t count = 0;
    return read(fd, &count, sizeof count) == sizeof count ? (double)count : (double)NAN;
}
