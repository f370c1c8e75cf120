/*
 * One file of a set, through zlib's reader. libarchive's own gzip checks no CRC, and drops the last
 * 64 KiB of a file that was cut short.
 */
#pragma once

#include "source/stream/file_set.h"

#include <stddef.h>

struct file_stream {
    struct gzFile_s *file;
    const char *name;
    uint64_t size;
    double modified;
    bool is_gzipped;
};

bool file_stream_open(struct file_stream *stream, const struct file_set *set, size_t index,
                      struct error *err);
/* Also one that is not open. */
void file_stream_close(struct file_stream *stream);

/* Fewer than `size` bytes only at the end, or just before a failure. -1: `err` says why. */
ptrdiff_t file_stream_read(struct file_stream *stream, void *bytes, size_t size, struct error *err);
/* As lseek, unless it is gzipped. */
int64_t file_stream_seek(struct file_stream *stream, int64_t offset, int whence);
/* How much of the file itself has been read. */
uint64_t file_stream_offset(const struct file_stream *stream);
