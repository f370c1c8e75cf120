/* Reading a line of text from left to right. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* A piece of a line, with no NUL at its end. */
struct string_view {
    const char *at;
    size_t length;
};

static inline bool ascii_is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static inline bool string_view_starts_with(struct string_view piece, const char *prefix)
{
    const size_t length = strlen(prefix);
    return piece.length >= length && memcmp(piece.at, prefix, length) == 0;
}

static inline bool string_view_ends_with(struct string_view piece, const char *suffix)
{
    const size_t length = strlen(suffix);
    return piece.length >= length && memcmp(piece.at + piece.length - length, suffix, length) == 0;
}

static inline bool string_view_equals(struct string_view piece, const char *text)
{
    return piece.length == strlen(text) && string_view_starts_with(piece, text);
}

static inline bool string_view_contains(struct string_view piece, const char *part)
{
    return piece.at != NULL && memmem(piece.at, piece.length, part, strlen(part)) != NULL;
}

static inline struct string_view string_view_of(const char *text)
{
    return (struct string_view){text, strlen(text)};
}

static inline void string_view_skip(struct string_view *piece, size_t count)
{
    piece->at += count;
    piece->length -= count;
}

/* Moves past `prefix` if it is next. */
static inline bool string_view_take(struct string_view *piece, const char *prefix)
{
    const bool found = string_view_starts_with(*piece, prefix);
    string_view_skip(piece, found ? strlen(prefix) : 0);
    return found;
}

static inline void string_view_skip_blanks(struct string_view *piece)
{
    while (piece->length > 0 && piece->at[0] == ' ') {
        string_view_skip(piece, 1);
    }
}

static inline void string_view_trim_end(struct string_view *piece)
{
    while (piece->length > 0 && (unsigned char)piece->at[piece->length - 1] <= ' ') {
        piece->length--;
    }
}

/* Moves past the first `part`. */
bool string_view_take_through(struct string_view *piece, const char *part);
/* Digits, with a decimal point or comma. NaN, and nothing taken, when there is no such number. */
double string_view_take_number(struct string_view *piece);
/* A number of bytes, as in "240M". */
double string_view_take_size(struct string_view *piece);
/* What follows the last blank. */
struct string_view string_view_last_word(struct string_view piece);
