#include "source/file_stream.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/stop.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

enum { INPUT_SIZE = 64 * 1024, GZIP_WINDOW_BITS = 15 + 16 };

/* Bytes that were read ahead, and how many of them have been passed on. */
struct backlog {
    struct buffer bytes;
    size_t taken;
};

struct file_stream {
    int fd;
    char *name;
    struct backlog raw;
    struct backlog head;
    bool failed; /* told only once the bytes before the failure have been passed on */
    struct error failure;
    bool compressed;
    bool in_member; /* a gzip file is one or more members, each with its own end */
    z_stream inflater;
};

static size_t take_backlog(struct backlog *backlog, void *bytes, size_t size)
{
    const size_t left = backlog->bytes.length - backlog->taken;
    const size_t count = size < left ? size : left;
    if (count > 0) {
        memcpy(bytes, backlog->bytes.bytes + backlog->taken, count);
    }
    backlog->taken += count;
    return count;
}

static ptrdiff_t read_fd(const struct file_stream *stream, void *bytes, size_t size,
                         struct error *err)
{
    const ssize_t count = stop_read(stream->fd, bytes, size);
    if (count < 0 && errno == ECANCELED) {
        return 0;
    }
    if (count < 0) {
        error_set_errno(err, "cannot read %s", stream->name);
    }
    return count;
}

static ptrdiff_t extend_raw(struct file_stream *stream, struct error *err)
{
    struct buffer *raw = &stream->raw.bytes;
    const ptrdiff_t count = read_fd(stream, buffer_reserve(raw, INPUT_SIZE), INPUT_SIZE, err);
    raw->length += count > 0 ? (size_t)count : 0;
    return count;
}

static ptrdiff_t fail_as_damaged(const struct file_stream *stream, const char *how,
                                 struct error *err)
{
    error_set(err, "the gzip data of %s is %s", stream->name, how);
    return -1;
}

static ptrdiff_t inflate_some(struct file_stream *stream, void *bytes, size_t size,
                              struct error *err)
{
    z_stream *inflater = &stream->inflater;
    struct backlog *raw = &stream->raw;
    const uInt room = size < UINT_MAX ? (uInt)size : UINT_MAX;
    inflater->next_out = bytes;
    inflater->avail_out = room;
    while (inflater->avail_out == room) {
        inflater->next_in = raw->bytes.bytes + raw->taken;
        inflater->avail_in = (uInt)(raw->bytes.length - raw->taken);
        stream->in_member = stream->in_member || inflater->avail_in > 0;
        const int result = inflate(inflater, Z_NO_FLUSH);
        raw->taken = raw->bytes.length - inflater->avail_in;
        if (result == Z_MEM_ERROR) {
            memory_exhausted();
        }
        if (result == Z_STREAM_END) {
            stream->in_member = false;
            inflateReset(inflater);
        } else if (result == Z_BUF_ERROR) {
            buffer_clear(&raw->bytes);
            raw->taken = 0;
            const ptrdiff_t count = extend_raw(stream, err);
            if (count <= 0) {
                const bool is_cut = count == 0 && stream->in_member && !stop_is_noted();
                return is_cut ? fail_as_damaged(stream, "cut short", err) : count;
            }
        } else if (result != Z_OK && inflater->avail_out == room) {
            return fail_as_damaged(stream, "damaged", err);
        }
    }
    return room - inflater->avail_out;
}

static ptrdiff_t read_some(struct file_stream *stream, void *bytes, size_t size, struct error *err)
{
    size_t count = take_backlog(&stream->head, bytes, size);
    if (count == 0 && stream->compressed) {
        return inflate_some(stream, bytes, size, err);
    }
    count = count > 0 ? count : take_backlog(&stream->raw, bytes, size);
    return count > 0 ? (ptrdiff_t)count : read_fd(stream, bytes, size, err);
}

ptrdiff_t file_stream_read(struct file_stream *stream, void *bytes, size_t size, struct error *err)
{
    size_t filled = 0;
    while (filled < size && !stream->failed) {
        const ptrdiff_t count =
            read_some(stream, (uint8_t *)bytes + filled, size - filled, &stream->failure);
        stream->failed = count < 0;
        if (count <= 0) {
            break;
        }
        filled += (size_t)count;
    }
    if (filled == 0 && stream->failed) {
        *err = stream->failure;
        return -1;
    }
    return (ptrdiff_t)filled;
}

struct file_stream *file_stream_open(int fd, const char *name, const void *taken,
                                     size_t taken_length)
{
    static const uint8_t gzip_magic[] = {0x1F, 0x8B};
    struct file_stream *stream = memory_alloc(1, sizeof *stream);
    stream->fd = fd;
    stream->name = memory_copy_text(name);
    struct buffer *raw = &stream->raw.bytes;
    buffer_add(raw, taken, taken_length);
    for (ptrdiff_t count = 1; count > 0 && raw->length < sizeof gzip_magic;) {
        count = extend_raw(stream, &stream->failure);
        stream->failed = count < 0;
    }
    stream->compressed =
        raw->length >= sizeof gzip_magic && memcmp(raw->bytes, gzip_magic, sizeof gzip_magic) == 0;
    if (stream->compressed && inflateInit2(&stream->inflater, GZIP_WINDOW_BITS) != Z_OK) {
        memory_exhausted();
    }
    return stream;
}

ptrdiff_t file_stream_peek(struct file_stream *stream, const uint8_t **head, struct error *err)
{
    struct buffer *bytes = &stream->head.bytes;
    const ptrdiff_t count =
        file_stream_read(stream, buffer_reserve(bytes, FILE_HEAD_SIZE), FILE_HEAD_SIZE, err);
    bytes->length = count > 0 ? (size_t)count : 0;
    *head = (const uint8_t *)buffer_text(bytes);
    return count;
}

const char *file_stream_name(const struct file_stream *stream)
{
    return stream->name;
}

void file_stream_close(struct file_stream *stream)
{
    if (stream->compressed) {
        inflateEnd(&stream->inflater);
    }
    buffer_free(&stream->raw.bytes);
    buffer_free(&stream->head.bytes);
    free(stream->name);
    free(stream);
}
