#include "recording/output.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/stop.h"
#include "base/text.h"
#include "recording/block.h"
#include "recording/temp_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define READER_POLL_SECONDS 0.05
enum { COPY_STEP = 4 << 20, PRIVATE_MODE = 0600 };

static bool path_is_in_use(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const bool in_use = fd >= 0 && temp_file_is_in_use(fd);
    file_close(&fd);
    return in_use;
}

static bool is_stream_path(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode));
}

static bool may_replace(const struct writer_options *options, mode_t mode, struct error *err)
{
    if (!S_ISREG(mode)) {
        error_set(err, "%s is %s", options->path,
                  S_ISDIR(mode)   ? "a directory"
                  : S_ISLNK(mode) ? "a symbolic link"
                                  : "not a plain file");
        return error_advise(err, "name a file to record to");
    }
    if (path_is_in_use(options->path)) {
        error_set(err, "%s exists, and another heaptop is recording to it", options->path);
        return error_advise(err, "choose another name");
    }
    if (!options->force) {
        error_set(err, "%s exists", options->path);
        return error_advise(err, "choose another name, or replace it with --force");
    }
    return true;
}

bool writer_can_open(const struct writer_options *options, struct error *err)
{
    const bool is_stdout = text_equals(options->path, "-");
    if (is_stdout && isatty(STDOUT_FILENO)) {
        error_set(err, "standard output is a terminal, and a recording is not text");
        return error_advise(err, "pipe it to 'heaptop replay -', or name a file");
    }
    if (is_stdout || is_stream_path(options->path)) {
        if (options->keep > 0) {
            error_set(err, "--keep cannot shorten a stream");
            return error_advise(err, "record to a file");
        }
        return true;
    }
    struct stat status;
    if (lstat(options->path, &status) == 0 && !may_replace(options, status.st_mode, err)) {
        return false;
    }
    char *copy = memory_copy_text(options->path);
    const bool writable = faccessat(AT_FDCWD, dirname(copy), W_OK | X_OK, AT_EACCESS) == 0 ||
                          error_set_errno(err, "cannot create %s", options->path);
    free(copy);
    return writable;
}

static bool write_failed(const struct output *output, struct error *err)
{
    const char *name = output->path != NULL ? output->path : "standard output";
    if (errno == EPIPE) {
        return error_set(err, "cannot write %s: the pipe is closed", name);
    }
    if (errno == ECANCELED) {
        return error_set(err, "stopped with the recording unfinished: nobody is reading %s", name);
    }
    if (errno == EFBIG) {
        return error_set(err, "cannot write %s: the file size limit is reached (ulimit -f)", name);
    }
    return error_set_errno(err, "cannot write %s", name);
}

static bool write_bytes(const struct output *output, int fd, const struct buffer *bytes)
{
    return (output->is_stream ? stop_write : file_write_all)(fd, bytes->bytes, bytes->length);
}

/* Where locks do not work, readers take the file as finished; nothing worse happens. */
static bool begin_file(const struct output *output, int fd, uint64_t dropped)
{
    fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET});
    struct buffer header = {0};
    header_put(&header, output->id, dropped);
    const bool written = write_bytes(output, fd, &header);
    buffer_free(&header);
    return written;
}

/* A named pipe waits for its reader, but not past a stop. */
static int open_stream(const char *path)
{
    for (;;) {
        const int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
        if (fd >= 0) {
            fcntl(fd, F_SETFL, 0);
        }
        struct stat status;
        if (fd >= 0 || errno != ENXIO || stat(path, &status) != 0 || !S_ISFIFO(status.st_mode)) {
            return fd;
        }
        if (stop_is_noted()) {
            errno = ECANCELED;
            return -1;
        }
        clock_sleep(READER_POLL_SECONDS);
    }
}

static void open_path(struct output *output, bool force)
{
    if (is_stream_path(output->path)) {
        output->fd = open_stream(output->path);
        return;
    }
    temp_file_sweep(output->path);
    if (force) {
        unlink(output->path); /* a new file, so that the old one's owner and mode do not linger */
    }
    output->fd = open(output->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_MODE);
    output->is_created = output->fd >= 0;
}

static bool begin_output(struct output *output, struct error *err)
{
    output->id = (uint64_t)(clock_wall() * 1e9);
    struct stat status;
    const bool opened = output->fd >= 0 && fstat(output->fd, &status) == 0;
    output->is_stream = opened && !S_ISREG(status.st_mode);
    if (!opened || !begin_file(output, output->fd, 0)) {
        write_failed(output, err);
        output_close(output, IGNORED_ERROR);
        return false;
    }
    return true;
}

bool output_open(struct output *output, const struct writer_options *options, struct error *err)
{
    if (!writer_can_open(options, err)) {
        return false;
    }
    *output = (struct output){.copy.fd = -1};
    if (text_equals(options->path, "-")) {
        output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    } else {
        output->path = memory_copy_text(options->path);
        open_path(output, options->force);
    }
    return begin_output(output, err);
}

bool output_open_fd(struct output *output, int fd, const char *name, struct error *err)
{
    *output = (struct output){
        .path = memory_copy_text(name), .fd = fcntl(fd, F_DUPFD_CLOEXEC, 0), .copy.fd = -1};
    return begin_output(output, err);
}

bool output_close(struct output *output, struct error *err)
{
    temp_file_abandon(&output->copy.fd, output->path, output->id);
    if (output->is_created && output->end == 0) {
        unlink(output->path);
    }
    const bool closed = output->fd < 0 || close(output->fd) == 0 || write_failed(output, err);
    free(output->path);
    return closed;
}

bool output_write(struct output *output, const struct buffer *blocks, struct error *err)
{
    if (!write_bytes(output, output->fd, blocks)) {
        return write_failed(output, err);
    }
    output->end += blocks->length;
    return true;
}

static bool begin_copy(struct output *output, uint64_t offset)
{
    output->copy.fd = temp_file_open(output->path, output->id);
    output->copy.begin = output->copy.end = offset;
    return output->copy.fd >= 0 && begin_file(output, output->copy.fd, offset);
}

static bool extend_copy(struct output *output)
{
    off_t from = (off_t)(HEADER_SIZE + output->copy.end - output->begin);
    const ssize_t count = sendfile(output->copy.fd, output->fd, &from, COPY_STEP);
    if (count == 0) {
        errno = ENODATA; /* someone has truncated the file */
    }
    output->copy.end += count > 0 ? (uint64_t)count : 0;
    return count > 0;
}

static bool adopt_copy(struct output *output)
{
    struct stat ours;
    struct stat named;
    if (fstat(output->fd, &ours) == 0 && lstat(output->path, &named) == 0 &&
        (ours.st_ino != named.st_ino || ours.st_dev != named.st_dev)) {
        errno = EEXIST; /* another file has taken the name, and is not ours to replace */
        return false;
    }
    if (!temp_file_promote(output->copy.fd, output->path, output->id)) {
        return false;
    }
    file_close(&output->fd);
    output->fd = output->copy.fd;
    output->begin = output->copy.begin;
    output->copy.fd = -1;
    return true;
}

bool output_drop_before(struct output *output, uint64_t offset, struct error *err)
{
    const bool worked = (output->copy.fd >= 0 || begin_copy(output, offset)) &&
                        extend_copy(output) &&
                        (output->copy.end < output->end || adopt_copy(output));
    return worked || error_set_errno(err, "cannot shorten %s for --keep", output->path);
}
