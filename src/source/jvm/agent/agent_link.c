#include "source/jvm/agent/agent_link.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "process/rights.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LINK_TEXT(name) "/memfd:" name " (deleted)"
#define ANSWER_TIMEOUT 8.0
#define ANSWER_POLL 0.002

static const struct {
    const char *text;
    size_t size;
} kinds[] = {
    [LINK_SAMPLING] = {LINK_TEXT(AGENT_MEMORY_NAME), sizeof(struct agent_memory)},
    [LINK_BARRIERS] = {LINK_TEXT(AGENT_BARRIERS_NAME), sizeof(struct agent_barriers)},
};

static bool names_the_memory(enum link_kind kind, int folder, const char *name)
{
    char text[64] = {0};
    return readlinkat(folder, name, text, sizeof text - 1) > 0 &&
           text_equals(text, kinds[kind].text);
}

/* The process can swap a descriptor at any time, so it is held, then checked, then opened. */
static int open_descriptor(enum link_kind kind, int folder, const char *name)
{
    int held = openat(folder, name, O_PATH | O_CLOEXEC);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", held);
    const int fd =
        held >= 0 && names_the_memory(kind, AT_FDCWD, path) ? open(path, O_RDWR | O_CLOEXEC) : -1;
    file_close(&held);
    return fd;
}

static enum link_result find_memory(enum link_kind kind, const struct process *process, int *fd)
{
    DIR *listing = file_list_at(process->directory, "fd");
    enum link_result result = listing != NULL ? LINK_NO_AGENT : LINK_FAILED;
    for (const char *name; (name = file_list_next(&listing)) != NULL;) {
        if (names_the_memory(kind, dirfd(listing), name)) {
            *fd = open_descriptor(kind, dirfd(listing), name);
            result = *fd >= 0 ? LINK_OPEN : LINK_FAILED;
            file_list_close(&listing);
        }
    }
    return result;
}

static bool map_memory(struct agent_link *link, struct error *err)
{
    /* The seal first: once it is there, the size stands. */
    const int seals = fcntl(link->fd, F_GET_SEALS);
    struct stat status;
    if (seals < 0 || (seals & F_SEAL_SHRINK) == 0 || fstat(link->fd, &status) != 0 ||
        status.st_size != (off_t)kinds[link->kind].size) {
        return error_set(err, "the agent's memory is not laid out as this heaptop expects");
    }
    void *memory =
        mmap(NULL, kinds[link->kind].size, PROT_READ | PROT_WRITE, MAP_SHARED, link->fd, 0);
    if (memory == MAP_FAILED) {
        return error_set_errno(err, "cannot map the agent's memory");
    }
    /* In a child, the mapping would hold the lock. */
    madvise(memory, kinds[link->kind].size, MADV_DONTFORK);
    link->memory = memory;
    return true;
}

enum link_result agent_link_open(struct agent_link *link, enum link_kind kind,
                                 const struct process *process, struct error *err)
{
    *link = (struct agent_link){.fd = -1, .kind = kind};
    struct borrowed_rights saved;
    enum link_result result = LINK_FAILED;
    if (rights_borrow(process, &saved)) {
        result = find_memory(kind, process, &link->fd);
        rights_return(&saved);
    }
    if (result == LINK_FAILED) {
        error_set_errno(err, "cannot look for the agent among the JVM's open files");
        rights_advise(err, "the JVM's user", "CAP_SYS_PTRACE, CAP_SETUID and CAP_SETGID");
    } else if (result == LINK_OPEN && !map_memory(link, err)) {
        agent_link_close(link);
        result = LINK_FAILED;
    }
    return result;
}

bool agent_refuse_old_jdk(struct error *err)
{
    error_set(err, "allocation sampling needs JDK 11 or later");
    return error_advise(err, "the threads view shows how much each thread allocates");
}

static bool accept_verdict(uint32_t verdict, struct error *err)
{
    switch (verdict) {
    case VERDICT_SAMPLING:
        return true;
    case VERDICT_TOO_OLD:
        return agent_refuse_old_jdk(err);
    case VERDICT_SAMPLER_TAKEN:
        error_set(err, "another profiler holds the JVM's one allocation sampler");
        return error_advise(err, "heaptop takes it once that profiler lets go");
    default:
        return error_set(err, "the JVM would not start its allocation sampler");
    }
}

bool agent_link_start_sampling(const struct agent_link *link, const struct attach_target *target,
                               uint32_t interval, struct error *err)
{
    struct agent_memory *memory = link->memory;
    if (!attach_check_running(target->process, err)) {
        return false;
    }
    if (fcntl(link->fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0) {
        error_set(err, "another heaptop is using this JVM's agent");
        return error_advise(err, "this one takes over when that one stops");
    }
    memory->interval = interval;
    const uint32_t request = ++memory->request;
    syscall(SYS_futex, &memory->request, FUTEX_WAKE, 1, NULL, NULL, 0);
    const double deadline = clock_monotonic() + ANSWER_TIMEOUT;
    while (memory->answer != request) {
        if (attach_wait_is_over(target, deadline)) {
            error_set(err, "the agent does not answer");
            return error_advise(err, "the JVM may be frozen, or in a long pause");
        }
        clock_sleep(ANSWER_POLL);
    }
    return accept_verdict(memory->verdict, err);
}

void agent_link_close(struct agent_link *link)
{
    if (link->memory != NULL) {
        munmap(link->memory, kinds[link->kind].size);
        link->memory = NULL;
    }
    file_close(&link->fd);
}
