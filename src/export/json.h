/* Writes JSON straight into a buffer, so that a stream of frames allocates nothing. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

/*
 * `key` names the value inside an object, and is NULL in an array or at the top. Commas are put
 * in by looking at the buffer's last byte.
 */
void json_open_object(struct buffer *out, const char *key);
void json_close_object(struct buffer *out);
void json_open_array(struct buffer *out, const char *key);
void json_close_array(struct buffer *out);

/* An absent value, NaN or NULL, is left out together with its key. */
void json_put_number(struct buffer *out, const char *key, double number);
void json_put_text(struct buffer *out, const char *key, const char *text);
/* As json_put_text, and the empty text is absent too. */
void json_put_filled_text(struct buffer *out, const char *key, const char *text);
void json_put_integer(struct buffer *out, const char *key, int64_t integer);
void json_put_bool(struct buffer *out, const char *key, bool value);

/* The shortest decimal that reads back as the same finite number. */
void json_add_decimal(struct buffer *out, double number);
