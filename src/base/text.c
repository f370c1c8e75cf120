#include "base/text.h"

#include "base/memory.h"

#include <stdlib.h>

size_t utf8_decode(const char *bytes, size_t length, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t lead = (uint8_t)bytes[0];
    if (lead < 0x80) {
        *character = lead;
        return 1;
    }
    *character = UTF8_INVALID;
    const size_t count = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || lead > 0xF4 || count > length) {
        return 1;
    }
    uint32_t value = lead & (0x7FU >> count);
    for (size_t i = 1; i < count; i++) {
        const uint8_t next = (uint8_t)bytes[i];
        if ((next & 0xC0) != 0x80) {
            return 1;
        }
        value = value << 6 | (next & 0x3FU);
    }
    if (value < smallest[count] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF)) {
        return 1;
    }
    *character = value;
    return count;
}

size_t utf8_put(uint32_t character, char bytes[UTF8_MAX_BYTES])
{
    if (character < 0x80) {
        bytes[0] = (char)character;
        return 1;
    }
    const size_t count = character >= 0x10000 ? 4 : character >= 0x800 ? 3 : 2;
    for (size_t i = count - 1; i > 0; i--) {
        bytes[i] = (char)(0x80 | (character & 0x3F));
        character >>= 6;
    }
    bytes[0] = (char)(0xFF00U >> count | character);
    return count;
}

static uint32_t harmless(uint32_t character)
{
    if (character == '\t' || character == '\n' || character == '\r') {
        return ' ';
    }
    const bool control = character < 0x20 || (character >= 0x7F && character <= 0x9F);
    const bool reorders = (character >= 0x2028 && character <= 0x202E) ||
                          (character >= 0x2066 && character <= 0x2069);
    const bool invalid = character >= UTF8_INVALID && character <= 0xFFFF;
    return control || reorders || invalid ? '?' : character;
}

static bool is_plain(char byte)
{
    return byte >= ' ' && byte <= '~';
}

size_t text_copy_bytes(char *to, size_t size, const char *from, size_t length)
{
    const size_t most = length < size ? length : size - 1;
    size_t written = 0;
    while (written < most && is_plain(from[written])) {
        written++;
    }
    memmove(to, from, written);
    for (size_t read = written; read < length && from[read] != '\0' && written + 1 < size;) {
        uint32_t character = 0;
        read += utf8_decode(from + read, length - read, &character);
        char bytes[UTF8_MAX_BYTES];
        const size_t count = utf8_put(harmless(character), bytes);
        if (written + count >= size) {
            break;
        }
        memcpy(to + written, bytes, count);
        written += count;
    }
    to[written] = '\0';
    return written;
}

size_t text_copy(char *to, size_t size, const char *from)
{
    return text_copy_bytes(to, size, from, strlen(from));
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93;
    return hash ^ hash >> 32;
}

uint64_t text_hash(const char *text)
{
    const size_t length = strlen(text);
    uint64_t hash = mix(0, length);
    uint64_t word = 0;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++) {
            word = word << 8 | (uint8_t)text[i];
        }
        return mix(hash, word);
    }
    for (size_t at = 0; at + sizeof word < length; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        hash = mix(hash, word);
    }
    memcpy(&word, text + length - sizeof word, sizeof word);
    return mix(hash, word);
}

const char *text_after(const char *text, const char *prefix)
{
    const size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return text_after(text, prefix) != NULL;
}

bool text_ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text);
    const size_t suffix_length = strlen(suffix);
    return length >= suffix_length && text_equals(text + length - suffix_length, suffix);
}

static void make_room(struct text *text, size_t size)
{
    size_t capacity = text->capacity;
    text->chars = memory_grow(text->chars, &capacity, size, 1);
    text->capacity = (uint32_t)capacity;
}

void text_set(struct text *text, const char *from)
{
    if (from == NULL || from[0] == '\0') {
        text_clear(text);
    } else if (!text_equals(text_get(text), from)) {
        const size_t size = strnlen(from, TEXT_MAX_SIZE - 1) + 1;
        make_room(text, size);
        text->length = (uint32_t)text_copy(text->chars, size, from);
    }
}

void text_assign(struct text *text, const struct text *from)
{
    if (from->length == 0) {
        text_clear(text);
    } else if (text != from) {
        make_room(text, from->length + 1);
        memcpy(text->chars, from->chars, from->length + 1);
        text->length = from->length;
    }
}

void text_free(struct text *text)
{
    free(text->chars);
    *text = (struct text){0};
}
