#include "process/target_file.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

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
    const bool is_open = fstat(located, &status) == 0 && process_may_read(process, &status);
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
    if (!rights_borrow(process, &saved)) {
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
    rights_return(&saved);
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

const char *process_inner_path(const struct process *process, const char *path)
{
    char root[PATH_MAX] = {0};
    struct borrowed_rights saved;
    if (readlinkat(process->directory, "root", root, sizeof root - 1) < 0 &&
        rights_borrow(process, &saved)) {
        const ssize_t length = readlinkat(process->directory, "root", root, sizeof root - 1);
        root[length > 0 ? length : 0] = '\0';
        rights_return(&saved);
    }
    const char *inner = text_after(path, root);
    return inner != NULL && inner[0] == '/' ? inner : path;
}

static int open_mapping(const struct process *process, const char *name)
{
    int located = openat(process->directory, name, O_PATH | O_CLOEXEC);
    const int fd = located >= 0 ? open_located(located, S_IFREG) : -1;
    file_close(&located);
    return fd;
}

int process_mapping_open(const struct process *process, uint64_t start, uint64_t end)
{
    char name[64];
    snprintf(name, sizeof name, "map_files/%" PRIx64 "-%" PRIx64, start, end);
    int fd = open_mapping(process, name);
    /* The folder is its user's, and closed to a root that lacks CAP_DAC_READ_SEARCH. */
    const uint64_t needed = CAPABILITY_BIT(CAP_CHECKPOINT_RESTORE) | CAPABILITY_BIT(CAP_SYS_ADMIN);
    struct borrowed_rights saved;
    if (fd < 0 && errno == EACCES && rights_borrow_keeping(process, needed, &saved)) {
        fd = open_mapping(process, name);
        rights_return(&saved);
    }
    return fd;
}
