/* A file that gives frames with no process behind it: a counter file or a GC log. */
#pragma once

#include "base/error.h"
#include "frame/frame.h"
#include "source/file/file_stream.h"

#include <stddef.h>
#include <stdint.h>

enum file_step { FILE_FRAME, FILE_END, FILE_FAILED };

struct file_source_ops {
    const char *name;
    /* Judges by the first bytes, at most FILE_HEAD_SIZE of them. */
    bool (*recognises)(const uint8_t *head, size_t length);
    /* The stream starts at the first byte and outlives the state. */
    void *(*open)(struct file_stream *stream, struct error *err);
    /* Updates `frame`, which keeps its values from call to call and loses its events. */
    enum file_step (*next)(void *state, struct frame *frame, struct error *err);
    void (*close)(void *state);
};

struct file_source;

/*
 * Tells the kind of file by its content. `taken` holds bytes that the caller has already read from
 * `fd`, which stays the caller's to close.
 */
struct file_source *file_source_open(int fd, const char *name, const void *taken,
                                     size_t taken_length, struct error *err);
/* Texts are masked until this is called. */
void file_source_show_secrets(struct file_source *source);
/* On FILE_FRAME, `*frame` is good until the next call. */
enum file_step file_source_next(struct file_source *source, const struct frame **frame,
                                struct error *err);
void file_source_close(struct file_source *source);
