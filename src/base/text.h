/* Text from outside, made safe: valid UTF-8 with no control characters. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { UTF8_MAX_BYTES = 4, UTF8_INVALID = 0xFFFD };

/* Decodes one character from at least one byte. Returns the bytes taken, always 1 or more. */
size_t utf8_decode(const char *bytes, size_t length, uint32_t *character);
size_t utf8_put(uint32_t character, char bytes[UTF8_MAX_BYTES]);

/*
 * Copies up to `length` bytes, stopping at a NUL and cutting between characters. Tabs and line
 * ends become spaces; other controls, direction overrides and invalid bytes become '?'.
 * Returns the length written.
 */
size_t text_copy_bytes(char *to, size_t size, const char *from, size_t length);
size_t text_copy(char *to, size_t size, const char *from);
/* In a function like printf: a safe copy of what its `format` and arguments come to. */
#define TEXT_FORMAT(to, size, format)                                                              \
    do {                                                                                           \
        char formatted[2 * (size)];                                                                \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(formatted, sizeof formatted, format, arguments);                                 \
        va_end(arguments);                                                                         \
        text_copy(to, size, formatted);                                                            \
    } while (false)

/* Wide enough that two names with one hash are, in practice, the same name. */
uint64_t text_hash(const char *text);

/* Most texts differ in the first letter, and that needs no call. */
static inline bool text_equals(const char *a, const char *b)
{
    return a[0] == b[0] && strcmp(a, b) == 0;
}

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* What follows `prefix`, or NULL when the text does not start with it. */
const char *text_after(const char *text, const char *prefix);

/* Owned text that keeps its memory when it changes. Zero-initialised, it is empty. */
struct text {
    char *chars;
    uint32_t length;
    uint32_t capacity;
};

enum { TEXT_MAX_SIZE = 8192 };

/* Stores a safe copy, cut to TEXT_MAX_SIZE. NULL counts as empty. */
void text_set(struct text *text, const char *from);
/* Text that is already safe needs no second look. */
void text_assign(struct text *text, const struct text *from);

static inline void text_clear(struct text *text)
{
    if (text->length > 0) {
        text->chars[0] = '\0';
        text->length = 0;
    }
}

static inline const char *text_get(const struct text *text)
{
    return text->chars != NULL ? text->chars : "";
}

void text_free(struct text *text);
