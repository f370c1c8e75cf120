/*
 * YAML into structs: document.h reads the file, within limits; checker.h writes out its short
 * forms; libcyaml loads the values; and convert.h compiles the expressions among them.
 */
#pragma once

#include "base/buffer.h"
#include "view/loader/schema.h"

/* A struct of `shape`, or NULL. `context` is for the shape's own functions. */
void *loader_load(const struct shape *shape, const char *path, const char *text, size_t length,
                  const void *context, struct error *err);
void loader_free(const struct shape *shape, void *data);

/* For a field's `check`: letters, digits, - and _. */
bool loader_check_name(const char *text, struct error *err);
/* The name of a view or theme that gives none: "mine" for views/mine.yaml. Free the result. */
char *loader_name_of_file(const char *path);

/* Reads a file that is within the limit on size. */
bool loader_read_file(const char *path, struct buffer *text, struct error *err);
/* Whether a word on the command line names a file, rather than a view or a theme. */
bool loader_is_path(const char *word);

/* Which of the shapes knows most of the keys at the top of the text; the first when in doubt. */
const struct shape *loader_guess_shape(const struct shape *const *shapes, size_t count,
                                       const char *text, size_t length);
