/* A kind of file that gives frames. Each is a row in file/file_source.c. */
#pragma once

#include "base/string_view.h"
#include "frame/frame.h"
#include "source/stream/file_set.h"

enum { FILE_HEAD_SIZE = 4096 };

enum file_step { FILE_FRAME, FILE_END, FILE_FAILED };

struct file_status {
    double size;                /* in bytes, uncompressed; NaN while that is not known */
    const struct error *damage; /* why some of it is lost; else NULL */
    const struct error *notice; /* what else the user should hear; else NULL */
};

struct file_source_ops {
    const char *name;
    /* By the first bytes of a single file. NULL for the kind that takes all the rest. */
    bool (*recognises)(struct string_view head);
    /* The set outlives the state. `head` is empty unless it is a single file. */
    void *(*open)(struct file_set *set, struct string_view head, struct error *err);
    /* Updates `frame`, which keeps its values from call to call and loses its events. */
    enum file_step (*next)(void *state, struct frame *frame, struct error *err);
    struct file_status (*status)(const void *state); /* NULL for a small and whole file */
    void (*close)(void *state);
};

extern const struct file_source_ops counter_copy_source;
extern const struct file_source_ops gclog_file_source;
