/* Hides the values of arguments that look like secrets. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

#define SECRET_MASK "***"

/*
 * Replaces `masked` with `text`, in which such values are SECRET_MASK: -Ddb.password=x,
 * --token x, ?secret=x&, and the password in scheme://user:x@host. True when it hid any.
 * Read the result with buffer_text.
 */
bool secrets_mask(const char *text, struct buffer *masked);
