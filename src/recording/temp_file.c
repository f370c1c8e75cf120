#include "recording/temp_file.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "recording/block.h"
#include "recording/recording.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX ".heaptop-keep-"
#define NAME_FORMAT PREFIX "%016" PRIx64
/* One that is still empty may have been made this instant, and not be locked yet. */
#define EMPTY_SECONDS 60.0

struct path {
    char text[PATH_MAX + 32];
};

static struct path beside(const char *path, const char *name)
{
    struct path sibling;
    const char *slash = strrchr(path, '/');
    const int length = slash != NULL ? (int)(slash + 1 - path) : 0;
    snprintf(sibling.text, sizeof sibling.text, "%.*s%s", length, path, name);
    return sibling;
}

static struct path path_of_spare(const char *path, uint64_t id)
{
    char name[32];
    snprintf(name, sizeof name, NAME_FORMAT, id);
    return beside(path, name);
}

int temp_file_open(const char *path, uint64_t id)
{
    const int flags = O_RDWR | O_CLOEXEC;
    const int fd = open(beside(path, ".").text, flags | O_TMPFILE, S_IRUSR | S_IWUSR);
    /* NFS, for one, has no nameless files. */
    return fd >= 0
               ? fd
               : open(path_of_spare(path, id).text, flags | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
}

static bool has_name(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_nlink > 0;
}

/* A link cannot replace a file, so there is a name of its own in between. */
bool temp_file_promote(int fd, const char *path, uint64_t id)
{
    const struct path spare = path_of_spare(path, id);
    char self[32];
    snprintf(self, sizeof self, "/proc/self/fd/%d", fd);
    return (has_name(fd) || linkat(AT_FDCWD, self, AT_FDCWD, spare.text, AT_SYMLINK_FOLLOW) == 0) &&
           rename(spare.text, path) == 0;
}

void temp_file_abandon(int *fd, const char *path, uint64_t id)
{
    if (*fd >= 0 && has_name(*fd)) {
        unlink(path_of_spare(path, id).text);
    }
    file_close(fd);
}

/* The name must spell the id in the file's own header, which no name that a user gives does. */
static bool is_left_over(int fd, const char *name)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid() ||
        temp_file_is_in_use(fd)) {
        return false;
    }
    uint8_t bytes[HEADER_SIZE];
    uint64_t id = 0;
    if (status.st_size == 0 && clock_wall() - (double)status.st_mtime > EMPTY_SECONDS) {
        id = strtoull(name + strlen(PREFIX), NULL, 16);
    } else if (pread(fd, bytes, sizeof bytes, 0) == sizeof bytes &&
               recording_sniff(bytes, sizeof bytes)) {
        id = header_parse(bytes).id;
    }
    return id != 0 && text_equals(name, path_of_spare("", id).text);
}

void temp_file_sweep(const char *path)
{
    DIR *folder = file_list_at(AT_FDCWD, beside(path, ".").text);
    for (const char *name; (name = file_list_next(&folder)) != NULL;) {
        if (!text_starts_with(name, PREFIX)) {
            continue;
        }
        int fd =
            openat(dirfd(folder), name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
        if (fd >= 0 && is_left_over(fd, name)) {
            unlinkat(dirfd(folder), name, 0);
        }
        file_close(&fd);
    }
}

bool temp_file_is_in_use(int fd)
{
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
    return fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}
