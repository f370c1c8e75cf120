/* A file that gives frames with no process behind it: a counter file or a GC log. */
#pragma once

#include "source/file_format.h"

struct file_source;

/* Tells the kind of file by its content. It takes the set, even on failure; NULL is a failure. */
struct file_source *file_source_open(struct file_set *set, struct error *err);
struct file_status file_source_status(const struct file_source *source);
/* Texts are masked until this is called. */
void file_source_show_secrets(struct file_source *source);
/* On FILE_FRAME, `*frame` is good until the next call. Events and tables may be added to it. */
enum file_step file_source_next(struct file_source *source, struct frame **frame,
                                struct error *err);
void file_source_close(struct file_source *source);
