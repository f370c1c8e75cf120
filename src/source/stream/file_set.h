/* The files that are one target: one file, several, a folder, or what a pipe has brought. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>
#include <stdint.h>

enum { MOST_HELD = 128 };

struct file_set {
    char name[ERROR_PART_SIZE]; /* for messages */
    char **paths;               /* NULL where the one file is `fd` */
    size_t count;
    int held[MOST_HELD]; /* open from the start, as a running JVM renames the files of its log */
    size_t held_count;
    int fd;
    int pipe; /* where more text will come after `fd`; else -1 */
    /* Another thread may use these. */
    _Atomic double progress;
    atomic_bool is_abandoned;
};

/*
 * `fd` stays the caller's, who has read `taken` from it. A pipe is copied to a file with no name,
 * so that it can be read twice: all of it, or of text as much as comes without delay.
 */
struct file_set *file_set_of_fd(int fd, const char *name, const void *taken, size_t taken_length,
                                struct error *err);
/* A folder stands for the plain files in it. */
struct file_set *file_set_of_paths(const char *const *paths, size_t count, struct error *err);
void file_set_free(struct file_set *set);

const char *file_set_name(const struct file_set *set, size_t index);
/* The caller closes it. -1 on failure. */
int file_set_open(const struct file_set *set, size_t index, struct error *err);
uint64_t file_set_bytes(const struct file_set *set);
bool file_set_is_stopped(const struct file_set *set);
