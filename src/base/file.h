/* Whole files and folders. Each leaves errno set when it returns false. */
#pragma once

#include "base/buffer.h"

#include <dirent.h>
#include <stdbool.h>
#include <stddef.h>

/* Replaces `out` with the file from offset 0. More than `limit` bytes fails with EFBIG. */
bool file_read_fd(int fd, size_t limit, struct buffer *out);
/* As file_read_fd, for a path relative to `directory` (or AT_FDCWD). Never blocks in open. */
bool file_read_at(int directory, const char *path, size_t limit, struct buffer *out);
bool file_write_all(int fd, const void *bytes, size_t length);
/* Lists a folder, by a path relative to `directory`. NULL when it cannot be opened. */
DIR *file_list_at(int directory, const char *path);
/* The next name in a listing, which may be NULL. At the end it is closed, and this is NULL. */
const char *file_list_next(DIR **listing);
/* To stop early. It preserves errno. */
void file_list_close(DIR **listing);
/* Whether both paths lead to one file that exists. */
bool file_is_same(const char *a, const char *b);
/* Makes the folders above `path`, for this user alone. On failure, `path` is cut to the one. */
bool file_make_parents(char *path);
/* Closes `*fd` if it is open, sets it to -1 and preserves errno. */
void file_close(int *fd);
/* $TMPDIR, or one that is seldom in memory. */
const char *file_temporary_folder(void);
/* A file with no name: on disk where that is allowed, so that a large one costs no memory. */
int file_open_unnamed(void);
/* Through links. False for NULL. */
bool file_is_regular(const char *path);
