#include "ui/terminal/input.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each reader returns the bytes it took, or this. */
enum { INCOMPLETE = 0 };

enum { MOUSE_MODIFIERS = 4 | 8 | 16, MOUSE_MOVED = 32, MOUSE_WHEEL = 64, MAX_COORDINATE = 9999 };

/* A multiplexer or a wrong TERM sends these whatever terminfo says. */
static const struct key_sequence common_sequences[] = {
    {"\033[A", UP_KEY},
    {"\033OA", UP_KEY},
    {"\033[B", DOWN_KEY},
    {"\033OB", DOWN_KEY},
    {"\033[C", RIGHT_KEY},
    {"\033OC", RIGHT_KEY},
    {"\033[D", LEFT_KEY},
    {"\033OD", LEFT_KEY},
    {"\033[H", HOME_KEY},
    {"\033OH", HOME_KEY},
    {"\033[1~", HOME_KEY},
    {"\033[7~", HOME_KEY},
    {"\033[F", END_KEY},
    {"\033OF", END_KEY},
    {"\033[4~", END_KEY},
    {"\033[8~", END_KEY},
    {"\033[5~", PAGE_UP_KEY},
    {"\033[6~", PAGE_DOWN_KEY},
    {"\033[3~", DELETE_KEY},
    {"\033[Z", SHIFT_TAB_KEY},
    {"\033[1;2D", SHIFT_LEFT_KEY},
    {"\033[1;2C", SHIFT_RIGHT_KEY},
    {"\033OP", F1_KEY},
    {"\033OM", ENTER_KEY},
};

static struct input key_input(uint32_t key)
{
    return (struct input){.kind = INPUT_KEY, .key = key};
}

/* Sets `*partial` when the bytes are the start of a sequence in the table. */
static size_t read_listed(const struct key_sequence *table, size_t count, const char *bytes,
                          size_t length, struct input *input, bool *partial)
{
    for (size_t i = 0; i < count; i++) {
        const size_t size = strlen(table[i].bytes);
        if (memcmp(table[i].bytes, bytes, size < length ? size : length) != 0) {
            continue;
        }
        if (size <= length) {
            *input = key_input(table[i].key);
            return size;
        }
        *partial = true;
    }
    return INCOMPLETE;
}

/* Columns and rows count from 1. */
static struct input mouse_input(long button, long column, long row)
{
    if (column < 1 || row < 1 || column > MAX_COORDINATE || row > MAX_COORDINATE) {
        return (struct input){0};
    }
    button &= ~(long)MOUSE_MODIFIERS;
    const enum input_kind kind = button == 0                 ? INPUT_CLICK
                                 : button == MOUSE_MOVED     ? INPUT_DRAG
                                 : button == MOUSE_WHEEL     ? INPUT_WHEEL_UP
                                 : button == MOUSE_WHEEL + 1 ? INPUT_WHEEL_DOWN
                                                             : INPUT_NONE;
    return (struct input){.kind = kind, .x = (int)column - 1, .y = (int)row - 1};
}

/* "BUTTON;COLUMN;ROW" */
static struct input parse_mouse(const char *text)
{
    long numbers[3] = {0};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        char *end = NULL;
        numbers[i] = strtol(text, &end, 10);
        text = *end == ';' ? end + 1 : end;
    }
    return mouse_input(numbers[0], numbers[1], numbers[2]);
}

/* The older report: "ESC [ M" and three bytes, each a number plus 32. */
static size_t read_byte_mouse(const char *bytes, size_t length, struct input *input)
{
    const uint8_t *report = (const uint8_t *)bytes + 3;
    if (length < 6) {
        return INCOMPLETE;
    }
    *input = mouse_input(report[0] - ' ', report[1] - ' ', report[2] - ' ');
    return 6;
}

static enum input_kind kind_of_sequence(const char *parameters)
{
    return text_starts_with(parameters, "200~")   ? INPUT_PASTE_BEGIN
           : text_starts_with(parameters, "201~") ? INPUT_PASTE_END
           : text_starts_with(parameters, "0n")   ? INPUT_STATUS
                                                  : INPUT_UNKNOWN;
}

