#include "process/rights.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/syscall.h>
#include <unistd.h>

#define READS_ANY_FILE (CAPABILITY_BIT(CAP_DAC_OVERRIDE) | CAPABILITY_BIT(CAP_DAC_READ_SEARCH))

struct identity {
    uid_t uid;
    gid_t gid;
    size_t group_count;
    gid_t groups[BORROWED_GROUPS];
    uint64_t capabilities;
};

static size_t read_ids(const char *status, const char *key, uint32_t *ids, size_t capacity)
{
    const char *next = process_status_field(status, key);
    size_t count = 0;
    while (next != NULL && count < capacity && *next >= '0' && *next <= '9') {
        char *end = NULL;
        ids[count++] = (uint32_t)strtoul(next, &end, 10);
        next = end + strspn(end, " \t");
    }
    return count;
}

static uint64_t read_mask(const char *status, const char *key)
{
    const char *field = process_status_field(status, key);
    return field != NULL ? strtoull(field, NULL, 16) : 0;
}

static bool shares_user_namespace(const struct process *process)
{
    struct stat ours;
    struct stat theirs;
    if (stat("/proc/self/ns/user", &ours) != 0) {
        return errno == ENOENT; /* a kernel that has only one */
    }
    return fstatat(process->directory, "ns/user", &theirs, 0) == 0 &&
           theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino;
}

/*
 * Those of another user namespace say nothing about the host's files. Of any other user than root,
 * only the ambient ones count: a setuid program, or one with capabilities, has none of them.
 */
static uint64_t read_capabilities(const struct process *process, const char *status, uid_t uid)
{
    const uint64_t held =
        read_mask(status, "CapEff") & (uid == 0 ? UINT64_MAX : read_mask(status, "CapAmb"));
    return held != 0 && shares_user_namespace(process) ? held : 0;
}

/* It counts as root only if it was when first seen, still is, and is no setuid program. */
static bool read_identity(const struct process *process, struct identity *identity)
{
    enum { REAL, EFFECTIVE };
    struct buffer status = {0};
    const bool read = process_read(process, "status", &status);
    const char *text = read ? buffer_text(&status) : "";
    uint32_t uids[2] = {0};
    uint32_t gids[2] = {0};
    read_ids(text, "Uid", uids, COUNT_OF(uids));
    read_ids(text, "Gid", gids, COUNT_OF(gids));
    const size_t which = uids[EFFECTIVE] != 0 ? EFFECTIVE : REAL;
    identity->uid = process->uid != 0 ? process->uid : uids[which];
    identity->gid = process->uid != 0 ? process->gid : gids[which];
    identity->group_count = read_ids(text, "Groups", identity->groups, BORROWED_GROUPS);
    const int number = errno;
    identity->capabilities = read_capabilities(process, text, identity->uid);
    buffer_free(&status);
    errno = number;
    return read || process->uid != 0 || process_has_exited(process);
}

/* The raw calls here change one thread; glibc's setgroups would change them all. */
static bool call_for_capabilities(long call, const struct __user_cap_data_struct *sets)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    return syscall(call, &header, sets) == 0;
}

static bool take_groups(const struct identity *theirs, struct borrowed_rights *saved)
{
    saved->group_count = getgroups((int)COUNT_OF(saved->groups), saved->groups);
    if (saved->group_count < 0) {
        return false;
    }
    /* Even setting the same ones would take CAP_SETGID. */
    if ((size_t)saved->group_count == theirs->group_count &&
        memcmp(saved->groups, theirs->groups, theirs->group_count * sizeof(gid_t)) == 0) {
        return true;
    }
    saved->changed_groups = syscall(SYS_setgroups, theirs->group_count, theirs->groups) == 0;
    return saved->changed_groups;
}

static bool take_ids(const struct identity *theirs, struct borrowed_rights *saved)
{
    const bool needs_none =
        theirs->uid == 0 && (theirs->capabilities & CAPABILITY_BIT(CAP_DAC_OVERRIDE)) != 0;
    if (geteuid() != 0 || needs_none) {
        return true;
    }
    if (!take_groups(theirs, saved)) {
        return false;
    }
    saved->changed_ids = true;
    setfsgid(theirs->gid);
    setfsuid(theirs->uid);
    errno = EPERM;
    /* Neither reports failure, but each returns the id that was in force. */
    return (gid_t)setfsgid(theirs->gid) == theirs->gid &&
           (uid_t)setfsuid(theirs->uid) == theirs->uid;
}

static bool take_capabilities(uint64_t allowed, struct borrowed_rights *saved)
{
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        sets[i] = saved->capabilities[i];
        sets[i].effective &= (uint32_t)(allowed >> 32 * i);
    }
    saved->changed_capabilities = true;
    return call_for_capabilities(SYS_capset, sets);
}

bool rights_borrow_keeping(const struct process *process, uint64_t kept,
                           struct borrowed_rights *saved)
{
    *saved = (struct borrowed_rights){0};
    if (!call_for_capabilities(SYS_capget, saved->capabilities)) {
        return false;
    }
    const uint64_t ours =
        saved->capabilities[0].effective | (uint64_t)saved->capabilities[1].effective << 32;
    if (geteuid() != 0 && (ours == 0 || geteuid() != process->uid)) {
        return true;
    }
    struct identity theirs;
    if (!read_identity(process, &theirs)) {
        return false;
    }
    const uint64_t allowed = theirs.capabilities | kept | CAPABILITY_BIT(CAP_SYS_PTRACE);
    /* The ids come first, as that takes capabilities; and setfsuid drops some by itself. */
    if (take_ids(&theirs, saved) &&
        (((ours & ~allowed) == 0 && !saved->changed_ids) || take_capabilities(allowed, saved))) {
        return true;
    }
    rights_return(saved);
    return false;
}

bool rights_borrow(const struct process *process, struct borrowed_rights *saved)
{
    return rights_borrow_keeping(process, 0, saved);
}

void rights_return(const struct borrowed_rights *saved)
{
    const int number = errno;
    if (saved->changed_capabilities) {
        call_for_capabilities(SYS_capset, saved->capabilities);
    }
    if (saved->changed_ids) {
        setfsuid(geteuid());
        setfsgid(getegid());
    }
    if (saved->changed_groups) {
        syscall(SYS_setgroups, saved->group_count, saved->groups);
    }
    errno = number;
}

bool process_may_read(const struct process *process, const struct stat *file)
{
    struct identity theirs;
    return geteuid() == 0 || geteuid() == process->uid || (file->st_mode & S_IROTH) != 0 ||
           (read_identity(process, &theirs) &&
            (file->st_uid == theirs.uid || (theirs.capabilities & READS_ANY_FILE) != 0));
}

bool rights_advise(struct error *err, const char *user, const char *capability)
{
    if (geteuid() == 0) {
        return error_advise(err, "heaptop is root, but needs %s", capability);
    }
    return user != NULL ? error_advise(err, "run heaptop as %s, or with sudo", user)
                        : error_advise(err, "run heaptop with sudo");
}

bool rights_refuse(const struct process *process, struct error *err)
{
    char user[64];
    process_user_name(process, user, sizeof user);
    error_set(err, "permission denied: process %d belongs to %s", process->pid, user);
    return rights_advise(err, user, "CAP_SYS_PTRACE, CAP_SETUID and CAP_SETGID");
}
