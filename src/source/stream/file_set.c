#include "source/stream/file_set.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/stop.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A pipe that brings less than a buffer in this time has a live writer. */
#define TRICKLE_SECONDS 1.0

enum { MOST_FILES = 4096, COPY_SIZE = 64 << 10, MOST_COPIED_TEXT = 256 << 20, POLL_MS = 100 };

static struct file_set *set_new(const char *name)
{
    struct file_set *set = memory_alloc(1, sizeof *set);
    text_copy(set->name, sizeof set->name, name);
    set->fd = set->pipe = -1;
    return set;
}

void file_set_free(struct file_set *set)
{
    for (size_t i = 0; set != NULL && set->paths != NULL && i < set->count; i++) {
        free(set->paths[i]);
    }
    for (size_t i = 0; set != NULL && i < set->held_count; i++) {
        file_close(&set->held[i]);
    }
    if (set != NULL) {
        file_close(&set->fd);
        file_close(&set->pipe);
        free(set->paths);
        free(set);
    }
}

static bool is_text(const uint8_t *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] < '\t' || bytes[i] == UINT8_MAX) {
            return false;
        }
    }
    return true;
}

static bool fail_to_hold(const struct file_set *set, struct error *err)
{
    error_set_errno(err, "cannot hold %s in %s", set->name, file_temporary_folder());
    return error_advise(err, "set TMPDIR to a folder with room, or name the file");
}

/* False on a failure. `set->pipe` is left open if it has not ended. */
static bool copy_pipe(struct file_set *set, uint8_t *bytes, bool may_stop_early, struct error *err)
{
    uint64_t copied = 0;
    uint64_t copied_before = 0;
    double due = clock_monotonic() + TRICKLE_SECONDS;
    bool ends_a_line = false;
    while (!stop_is_noted()) {
        if (poll(&(struct pollfd){.fd = set->pipe, .events = POLLIN}, 1, POLL_MS) > 0) {
            const ssize_t count = read(set->pipe, bytes, COPY_SIZE);
            if (count <= 0) {
                file_close(&set->pipe);
                return count == 0 || error_set_errno(err, "cannot read %s", set->name);
            }
            if (!file_write_all(set->fd, bytes, (size_t)count)) {
                return fail_to_hold(set, err);
            }
            may_stop_early &= copied > 0 || is_text(bytes, count < 512 ? (size_t)count : 512);
            copied += (uint64_t)count;
            ends_a_line = bytes[count - 1] == '\n';
        }
        const bool is_due = clock_monotonic() >= due;
        if (may_stop_early && ((is_due && ends_a_line && copied - copied_before < COPY_SIZE) ||
                               copied > MOST_COPIED_TEXT)) {
            break;
        }
        if (is_due) {
            copied_before = copied;
            due = clock_monotonic() + TRICKLE_SECONDS;
        }
    }
    return true;
}

struct file_set *file_set_of_fd(int fd, const char *name, const void *taken, size_t taken_length,
                                struct error *err)
{
    struct file_set *set = set_new(name);
    struct stat status;
    set->count = 1;
    const bool is_regular = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    int *own = is_regular ? &set->fd : &set->pipe;
    *own = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    bool is_open = *own >= 0 || error_set_errno(err, "cannot read %s", name);
    if (is_open && !is_regular) {
        uint8_t *bytes = memory_alloc(COPY_SIZE, 1);
        set->fd = file_open_unnamed();
        is_open = set->fd >= 0 && file_write_all(set->fd, taken, taken_length)
                      ? copy_pipe(set, bytes, is_text(taken, taken_length), err)
                      : fail_to_hold(set, err);
        free(bytes);
    }
    if (!is_open) {
        file_set_free(set);
        return NULL;
    }
    return set;
}

static bool add_path(struct file_set *set, const char *path, struct error *err)
{
    if (set->count == MOST_FILES) {
        error_set(err, "%s has more than %d files", set->name, MOST_FILES);
        return error_advise(err, "name those of the log, as in gc.log*");
    }
    set->paths[set->count++] = memory_copy_text(path);
    return true;
}

static int compare_paths(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

static bool add_folder(struct file_set *set, const char *folder, DIR *listing, struct error *err)
{
    const size_t first = set->count;
    for (const char *name; (name = file_list_next(&listing)) != NULL;) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
        if (file_is_regular(path) && !add_path(set, path, err)) {
            file_list_close(&listing);
            return false;
        }
    }
    qsort(set->paths + first, set->count - first, sizeof *set->paths, compare_paths);
    return set->count > first || error_set(err, "%s is a folder with no files", folder);
}

static int open_path(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
}

struct file_set *file_set_of_paths(const char *const *paths, size_t count, struct error *err)
{
    struct file_set *set = set_new(paths[0]);
    if (count > 1) {
        const size_t used = strlen(set->name);
        snprintf(set->name + used, sizeof set->name - used, " and %zu more", count - 1);
    }
    set->paths = memory_alloc(MOST_FILES, sizeof *set->paths);
    for (size_t i = 0; i < count; i++) {
        DIR *listing = file_list_at(AT_FDCWD, paths[i]);
        if (!(listing != NULL    ? add_folder(set, paths[i], listing, err)
              : errno == ENOTDIR ? add_path(set, paths[i], err)
                                 : error_set_errno(err, "cannot open %s", paths[i]))) {
            file_set_free(set);
            return NULL;
        }
    }
    for (; set->held_count < set->count && set->held_count < MOST_HELD; set->held_count++) {
        set->held[set->held_count] = open_path(set->paths[set->held_count]);
    }
    return set;
}

const char *file_set_name(const struct file_set *set, size_t index)
{
    return set->paths != NULL ? set->paths[index] : set->name;
}

int file_set_open(const struct file_set *set, size_t index, struct error *err)
{
    const int held = index < set->held_count ? set->held[index] : set->fd;
    int fd = held >= 0 ? fcntl(held, F_DUPFD_CLOEXEC, 0) : open_path(set->paths[index]);
    if (fd < 0 || lseek(fd, 0, SEEK_SET) != 0) {
        error_set_errno(err, "cannot open %s", file_set_name(set, index));
        file_close(&fd);
    }
    return fd;
}

uint64_t file_set_bytes(const struct file_set *set)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < set->count; i++) {
        struct stat status;
        const int result =
            set->paths != NULL ? stat(set->paths[i], &status) : fstat(set->fd, &status);
        bytes += result == 0 ? (uint64_t)status.st_size : 0;
    }
    return bytes;
}

bool file_set_is_stopped(const struct file_set *set)
{
    return atomic_load(&set->is_abandoned) || stop_is_noted();
}
