#include "export/json.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void add_string(struct buffer *out, const char *text)
{
    buffer_add_byte(out, '"');
    for (size_t left = strlen(text); left > 0;) {
        uint32_t character = 0;
        const size_t count = utf8_decode(text, left, &character);
        if (character == '"' || character == '\\') {
            buffer_printf(out, "\\%c", (char)character);
        } else if (character < ' ' || character == UTF8_INVALID ||
                   (character >= 0x7F && character <= 0x9F)) {
            buffer_printf(out, "\\u%04" PRIx32, character);
        } else {
            buffer_add(out, text, count);
        }
        text += count;
        left -= count;
    }
    buffer_add_byte(out, '"');
}

static void begin_value(struct buffer *out, const char *key)
{
    if (out->length > 0 && strchr("{[,\n", out->bytes[out->length - 1]) == NULL) {
        buffer_add_byte(out, ',');
    }
    if (key != NULL) {
        add_string(out, key);
        buffer_add_byte(out, ':');
    }
}

void json_open_object(struct buffer *out, const char *key)
{
    begin_value(out, key);
    buffer_add_byte(out, '{');
}

void json_close_object(struct buffer *out)
{
    buffer_add_byte(out, '}');
}

void json_open_array(struct buffer *out, const char *key)
{
    begin_value(out, key);
    buffer_add_byte(out, '[');
}

void json_close_array(struct buffer *out)
{
    buffer_add_byte(out, ']');
}

void json_add_decimal(struct buffer *out, double number)
{
    if (number == floor(number) && fabs(number) < 0x1p63) {
        buffer_printf(out, "%" PRId64, (int64_t)number);
        return;
    }
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number) {
            break;
        }
    }
    buffer_add_text(out, text);
}

void json_put_number(struct buffer *out, const char *key, double number)
{
    if (isfinite(number)) {
        begin_value(out, key);
        json_add_decimal(out, number);
    }
}

void json_put_text(struct buffer *out, const char *key, const char *text)
{
    if (text != NULL) {
        begin_value(out, key);
        add_string(out, text);
    }
}

void json_put_filled_text(struct buffer *out, const char *key, const char *text)
{
    json_put_text(out, key, text != NULL && text[0] != '\0' ? text : NULL);
}

void json_put_integer(struct buffer *out, const char *key, int64_t integer)
{
    begin_value(out, key);
    buffer_printf(out, "%" PRId64, integer);
}

void json_put_bool(struct buffer *out, const char *key, bool value)
{
    begin_value(out, key);
    buffer_add_text(out, value ? "true" : "false");
}
