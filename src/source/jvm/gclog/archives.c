#include "source/jvm/gclog/archives.h"

#include "base/file.h"
#include "process/target_file.h"
#include "source/jvm/gclog/log_parser.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A JVM makes the next file right after its last write to this one. */
#define LONGEST_ROTATION 2.0

enum { HEAD_SIZE = 16 << 10 };

struct log_file {
    int fd; /* -1 for none */
    struct statx status;
    double written;
    double made; /* NaN where the file system does not tell */
};

static double seconds_of(struct statx_timestamp time)
{
    return (double)time.tv_sec + time.tv_nsec / 1e9;
}

static struct log_file describe(int fd)
{
    struct log_file file = {.fd = fd, .written = NAN, .made = NAN};
    if (fd >= 0 &&
        statx(fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &file.status) == 0) {
        const bool tells = file.status.stx_mask & STATX_BTIME && file.status.stx_btime.tv_sec > 0;
        file.written = seconds_of(file.status.stx_mtime);
        file.made = tells ? seconds_of(file.status.stx_btime) : NAN;
    }
    return file;
}

/* None if it was made before `since`. An earlier run may still be writing to its last file. */
static struct log_file open_archive(const struct archives *archives, int number, double since)
{
    char path[PATH_MAX];
    const int width = archives->marks_current ? 1 : snprintf(NULL, 0, "%d", archives->count - 1);
    snprintf(path, sizeof path, "%s.%0*d", archives->path, width, number % archives->count);
    struct log_file file = describe(process_file_open(archives->process, path));
    if (isnan(file.written) || (isnan(file.made) ? file.written : file.made) < since) {
        file_close(&file.fd);
    }
    return file;
}

/* An earlier run may have left one behind. */
int archives_open_current(const struct archives *archives)
{
    if (!archives->marks_current) {
        return process_file_open(archives->process, archives->path);
    }
    struct log_file newest = {.fd = -1};
    for (int number = 0; number < archives->count; number++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s.%d" CURRENT_ENDING, archives->path, number);
        struct log_file file = describe(process_file_open(archives->process, path));
        if (file.fd >= 0 && (newest.fd < 0 || file.written > newest.written)) {
            file_close(&newest.fd);
            newest = file;
        } else {
            file_close(&file.fd);
        }
    }
    return newest.fd;
}

static bool is_same(const struct log_file *a, const struct log_file *b)
{
    return a->status.stx_ino == b->status.stx_ino &&
           a->status.stx_dev_major == b->status.stx_dev_major &&
           a->status.stx_dev_minor == b->status.stx_dev_minor;
}

/* What its first lines say. */
static struct log_facts read_head(const struct log_file *file)
{
    char head[HEAD_SIZE];
    const ssize_t count = pread(file->fd, head, sizeof head, 0);
    struct log_parser *parser = log_parser_new();
    struct string_view rest = {head, count > 0 ? (size_t)count : 0};
    for (const char *line = head; string_view_take_through(&rest, "\n"); line = rest.at) {
        log_parser_feed(parser, (struct string_view){line, (size_t)(rest.at - line) - 1});
    }
    const struct log_facts facts = *log_parser_facts(parser);
    log_parser_free(parser);
    return facts;
}

static double time_of_head(const struct log_file *file)
{
    const struct log_facts facts = read_head(file);
    return file->status.stx_size == 0 ? INFINITY : facts.origin + facts.now;
}

/* With -Xlog:async several files can be written in one tick of the file system's clock. */
static bool is_before(const struct log_file *a, const struct log_file *b)
{
    return a->fd >= 0 && b->fd >= 0 && !is_same(a, b) &&
           (a->written != b->written ? a->written < b->written : time_of_head(a) < time_of_head(b));
}

int archives_open_next(struct archives *archives, int ours, bool *lost)
{
    const struct log_file before = describe(ours);
    for (int i = 0; i < archives->count; i++) {
        const int number = (archives->latest + i) % archives->count;
        struct log_file file = open_archive(archives, number, 0);
        const bool found = file.fd >= 0 && is_same(&file, &before);
        file_close(&file.fd);
        if (found) {
            archives->latest = number;
            file = open_archive(archives, number + 1, before.made);
            if (file.fd >= 0 && !is_before(&before, &file)) {
                *lost = !is_same(&file, &before) && !is_before(&file, &before);
                file_close(&file.fd);
            }
            return file.fd;
        }
    }
    *lost = before.status.stx_nlink == 0;
    return -1;
}

/* The number of the latest archive before the current file. */
static int find_latest(const struct archives *archives, const struct log_file *current,
                       double since)
{
    struct log_file latest = {.fd = -1};
    int found = 0;
    for (int number = 0; number < archives->count; number++) {
        struct log_file file = open_archive(archives, number, since);
        if (is_before(&file, current) && (latest.fd < 0 || is_before(&latest, &file))) {
            file_close(&latest.fd);
            latest = file;
            found = number;
        } else {
            file_close(&file.fd);
        }
    }
    file_close(&latest.fd);
    return found;
}

int archives_go_back(struct archives *archives, int current, off_t wanted, double since,
                     off_t *size)
{
    struct log_file earliest = describe(current);
    *size = (off_t)earliest.status.stx_size;
    const int latest = find_latest(archives, &earliest, since);
    for (int i = 0; i < archives->count && *size <= wanted && !read_head(&earliest).from_start;
         i++) {
        const int number = (latest + archives->count - i) % archives->count;
        struct log_file file = open_archive(archives, number, since);
        /* A longer step means that an archive between them was taken away. */
        if (!is_before(&file, &earliest) || earliest.made - file.written > LONGEST_ROTATION ||
            file.status.stx_size > (uint64_t)(INT64_MAX - *size)) {
            file_close(&file.fd);
            break;
        }
        file_close(&earliest.fd);
        earliest = file;
        archives->latest = number;
        *size += (off_t)file.status.stx_size;
    }
    return earliest.fd;
}
