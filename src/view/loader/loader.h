/*
 * YAML into structs. libyaml reads the file, for exact places and within limits; the checker
 * settles what each value means; libcyaml then builds the structs, and later frees them.
 */
#pragma once

#include "base/buffer.h"
#include "view/loader/shape.h"

struct loaded;

/* `*data` is a struct of `shape`, which the result owns. NULL on failure. */
struct loaded *loader_load(const struct shape *shape, const char *path, const char *text,
                           size_t length, const void *context, void **data, struct error *err);
void loaded_free(struct loaded *loaded);

/* Reads a file that is within the limit on size. */
bool loader_read_file(const char *path, struct buffer *text, struct error *err);
/* Whether a word on the command line names a file, rather than a view or a theme. */
bool loader_is_path(const char *word);

/* Which of the shapes knows most of the keys at the top of the text; the first when in doubt. */
const struct shape *loader_guess_shape(const struct shape *const *shapes, size_t count,
                                       const char *text, size_t length);
