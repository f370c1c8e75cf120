/* The one way to read untrusted bytes. Failure is sticky: read a header, then check once. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cursor {
    const uint8_t *next;
    size_t left;
    bool big_endian;
    bool failed;
};

/* Little-endian until `big_endian` is set. */
static inline struct cursor cursor_over(const void *bytes, size_t length)
{
    return (struct cursor){.next = bytes, .left = length};
}

/* NULL when fewer than `count` bytes are left. */
static inline const uint8_t *cursor_take(struct cursor *cursor, size_t count)
{
    if (cursor->failed || count > cursor->left) {
        cursor->failed = true;
        return NULL;
    }
    const uint8_t *start = cursor->next;
    cursor->next += count;
    cursor->left -= count;
    return start;
}

/* A cursor over `length` bytes at `offset` from here; a failed one when they are out of range. */
static inline struct cursor cursor_slice(struct cursor cursor, size_t offset, size_t length)
{
    cursor_take(&cursor, offset);
    cursor.failed = cursor.failed || length > cursor.left;
    cursor.left = cursor.failed ? 0 : length;
    return cursor;
}

/* An unsigned integer of 1 to 8 bytes; 0 after a failure. */
static inline uint64_t cursor_unsigned(struct cursor *cursor, size_t width)
{
    const uint8_t *bytes = cursor_take(cursor, width);
    uint64_t value = 0;
    if (bytes == NULL) {
        return 0;
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < width; i++) {
        value |= (uint64_t)bytes[i] << (8 * i);
    }
    return cursor->big_endian ? __builtin_bswap64(value) >> (64 - 8 * width) : value;
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
    return (uint8_t)cursor_unsigned(cursor, sizeof(uint8_t));
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
    return (uint16_t)cursor_unsigned(cursor, sizeof(uint16_t));
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
    return (uint32_t)cursor_unsigned(cursor, sizeof(uint32_t));
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
    return cursor_unsigned(cursor, sizeof(uint64_t));
}

static inline double cursor_double(struct cursor *cursor)
{
    const union {
        uint64_t bits;
        double number;
    } word = {.bits = cursor_u64(cursor)};
    return word.number;
}

/* An unsigned field of a structure that has been read. Out of range, it fails the cursor. */
static inline uint64_t cursor_field(struct cursor *structure, int64_t offset, size_t width)
{
    struct cursor field = cursor_slice(*structure, (size_t)offset, width);
    structure->failed = field.failed;
    return cursor_unsigned(&field, width);
}
