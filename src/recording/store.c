#include "recording/store.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "recording/recording.h"
#include "recording/temp_file.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIPE_READ_SIZE = 256 << 10, SPOOL_MAX_BYTES = 256 << 20 };
#define FILE_POLL_SECONDS 0.05

static void store_init(struct store *store, const char *name)
{
    *store = (struct store){.name = memory_copy_text(name), .fd = -1, .pipe = -1};
}

static bool accept_header(struct store *store, struct cursor bytes, struct error *err)
{
    if (!recording_sniff(bytes.next, bytes.left)) {
        return error_set(err, "%s is %s", store->name,
                         bytes.left == 0 ? "empty" : "not a heaptop recording");
    }
    if (bytes.left < HEADER_SIZE) {
        return error_set(err, "%s is cut off before its first frame", store->name);
    }
    store->header = header_parse(bytes.next);
    store->begin = store->end = store->header.dropped;
    if (store->header.version > RECORDING_VERSION) {
        error_set(err, "%s has format version %u, and this heaptop reads up to version %d",
                  store->name, store->header.version, RECORDING_VERSION);
        return error_advise(err, "open it with a newer heaptop");
    }
    return true;
}

bool store_open_bytes(struct store *store, struct cursor bytes, const char *name, struct error *err)
{
    store_init(store, name);
    store->memory = bytes.next;
    if (!accept_header(store, bytes, err)) {
        return false;
    }
    store->end += bytes.left - HEADER_SIZE;
    return true;
}

static bool fail_to_spool(struct store *store)
{
    error_set_errno(&store->failure, "cannot hold %s in %s", store->name, file_temporary_folder());
    return error_advise(&store->failure, "%s, or name the file in place of a pipe",
                        errno == EFBIG ? "raise 'ulimit -f'" : "set TMPDIR to a folder with room");
}

static bool fail_to_read(struct store *store)
{
    return error_set_errno(&store->failure, "cannot read %s", store->name);
}

bool store_failure(const struct store *store, struct error *err)
{
    const bool failed = store->failure.cause[0] != '\0';
    if (failed) {
        *err = store->failure;
    }
    return failed;
}

/* False at the end of the stream, and on a failure. */
static bool spool_more(struct store *store, double timeout)
{
    struct pollfd waiting = {.fd = store->pipe, .events = POLLIN};
    if (poll(&waiting, 1, (int)ceil(fmin(timeout, 60) * 1000)) <= 0) {
        return true;
    }
    buffer_clear(&store->window);
    uint8_t *space = buffer_reserve(&store->window, PIPE_READ_SIZE);
    const ssize_t count = read(store->pipe, space, PIPE_READ_SIZE);
    if (count < 0) {
        return errno == EINTR || errno == EAGAIN || fail_to_read(store);
    }
    return count > 0 && (file_write_all(store->fd, space, (size_t)count) || fail_to_spool(store));
}

static uint64_t file_size(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 ? (uint64_t)status.st_size : 0;
}

static void begin_spool(struct store *store, int fd, struct cursor already_read)
{
    store->spooled = true;
    store->fd = file_open_unnamed();
    if (store->fd < 0 || !file_write_all(store->fd, already_read.next, already_read.left)) {
        fail_to_spool(store);
        return;
    }
    store->pipe = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    bool more = store->pipe >= 0 || fail_to_read(store);
    while (more && file_size(store->fd) < HEADER_SIZE) {
        more = spool_more(store, INFINITY);
    }
}

bool store_open_fd(struct store *store, int fd, struct cursor already_read, const char *name,
                   struct error *err)
{
    store_init(store, name);
    struct stat status;
    const bool opened = fstat(fd, &status) == 0;
    if (opened && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))) {
        store->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    } else if (opened) {
        begin_spool(store, fd, already_read);
    }
    if (store_failure(store, err)) {
        return false;
    }
    uint8_t header[HEADER_SIZE];
    const ssize_t count = opened ? pread(store->fd, header, sizeof header, 0) : -1;
    if (count < 0) {
        return error_set_errno(err, "cannot read %s", name);
    }
    if (!accept_header(store, cursor_over(header, (size_t)count), err)) {
        return false;
    }
    store_refresh(store, 0);
    return !store_failure(store, err);
}

void store_close(struct store *store)
{
    file_close(&store->fd);
    file_close(&store->pipe);
    buffer_free(&store->window);
    free(store->name);
}

/* Under --keep, the name passes to a shorter copy of the same recording. */
static bool follow_rename(struct store *store)
{
    int fd = open(store->name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    uint8_t bytes[HEADER_SIZE];
    if (fd >= 0 && pread(fd, bytes, sizeof bytes, 0) == sizeof bytes) {
        const struct header header = header_parse(bytes);
        if (header.id == store->header.id && header.dropped > store->header.dropped) {
            file_close(&store->fd);
            store->fd = fd;
            store->header = header;
            store->begin = header.dropped;
            return true;
        }
    }
    file_close(&fd);
    return false;
}

static void look_at_file(struct store *store)
{
    struct stat status;
    do {
        store->has_writer = temp_file_is_in_use(store->fd);
    } while (!store->has_writer && fstat(store->fd, &status) == 0 && status.st_nlink == 0 &&
             follow_rename(store));
}

/* Frees the older half of the spool, up to a dictionary, from where frames can be read. */
static void shorten_spool(struct store *store)
{
    struct block block;
    if (store_block_from(store, store->end - SPOOL_MAX_BYTES / 2, "D", &block)) {
        fallocate(store->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, HEADER_SIZE,
                  (off_t)(block.offset - store->header.dropped));
        store->begin = block.offset;
    }
}

static void look_at_pipe(struct store *store, double timeout)
{
    if (store->pipe >= 0 && !spool_more(store, timeout)) {
        file_close(&store->pipe);
    }
    store->has_writer = store->pipe >= 0;
    if (store->end - store->begin > SPOOL_MAX_BYTES) {
        shorten_spool(store);
    }
}

bool store_refresh(struct store *store, double timeout)
{
    const struct store before = *store;
    const double deadline = clock_monotonic() + timeout;
    while (store->fd >= 0) {
        if (store->spooled) {
            look_at_pipe(store, timeout);
        } else {
            look_at_file(store);
        }
        const uint64_t size = file_size(store->fd);
        store->end = store->header.dropped + (size > HEADER_SIZE ? size - HEADER_SIZE : 0);
        if (store->begin != before.begin || store->end != before.end ||
            store->has_writer != before.has_writer) {
            buffer_clear(&store->window);
            return true;
        }
        const double left = deadline - clock_monotonic();
        if (left <= 0 || store->spooled || !store->has_writer) {
            break;
        }
        clock_sleep(fmin(left, FILE_POLL_SECONDS));
    }
    return false;
}
