#include "source/jvm/gclog/log_tail.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "process/target_file.h"
#include "source/jvm/gclog/archives.h"
#include "source/jvm/gclog/line_splitter.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The JVM rotates right after a write, so a quiet file is looked up by name only this often. */
#define QUIET_CHECK_PERIOD 1.0

enum { TAIL_SIZE = 64, CHECKS_AFTER_A_WRITE = 3, MOST_BYTES_IN_A_ROW = 64 << 20 };

struct follower {
    struct archives archives;
    int fd;
    off_t offset;
    off_t first_size; /* from the start of the open file to where the log ended at first */
    off_t backlog;
    off_t taken;       /* since it was last at the end */
    bool skips_a_line; /* it starts in the middle of one */
    bool at_end;
    bool is_behind; /* it stopped before the end, to let its caller go on */
    int checks_owed;
    double checked_at;
    char tail[TAIL_SIZE]; /* the bytes before `offset`: they change when the file is rewritten */
    size_t tail_length;
    struct lines lines;
};

bool follower_rewind(struct follower *follower, off_t backlog, double since)
{
    const int fd = process_file_open(follower->archives.process, follower->archives.path);
    if (fd < 0) {
        return false;
    }
    file_close(&follower->fd);
    *follower = (struct follower){.archives = follower->archives, .backlog = backlog};
    follower->fd = archives_go_back(&follower->archives, fd, backlog, since, &follower->first_size);
    follower->skips_a_line = follower->first_size > backlog;
    follower->offset = follower->skips_a_line ? follower->first_size - backlog : 0;
    return follower->skips_a_line;
}

struct follower *follower_open(const struct process *process, const char *path, int file_count,
                               size_t backlog)
{
    struct follower *follower = memory_alloc(1, sizeof *follower);
    follower->archives = (struct archives){.process = process, .path = memory_copy_text(path)};
    follower->fd = -1;
    follower_rewind(follower, (off_t)backlog, 0);
    if (follower->fd < 0) {
        follower_close(follower);
        return NULL;
    }
    follower->archives.count = file_count;
    return follower;
}

void follower_close(struct follower *follower)
{
    if (follower != NULL) {
        file_close(&follower->fd);
        free(follower->archives.path);
        free(follower);
    }
}

size_t follower_backlog(const struct follower *follower)
{
    const off_t given = follower->offset - (off_t)(follower->lines.end - follower->lines.start);
    return given < follower->first_size ? (size_t)(follower->first_size - given) : 0;
}

static bool read_more(struct follower *follower)
{
    size_t size = 0;
    char *room = lines_room(&follower->lines, &size);
    const ssize_t count = pread(follower->fd, room, size, follower->offset);
    if (count <= 0) {
        return false;
    }
    lines_added(&follower->lines, (size_t)count);
    follower->offset += count;
    follower->taken += count;
    follower->tail_length = count < TAIL_SIZE ? (size_t)count : TAIL_SIZE;
    memcpy(follower->tail, room + count - follower->tail_length, follower->tail_length);
    follower->checks_owed = CHECKS_AFTER_A_WRITE;
    return true;
}

static void start_over(struct follower *follower)
{
    follower->offset = follower->first_size = 0;
    follower->tail_length = 0;
    lines_rest(&follower->lines);
}

/* A sparse file can grow by terabytes in an instant. */
static bool skip_ahead(struct follower *follower)
{
    struct stat status;
    if (fstat(follower->fd, &status) != 0 ||
        status.st_size - follower->offset <= follower->backlog) {
        return false;
    }
    start_over(follower);
    follower->offset = status.st_size - follower->backlog;
    follower->first_size = status.st_size;
    follower->skips_a_line = true;
    return true;
}

static bool was_truncated(const struct follower *follower)
{
    char now[TAIL_SIZE];
    const size_t length = follower->tail_length;
    return length > 0 &&
           (pread(follower->fd, now, length, follower->offset - (off_t)length) != (ssize_t)length ||
            memcmp(now, follower->tail, length) != 0);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* At the end of the open file: moves to the one that has taken its name, if any has. */
static bool follow_rotation(struct follower *follower, bool *lost)
{
    if (follower->checks_owed == 0 &&
        clock_monotonic() < follower->checked_at + QUIET_CHECK_PERIOD) {
        return false;
    }
    follower->checks_owed -= follower->checks_owed > 0;
    follower->checked_at = clock_monotonic();
    struct stat named;
    struct stat ours;
    int fd = process_file_open(follower->archives.process, follower->archives.path);
    if (fd < 0 || fstat(fd, &named) != 0 || fstat(follower->fd, &ours) != 0 ||
        is_same_file(&named, &ours)) {
        file_close(&fd);
        return false;
    }
    /* It may have been written to between the last read and its rotation. */
    if (read_more(follower)) {
        file_close(&fd);
        return true;
    }
    const int archive = archives_open_next(&follower->archives, follower->fd, lost);
    if (archive >= 0) {
        file_close(&fd);
        fd = archive;
    }
    file_close(&follower->fd);
    follower->fd = fd;
    follower->checks_owed = CHECKS_AFTER_A_WRITE;
    const off_t left = follower->first_size - follower->offset;
    start_over(follower);
    follower->first_size = left > 0 && !*lost ? left : 0;
    return true;
}

enum follower_step follower_next(struct follower *follower, struct piece *line)
{
    if (follower->at_end && was_truncated(follower)) {
        start_over(follower);
        return FOLLOWER_LOST;
    }
    const bool was_behind = follower->is_behind;
    follower->at_end = follower->is_behind = false;
    if (was_behind && skip_ahead(follower)) {
        return FOLLOWER_LOST;
    }
    for (bool lost = false; !lost;) {
        if (lines_next(&follower->lines, line)) {
            if (!follower->skips_a_line) {
                return FOLLOWER_LINE;
            }
            follower->skips_a_line = false;
        } else if (follower->taken > MOST_BYTES_IN_A_ROW) {
            follower->taken = 0;
            follower->at_end = true;
            follower->is_behind = true;
            return FOLLOWER_END;
        } else if (!read_more(follower) && !follow_rotation(follower, &lost)) {
            follower->taken = 0;
            follower->at_end = true;
            return FOLLOWER_END;
        }
    }
    return FOLLOWER_LOST;
}
