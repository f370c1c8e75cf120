#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 4096 };

bool file_read_fd(int fd, size_t limit, struct buffer *out)
{
    buffer_clear(out);
    for (;;) {
        uint8_t *space = buffer_reserve(out, READ_SIZE);
        const ssize_t count = pread(fd, space, out->capacity - out->length - 1, (off_t)out->length);
        if (count < 0 && errno == EINTR) {
            continue;
        }
        if (count <= 0) {
            return count == 0;
        }
        out->length += (size_t)count;
        if (out->length > limit) {
            errno = EFBIG;
            return false;
        }
    }
}

bool file_read_at(int directory, const char *path, size_t limit, struct buffer *out)
{
    int fd = openat(directory, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    const bool read = fd >= 0 && file_read_fd(fd, limit, out);
    file_close(&fd);
    return read;
}

bool file_write_all(int fd, const void *bytes, size_t length)
{
    for (size_t written = 0; written < length;) {
        const ssize_t count = write(fd, (const uint8_t *)bytes + written, length - written);
        if (count < 0 && errno != EINTR) {
            return false;
        }
        written += count > 0 ? (size_t)count : 0;
    }
    return true;
}

DIR *file_list_at(int directory, const char *path)
{
    int fd = openat(directory, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = fd >= 0 ? fdopendir(fd) : NULL;
    if (listing == NULL) {
        file_close(&fd);
    }
    return listing;
}

const char *file_list_next(DIR **listing)
{
    const struct dirent *entry = *listing != NULL ? readdir(*listing) : NULL;
    if (entry == NULL) {
        file_list_close(listing);
    }
    return entry != NULL ? entry->d_name : NULL;
}

void file_list_close(DIR **listing)
{
    const int reason = errno;
    if (*listing != NULL) {
        closedir(*listing);
    }
    *listing = NULL;
    errno = reason;
}

bool file_is_same(const char *a, const char *b)
{
    struct stat left;
    struct stat right;
    return stat(a, &left) == 0 && stat(b, &right) == 0 && left.st_dev == right.st_dev &&
           left.st_ino == right.st_ino;
}

bool file_make_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, S_IRWXU) != 0 && errno != EEXIST) {
            return false;
        }
        *slash = '/';
    }
    return true;
}

void file_close(int *fd)
{
    const int saved = errno;
    if (*fd >= 0) {
        close(*fd);
    }
    *fd = -1;
    errno = saved;
}

bool file_is_regular(const char *path)
{
    struct stat file;
    return path != NULL && stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

const char *file_temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder != NULL ? folder : "/var/tmp";
}

int file_open_unnamed(void)
{
    const int fd = open(file_temporary_folder(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    return fd >= 0 ? fd : memfd_create("heaptop-stream", MFD_CLOEXEC);
}
