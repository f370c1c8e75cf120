#include "base/buffer.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_PRINT_SIZE = 128 };

uint8_t *buffer_reserve(struct buffer *buffer, size_t count)
{
    buffer->bytes = memory_grow(buffer->bytes, &buffer->capacity, buffer->length + count + 1, 1);
    return buffer->bytes + buffer->length;
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t count)
{
    if (count > 0) {
        memcpy(buffer_reserve(buffer, count), bytes, count);
        buffer->length += count;
    }
}

void buffer_add_byte(struct buffer *buffer, uint8_t byte)
{
    *buffer_reserve(buffer, 1) = byte;
    buffer->length++;
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    for (size_t room = USUAL_PRINT_SIZE;;) {
        va_list arguments;
        va_start(arguments, format);
        const int length =
            vsnprintf((char *)buffer_reserve(buffer, room), room + 1, format, arguments);
        va_end(arguments);
        if (length < 0) {
            return;
        }
        if ((size_t)length <= room) {
            buffer->length += (size_t)length;
            return;
        }
        room = (size_t)length;
    }
}

char *buffer_text(struct buffer *buffer)
{
    *buffer_reserve(buffer, 0) = '\0';
    return (char *)buffer->bytes;
}

void buffer_clear(struct buffer *buffer)
{
    buffer->length = 0;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}
