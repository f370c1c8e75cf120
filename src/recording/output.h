/* Where a recording's bytes go: a new file, which can drop its oldest blocks, or a stream. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "recording/writer.h"

struct output {
    char *path; /* NULL for standard output */
    int fd;
    bool is_stream; /* a pipe or a device: someone may be reading along */
    bool is_created;
    uint64_t id;
    uint64_t begin; /* the offsets of the blocks that it holds */
    uint64_t end;
    struct { /* the shorter copy, while one is being made */
        int fd;
        uint64_t begin;
        uint64_t end;
    } copy;
};

/* Also writes the header. On failure there is nothing to close. */
bool output_open(struct output *output, const struct writer_options *options, struct error *err);
/* The same, for an empty file that is open. `fd` stays the caller's. */
bool output_open_fd(struct output *output, int fd, const char *name, struct error *err);
/* Removes a file that it created and that got no block. */
bool output_close(struct output *output, struct error *err);
bool output_write(struct output *output, const struct buffer *blocks, struct error *err);

/*
 * Works towards a file that starts at `offset`, by a copy that then takes the name. One call
 * copies a few megabytes, so as not to hold up sampling: call it until `begin` is `offset`.
 */
bool output_drop_before(struct output *output, uint64_t offset, struct error *err);
