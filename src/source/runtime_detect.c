#include "source/runtime_detect.h"

#include "base/clock.h"
#include "base/file.h"
#include "source/jvm/counters/counter_file.h"
#include "source/jvm/counters/perfdata.h"

#include <unistd.h>

/* A JVM makes its counter file before it starts its own threads, which come early in the list. */
enum { LAUNCHER_THREADS = 4, THREADS_TO_SEARCH = 256 };

struct vm_thread_search {
    size_t left;
    bool found;
};

static bool visit_thread(pid_t tid, const struct process_stat *stat, void *context)
{
    (void)tid;
    struct vm_thread_search *search = context;
    search->found = text_equals(stat->name, "VM Thread");
    return !search->found && --search->left > 0;
}

/* Of another user's process, only the names of its threads can be read. */
static bool looks_like_a_jvm(const struct process *process, const struct process_stat *stat)
{
    struct vm_thread_search search = {.left = THREADS_TO_SEARCH};
    return stat->threads > LAUNCHER_THREADS &&
           (text_equals(stat->name, "java") ||
            (process_walk_threads(process, visit_thread, &search) && search.found));
}

static bool counters_are_ready(const struct process *process,
                               const struct counter_file_place *place)
{
    struct error ignored;
    int fd = counter_file_open(process, place, &ignored);
    uint8_t header[PERFDATA_HEADER_SIZE];
    const ssize_t length = fd >= 0 ? pread(fd, header, sizeof header, 0) : -1;
    file_close(&fd);
    return length < 0 || !perfdata_is_starting(header, (size_t)length);
}

enum jvm_presence presence_of_process(const struct process *process)
{
    struct process_stat stat;
    if (!process_stat_read(process, &stat) || stat.virtual_bytes == 0) {
        return JVM_NONE;
    }
    struct counter_file_place place;
    struct error ignored;
    if (!counter_file_locate(process, &place, &ignored)) {
        return looks_like_a_jvm(process, &stat) ? JVM_READY : JVM_NONE;
    }
    if (place.mapped) {
        return counters_are_ready(process, &place) ? JVM_READY : JVM_STARTING;
    }
    if (place.has_libjvm) {
        return stat.threads > LAUNCHER_THREADS ? JVM_READY : JVM_STARTING;
    }
    if (place.maps_mmv) {
        return JVM_READY;
    }
    /* The launcher, before it has loaded the library. */
    const bool is_young = clock_boot() - process->start_time < 2;
    return is_young && text_equals(stat.name, "java") ? JVM_STARTING : JVM_NONE;
}

enum jvm_presence presence_of_pid(pid_t pid)
{
    struct process process;
    struct error ignored;
    if (!process_open(&process, pid, &ignored)) {
        return JVM_NONE;
    }
    const enum jvm_presence presence = presence_of_process(&process);
    process_close(&process);
    return presence;
}
