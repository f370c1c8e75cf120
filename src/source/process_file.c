#include "source/process_file.h"

#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

struct identity {
    uid_t uid;
    gid_t gid;
    size_t group_count;
    gid_t groups[BORROWED_GROUPS];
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
    buffer_free(&status);
    errno = number;
    return read || process->uid != 0 || process_has_exited(process);
}

bool process_rights_borrow(const struct process *process, struct borrowed_rights *saved)
{
    saved->borrowed = false;
    struct identity theirs;
    if (geteuid() != 0) {
        return true;
    }
    if (!read_identity(process, &theirs)) {
        return false;
    }
    if (theirs.uid == 0) {
        return true;
    }
    saved->group_count = getgroups((int)COUNT_OF(saved->groups), saved->groups);
    /* The raw call changes this thread; glibc's setgroups would change them all. */
    if (saved->group_count < 0 || syscall(SYS_setgroups, theirs.group_count, theirs.groups) != 0) {
        return false;
    }
    saved->borrowed = true;
    setfsgid(theirs.gid);
    setfsuid(theirs.uid);
    /* Neither reports failure, but each returns the id that was in force. */
    if ((gid_t)setfsgid(theirs.gid) != theirs.gid || (uid_t)setfsuid(theirs.uid) != theirs.uid) {
        process_rights_return(saved);
        errno = EPERM;
        return false;
    }
    return true;
}

void process_rights_return(const struct borrowed_rights *saved)
{
    if (saved->borrowed) {
        const int number = errno;
        setfsuid(geteuid());
        setfsgid(getegid());
        syscall(SYS_setgroups, saved->group_count, saved->groups);
        errno = number;
    }
}

/* For kernels before 5.6: refusing symbolic links and ".." also keeps a path inside the root. */
static int locate_without_links(int root, const char *path)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    char *rest = copy;
    int at = fcntl(root, F_DUPFD_CLOEXEC, 0);
    for (const char *part = strsep(&rest, "/"); part != NULL && at >= 0;
         part = strsep(&rest, "/")) {
        if (part[0] != '\0') {
            errno = EXDEV;
            const int next =
                strcmp(part, "..") != 0 ? openat(at, part, O_PATH | O_NOFOLLOW | O_CLOEXEC) : -1;
            file_close(&at);
            at = next;
        }
    }
    return at;
}

/* An O_PATH descriptor: finding the file does not yet open it. */
static int locate(int root, const char *path)
{
    struct open_how how = {
        .flags = O_PATH | O_CLOEXEC,
        .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS,
    };
    const int fd = (int)syscall(SYS_openat2, root, path, &how, sizeof how);
    const bool unsupported = fd < 0 && (errno == ENOSYS || errno == EPERM || errno == EAGAIN);
    return unsupported ? locate_without_links(root, path) : fd;
}

/* What these give depends on who asks, and reading some takes the contents away from others. */
static bool is_kernels_own(int located)
{
    static const uint32_t kinds[] = {PROC_SUPER_MAGIC, SYSFS_MAGIC, DEBUGFS_MAGIC, TRACEFS_MAGIC};
    struct statfs system;
    bool found = fstatfs(located, &system) != 0;
    for (size_t i = 0; i < COUNT_OF(kinds) && !found; i++) {
        found = (uint32_t)system.f_type == kinds[i];
    }
    return found;
}

/* Without root no rights can be borrowed, and capabilities may give us more than it has. */
static bool is_open_to(const struct process *process, int located)
{
    struct stat status;
    if (geteuid() == 0 || geteuid() == process->uid || process->uid == 0) {
        return true;
    }
    const bool is_open = fstat(located, &status) == 0 &&
                         (status.st_uid == process->uid || (status.st_mode & S_IROTH) != 0);
    errno = EACCES;
    return is_open;
}

static int open_located(int located, mode_t type)
{
    struct stat status;
    if (fstat(located, &status) != 0) {
        return -1;
    }
    if ((status.st_mode & S_IFMT) != type || is_kernels_own(located)) {
        errno = type == S_IFDIR ? ENOTDIR : EINVAL;
        return -1;
    }
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", located);
    return open(link, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

int located_file_open(int located)
{
    return open_located(located, S_IFREG);
}

static bool make_absolute(const struct process *process, const char *path, char *out, size_t size)
{
    const ssize_t length = path[0] == '/' ? 0 : readlinkat(process->directory, "cwd", out, size);
    if (length < 0) {
        return false;
    }
    const size_t room = size - (size_t)length;
    errno = ENAMETOOLONG;
    return room > 0 && (size_t)snprintf(out + length, room, "/%s", path) < room;
}

static int open_as_process(const struct process *process, const char *path, mode_t type)
{
    struct borrowed_rights saved;
    if (!process_rights_borrow(process, &saved)) {
        return -1;
    }
    char absolute[PATH_MAX];
    int root = make_absolute(process, path, absolute, sizeof absolute)
                   ? openat(process->directory, "root", O_PATH | O_DIRECTORY | O_CLOEXEC)
                   : -1;
    int located = root >= 0 ? locate(root, absolute) : -1;
    const int fd = located >= 0 && is_open_to(process, located) ? open_located(located, type) : -1;
    file_close(&located);
    file_close(&root);
    process_rights_return(&saved);
    return fd;
}

int process_file_open(const struct process *process, const char *path)
{
    return open_as_process(process, path, S_IFREG);
}

int process_directory_open(const struct process *process, const char *path)
{
    return open_as_process(process, path, S_IFDIR);
}
