/* Reading a line of text from left to right. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* A piece of a line, with no NUL at its end. */
struct piece {
    const char *at;
    size_t length;
};

static inline bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static inline bool piece_starts_with(struct piece piece, const char *prefix)
{
    const size_t length = strlen(prefix);
    return piece.length >= length && memcmp(piece.at, prefix, length) == 0;
}

static inline bool piece_ends_with(struct piece piece, const char *suffix)
{
    const size_t length = strlen(suffix);
    return piece.length >= length && memcmp(piece.at + piece.length - length, suffix, length) == 0;
}

static inline bool piece_equals(struct piece piece, const char *text)
{
    return piece.length == strlen(text) && piece_starts_with(piece, text);
}

static inline bool piece_contains(struct piece piece, const char *part)
{
    return memmem(piece.at, piece.length, part, strlen(part)) != NULL;
}

static inline struct piece piece_of(const char *text)
{
    return (struct piece){text, strlen(text)};
}

static inline void piece_skip(struct piece *piece, size_t count)
{
    piece->at += count;
    piece->length -= count;
}

/* Moves past `prefix` if it is next. */
static inline bool piece_take(struct piece *piece, const char *prefix)
{
    const bool found = piece_starts_with(*piece, prefix);
    piece_skip(piece, found ? strlen(prefix) : 0);
    return found;
}

static inline void piece_skip_blanks(struct piece *piece)
{
    while (piece->length > 0 && piece->at[0] == ' ') {
        piece_skip(piece, 1);
    }
}

static inline void piece_trim_end(struct piece *piece)
{
    while (piece->length > 0 && (unsigned char)piece->at[piece->length - 1] <= ' ') {
        piece->length--;
    }
}

/* Moves past the first `part`. */
bool piece_take_through(struct piece *piece, const char *part);
/* Digits, with a decimal point or comma. NaN, and nothing taken, when there is no such number. */
double piece_take_number(struct piece *piece);
/* A number of bytes, as in "240M". */
double piece_take_size(struct piece *piece);
/* What follows the last blank. */
struct piece piece_last_word(struct piece piece);
