/* Writes a recording. What it has written is readable at every moment, whatever stops it. */
#pragma once

#include "base/error.h"
#include "frame/frame.h"

struct writer_options {
    const char *path; /* "-" for standard output */
    bool force;       /* replace a file that exists */
    double keep;      /* seconds to keep at least, dropping older frames; 0 keeps all */
};

struct writer_totals {
    uint64_t frames;
    uint64_t events;
    double duration;     /* from the first frame to the last */
    uint64_t file_bytes; /* the size now, which `keep` bounds */
};

/* Whether writer_open is likely to succeed. It changes nothing. */
bool writer_can_open(const struct writer_options *options, struct error *err);
/* The process should ignore SIGPIPE and SIGXFSZ, so that they become errors. */
struct writer *writer_open(const struct writer_options *options, struct error *err);
/* For frames that come as fast as they can be made, into an empty file that stays the caller's. */
struct writer *writer_open_bulk(int fd, const char *name, struct error *err);
/*
 * Frames reach the file within a second of their own time. It may block, as a write can. After a
 * failure the writer takes no more, and every later call gives the same error.
 */
bool writer_add(struct writer *writer, const struct frame *frame, struct error *err);
/* Writes the frames that are waiting. Only needed when no next frame is about to come. */
bool writer_flush(struct writer *writer, struct error *err);
/* The uptime by which it writes again. Till then, nothing is gained by giving it a frame. */
double writer_next_flush(const struct writer *writer);
struct writer_totals writer_totals(const struct writer *writer);
/*
 * Ends the recording and frees the writer, which may be NULL. A file that got no frame is removed.
 * `totals` may be NULL.
 */
bool writer_close(struct writer *writer, struct writer_totals *totals, struct error *err);
