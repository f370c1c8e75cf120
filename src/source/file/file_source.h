/* A file that gives frames with no process behind it: a counter file or a GC log. */
#pragma once

#include "source/file_format.h"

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
