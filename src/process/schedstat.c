#include "process/schedstat.h"

#include "base/file.h"
#include "base/memory.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SHARE_OF_DESCRIPTORS = 4 };

static atomic_size_t all_open; /* over all processes that are watched */

int schedstat_open(const struct process *process, pid_t tid)
{
    char path[48];
    snprintf(path, sizeof path, "task/%d/schedstat", tid);
    return openat(process->directory, path, O_RDONLY | O_CLOEXEC);
}

int64_t schedstat_read(int fd)
{
    char text[24] = "";
    return pread(fd, text, sizeof text - 1, 0) > 0 ? strtoll(text, NULL, 10) : -1;
}

void schedstat_set_follow(struct schedstat_set *clocks, const struct process *process,
                          const double *tids, size_t count)
{
    schedstat_set_close(clocks);
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    if (all_open + count > limit.rlim_cur / SHARE_OF_DESCRIPTORS) {
        return;
    }
    all_open += count;
    for (size_t i = 0; i < count; i++) {
        *ARRAY_ADD(clocks->items, clocks->count, clocks->capacity) =
            (struct schedstat){.fd = schedstat_open(process, (pid_t)tids[i]), .time = -1};
    }
}

bool schedstat_set_compare(struct schedstat_set *clocks)
{
    for (struct schedstat *clock = clocks->items; clock < clocks->items + clocks->count; clock++) {
        const int64_t time = schedstat_read(clock->fd);
        /* A kernel that does not keep this time gives 0. */
        if (time <= 0) {
            return false;
        }
        clock->has_run = time != clock->time;
        clock->time = time;
    }
    return true;
}

void schedstat_set_close(struct schedstat_set *clocks)
{
    for (size_t i = 0; i < clocks->count; i++) {
        file_close(&clocks->items[i].fd);
    }
    all_open -= clocks->count;
    free(clocks->items);
    *clocks = (struct schedstat_set){0};
}
