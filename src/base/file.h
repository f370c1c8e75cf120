/* Whole-file reads and writes. Each leaves errno set when it returns false. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <stddef.h>

/* Replaces `out` with the file from offset 0. More than `limit` bytes fails with EFBIG. */
bool file_read_fd(int fd, size_t limit, struct buffer *out);
/* As file_read_fd, for a path relative to `directory` (or AT_FDCWD). Never blocks in open. */
bool file_read_at(int directory, const char *path, size_t limit, struct buffer *out);
bool file_write_all(int fd, const void *bytes, size_t length);
/* Closes `*fd` if it is open, sets it to -1 and preserves errno. */
void file_close(int *fd);
