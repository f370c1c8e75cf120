/* Reads a file or a pipe, through gzip where it is compressed. A stop ends a silent pipe. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum { FILE_HEAD_SIZE = 64 * 1024 };

struct file_stream;

/* `taken` holds bytes that the caller has already read from `fd`, which stays its to close. */
struct file_stream *file_stream_open(int fd, const char *name, const void *taken,
                                     size_t taken_length);
void file_stream_close(struct file_stream *stream);

/* Shows the first FILE_HEAD_SIZE bytes without taking them. Only once, and before any read. */
ptrdiff_t file_stream_peek(struct file_stream *stream, const uint8_t **head, struct error *err);
/* Fewer than `size` bytes only at the end, or just before a failure. -1: `err` says why. */
ptrdiff_t file_stream_read(struct file_stream *stream, void *bytes, size_t size, struct error *err);
/* The file's name, for messages. */
const char *file_stream_name(const struct file_stream *stream);
