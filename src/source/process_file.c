#include "source/process_file.h"

#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static size_t read_groups(const struct process *process, gid_t *groups, size_t capacity)
{
    struct buffer status = {0};
    const char *next = process_read(process, "status", &status)
                           ? process_status_field(buffer_text(&status), "Groups")
                           : NULL;
    size_t count = 0;
    while (next != NULL && count < capacity && *next >= '0' && *next <= '9') {
        char *end = NULL;
        groups[count++] = (gid_t)strtoul(next, &end, 10);
        next = end + strspn(end, " ");
    }
    buffer_free(&status);
    return count;
}

bool process_rights_borrow(const struct process *process, struct borrowed_rights *saved)
{
    saved->borrowed = false;
    if (geteuid() != 0 || process->uid == 0) {
        return true;
    }
    gid_t groups[COUNT_OF(saved->groups)];
    const size_t count = read_groups(process, groups, COUNT_OF(groups));
    saved->group_count = getgroups((int)COUNT_OF(saved->groups), saved->groups);
    /* The raw call changes this thread; glibc's setgroups would change them all. */
    if (saved->group_count < 0 || syscall(SYS_setgroups, count, groups) != 0) {
        return false;
    }
    saved->borrowed = true;
    setfsgid(process->gid);
    setfsuid(process->uid);
    /* Neither reports failure, but each returns the id that was in force. */
    if ((gid_t)setfsgid(process->gid) != process->gid ||
        (uid_t)setfsuid(process->uid) != process->uid) {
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

static int open_located(int located, mode_t type)
{
    struct stat status;
    if (fstat(located, &status) != 0) {
        return -1;
    }
    if ((status.st_mode & S_IFMT) != type) {
        errno = type == S_IFDIR ? ENOTDIR : EINVAL;
        return -1;
    }
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", located);
    return open(link, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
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
    const int fd = located >= 0 ? open_located(located, type) : -1;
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
