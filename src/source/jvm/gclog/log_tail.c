#include "source/jvm/gclog/log_tail.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "source/jvm/gclog/archives.h"
#include "source/jvm/gclog/line_splitter.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The JVM rotates right after a write, so a quiet file is looked up by name only this often. */
#define QUIET_CHECK_PERIOD 1.0

enum { TAIL_SIZE = 64, CHECKS_AFTER_A_WRITE = 3, MOST_BYTES_IN_A_ROW = 64 << 20 };

struct log_tail {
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
    struct line_splitter lines;
};

bool log_tail_rewind(struct log_tail *tail, off_t backlog, double since)
{
    const int fd = archives_open_current(&tail->archives);
    if (fd < 0) {
        return false;
    }
    file_close(&tail->fd);
    *tail = (struct log_tail){.archives = tail->archives, .backlog = backlog};
    tail->fd = archives_go_back(&tail->archives, fd, backlog, since, &tail->first_size);
    tail->skips_a_line = tail->first_size > backlog;
    tail->offset = tail->skips_a_line ? tail->first_size - backlog : 0;
    return tail->skips_a_line;
}

struct log_tail *log_tail_open(const struct process *process, const struct log_output *output,
                               size_t backlog)
{
    struct log_tail *tail = memory_alloc(1, sizeof *tail);
    tail->archives = (struct archives){.process = process,
                                       .path = memory_copy_text(output->path),
                                       .count = output->marks_current ? output->file_count : 0,
                                       .marks_current = output->marks_current};
    tail->fd = -1;
    log_tail_rewind(tail, (off_t)backlog, 0);
    if (tail->fd < 0) {
        log_tail_close(tail);
        return NULL;
    }
    tail->archives.count = output->file_count;
    return tail;
}

void log_tail_close(struct log_tail *tail)
{
    if (tail != NULL) {
        file_close(&tail->fd);
        free(tail->archives.path);
        free(tail);
    }
}

size_t log_tail_backlog(const struct log_tail *tail)
{
    const off_t given = tail->offset - (off_t)(tail->lines.end - tail->lines.start);
    return given < tail->first_size ? (size_t)(tail->first_size - given) : 0;
}

static bool read_more(struct log_tail *tail)
{
    size_t size = 0;
    char *room = line_splitter_room(&tail->lines, &size);
    const ssize_t count = pread(tail->fd, room, size, tail->offset);
    if (count <= 0) {
        return false;
    }
    line_splitter_added(&tail->lines, (size_t)count);
    tail->offset += count;
    tail->taken += count;
    tail->tail_length = count < TAIL_SIZE ? (size_t)count : TAIL_SIZE;
    memcpy(tail->tail, room + count - tail->tail_length, tail->tail_length);
    tail->checks_owed = CHECKS_AFTER_A_WRITE;
    return true;
}

static void start_over(struct log_tail *tail)
{
    tail->offset = tail->first_size = 0;
    tail->tail_length = 0;
    line_splitter_rest(&tail->lines);
}

/* A sparse file can grow by terabytes in an instant. */
static bool skip_ahead(struct log_tail *tail)
{
    struct stat status;
    if (fstat(tail->fd, &status) != 0 || status.st_size - tail->offset <= tail->backlog) {
        return false;
    }
    start_over(tail);
    tail->offset = status.st_size - tail->backlog;
    tail->first_size = status.st_size;
    tail->skips_a_line = true;
    return true;
}

static bool was_truncated(const struct log_tail *tail)
{
    char now[TAIL_SIZE];
    const size_t length = tail->tail_length;
    return length > 0 &&
           (pread(tail->fd, now, length, tail->offset - (off_t)length) != (ssize_t)length ||
            memcmp(now, tail->tail, length) != 0);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* At the end of the open file: moves to the one that has taken its name, if any has. */
static bool follow_rotation(struct log_tail *tail, bool *lost)
{
    if (tail->checks_owed == 0 && clock_monotonic() < tail->checked_at + QUIET_CHECK_PERIOD) {
        return false;
    }
    tail->checks_owed -= tail->checks_owed > 0;
    tail->checked_at = clock_monotonic();
    struct stat named;
    struct stat ours;
    int fd = archives_open_current(&tail->archives);
    if (fd < 0 || fstat(fd, &named) != 0 || fstat(tail->fd, &ours) != 0 ||
        is_same_file(&named, &ours)) {
        file_close(&fd);
        return false;
    }
    /* It may have been written to between the last read and its rotation. */
    if (read_more(tail)) {
        file_close(&fd);
        return true;
    }
    const int archive = archives_open_next(&tail->archives, tail->fd, lost);
    if (archive >= 0) {
        file_close(&fd);
        fd = archive;
    }
    file_close(&tail->fd);
    tail->fd = fd;
    tail->checks_owed = CHECKS_AFTER_A_WRITE;
    const off_t left = tail->first_size - tail->offset;
    start_over(tail);
    tail->first_size = left > 0 && !*lost ? left : 0;
    return true;
}

enum tail_step log_tail_next(struct log_tail *tail, struct string_view *line)
{
    if (tail->at_end && was_truncated(tail)) {
        start_over(tail);
        return TAIL_LOST;
    }
    const bool was_behind = tail->is_behind;
    tail->at_end = tail->is_behind = false;
    if (was_behind && skip_ahead(tail)) {
        return TAIL_LOST;
    }
    for (bool lost = false; !lost;) {
        if (line_splitter_next(&tail->lines, line)) {
            const bool is_whole =
                !tail->skips_a_line || (tail->lines.followed_hole && line->length > 0);
            tail->skips_a_line = false;
            if (is_whole) {
                return TAIL_LINE;
            }
        } else if (tail->taken > MOST_BYTES_IN_A_ROW) {
            tail->taken = 0;
            tail->at_end = true;
            tail->is_behind = true;
            return TAIL_END;
        } else if (!read_more(tail) && !follow_rotation(tail, &lost)) {
            tail->taken = 0;
            tail->at_end = true;
            return TAIL_END;
        }
    }
    return TAIL_LOST;
}
