/* A kind of file that gives frames. Each is a row in file/file_source.c. */
#pragma once

#include "frame/frame.h"
#include "source/file_stream.h"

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

extern const struct file_source_ops counter_copy_source;
extern const struct file_source_ops gclog_file_source;
