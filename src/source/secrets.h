/*
 * Masks what is not known to be harmless in one text. Each function appends the result to `out`,
 * and leaves a text that it has masked before as it is.
 */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

#define SECRET_MASK "***"

typedef void secrets_rule(const char *text, struct buffer *out);

/* Anything but an empty text. */
void secrets_mask_all(const char *text, struct buffer *out);
/* From the first word that is not plain: a URL, a key=value, an option, or a random token. */
void secrets_mask_name(const char *text, struct buffer *out);
void secrets_mask_path(const char *text, struct buffer *out);
/* As a name, after the prefix that the kernel gives to a named or memfd mapping. */
void secrets_mask_mapping(const char *text, struct buffer *out);
/* All the arguments that follow the main class or jar. */
void secrets_mask_command(const char *text, struct buffer *out);
/* The path in one of heaptop's own messages about a file that the target named. */
void secrets_mask_message(const char *text, struct buffer *out);

/* How much of these bytes is plain. `length` when they all are. */
size_t secrets_plain_name(const char *text, size_t length);
size_t secrets_plain_path(const char *text, size_t length);

/* Whether a value's name, such as "db.password", says that even a plain word is a secret. */
bool secrets_name_tells(const char *name);
