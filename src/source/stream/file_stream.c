#include "source/stream/file_stream.h"

#include "base/memory.h"

#include <sys/stat.h>
#include <zlib.h>

bool file_stream_open(struct file_stream *stream, const struct file_set *set, size_t index,
                      struct error *err)
{
    struct stat status = {0};
    const int fd = file_set_open(set, index, err);
    if (fd < 0) {
        return false;
    }
    fstat(fd, &status);
    *stream = (struct file_stream){
        .file = gzdopen(fd, "r"),
        .name = file_set_name(set, index),
        .size = (uint64_t)status.st_size,
        .modified = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9,
    };
    if (stream->file == NULL) {
        memory_exhausted();
    }
    stream->is_gzipped = gzdirect(stream->file) == 0;
    return true;
}

void file_stream_close(struct file_stream *stream)
{
    if (stream->file != NULL) {
        gzclose(stream->file);
        stream->file = NULL;
    }
}

ptrdiff_t file_stream_read(struct file_stream *stream, void *bytes, size_t size, struct error *err)
{
    const size_t count = gzfread(bytes, 1, size, stream->file);
    int result = Z_OK;
    gzerror(stream->file, &result);
    if (count > 0 || result == Z_OK) {
        return (ptrdiff_t)count;
    }
    if (result == Z_ERRNO) {
        error_set_errno(err, "cannot read %s", stream->name);
    } else {
        error_set(err, "the gzip data of %s is %s", stream->name,
                  result == Z_BUF_ERROR ? "cut short" : "damaged");
    }
    return -1;
}

int64_t file_stream_seek(struct file_stream *stream, int64_t offset, int whence)
{
    return whence == SEEK_END ? gzseek(stream->file, (int64_t)stream->size + offset, SEEK_SET)
                              : gzseek(stream->file, offset, whence);
}

uint64_t file_stream_offset(const struct file_stream *stream)
{
    const z_off_t offset = stream->file != NULL ? gzoffset(stream->file) : 0;
    return offset > 0 ? (uint64_t)offset : 0;
}