/* "ESC [", parameters, and a final byte. */
static size_t read_control_sequence(const char *bytes, size_t length, struct input *input)
{
    size_t end = 2;
    while (end < length && bytes[end] >= ' ' && bytes[end] < '@') {
        end++;
    }
    if (end == length) {
        return INCOMPLETE;
    }
    if (bytes[end] == 'M' && end == 2) {
        return read_byte_mouse(bytes, length, input);
    }
    if (bytes[2] != '<') {
        input->kind = kind_of_sequence(bytes + 2);
    } else if (bytes[end] == 'M') {
        *input = parse_mouse(bytes + 3);
    }
    return bytes[end] == ESCAPE_KEY ? end : end + 1;
}

/* "RRRR/GGGG/BBBB", with one to four digits in each part. */
static struct input parse_background(const char *text)
{
    static const double weights[] = {0.30, 0.59, 0.11};
    double brightness = 0;
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        const size_t digits = strspn(text, "0123456789abcdefABCDEF");
        if (digits < 1 || digits > 4) {
            return (struct input){0};
        }
        brightness += weights[i] * (double)strtol(text, NULL, 16) / (pow(16, (double)digits) - 1);
        text += digits + (text[digits] == '/');
    }
    return (struct input){.kind = INPUT_BACKGROUND, .light = brightness > 0.5};
}

/* "ESC ]", text, and BEL or "ESC \". */
static size_t read_answer(const char *bytes, size_t length, struct input *input)
{
    const size_t end = 2 + strcspn(bytes + 2, "\a\033");
    const size_t size = end + (bytes[end] == ESCAPE_KEY ? 2 : 1);
    if (size > length) {
        return INCOMPLETE;
    }
    const char *colour = text_after(bytes + 2, "11;rgb:");
    *input = colour != NULL ? parse_background(colour) : (struct input){.kind = INPUT_UNKNOWN};
    /* Any other escape starts a sequence of its own, such as the end of a paste. */
    return bytes[end] == ESCAPE_KEY && bytes[end + 1] != '\\' ? end : size;
}

static size_t read_escape(const struct input_decoder *decoder, struct input *input)
{
    const char *bytes = decoder->bytes;
    const size_t length = decoder->length;
    bool partial = false;
    size_t taken =
        read_listed(decoder->sequences, decoder->sequence_count, bytes, length, input, &partial);
    if (taken == INCOMPLETE) {
        taken = read_listed(common_sequences, COUNT_OF(common_sequences), bytes, length, input,
                            &partial);
    }
    if (taken != INCOMPLETE || partial) {
        return taken;
    }
    switch (bytes[1]) {
    case '[':
        return read_control_sequence(bytes, length, input);
    case ']':
        return read_answer(bytes, length, input);
    case 'O':
        input->kind = INPUT_UNKNOWN;
        return bytes[2] == ESCAPE_KEY ? 2 : 3;
    default:
        *input = key_input(ESCAPE_KEY);
        return 1;
    }
}

static size_t read_character(const char *bytes, size_t length, struct input *input)
{
    const uint8_t lead = (uint8_t)bytes[0];
    const size_t needed = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : lead >= 0xC0 ? 2 : 1;
    if (needed > length) {
        return INCOMPLETE;
    }
    uint32_t character = 0;
    const size_t taken = utf8_decode(bytes, length, &character);
    if (character == UTF8_INVALID || character == NO_KEY) {
        input->kind = INPUT_UNKNOWN;
    } else {
        *input = key_input(character == '\n'   ? ENTER_KEY
                           : character == '\b' ? BACKSPACE_KEY
                                               : character);
    }
    return taken;
}

bool input_decode(struct input_decoder *decoder, bool settled, struct input *input)
{
    *input = (struct input){0};
    while (input->kind == INPUT_NONE && decoder->length > 0) {
        decoder->bytes[decoder->length] = '\0';
        const bool escape = decoder->bytes[0] == ESCAPE_KEY;
        size_t taken = escape ? read_escape(decoder, input)
                              : read_character(decoder->bytes, decoder->length, input);
        if (taken == INCOMPLETE) {
            if (!settled && decoder->length < INPUT_BUFFER_SIZE) {
                return false;
            }
            taken = decoder->length;
            *input = escape && taken == 1 ? key_input(ESCAPE_KEY) : (struct input){0};
        }
        decoder->length -= taken;
        memmove(decoder->bytes, decoder->bytes + taken, decoder->length);
    }
    return input->kind != INPUT_NONE;
}
