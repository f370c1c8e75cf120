#include "ui/dashboard/prompt.h"

#include "base/text.h"
#include "ui/dashboard/state.h"
#include "view/keys.h"

#include <string.h>

static size_t without_last_character(const char *text, size_t length)
{
    while (length > 0 && ((uint8_t)text[length - 1] & 0xC0) == 0x80) {
        length--;
    }
    return length > 0 ? length - 1 : 0;
}

static size_t without_last_word(const char *text, size_t length)
{
    while (length > 0 && text[length - 1] == ' ') {
        length--;
    }
    while (length > 0 && text[length - 1] != ' ') {
        length--;
    }
    return length;
}

enum line_result prompt_edit(char *text, size_t size, uint32_t key)
{
    size_t length = strlen(text);
    if (key == BACKSPACE_KEY) {
        length = without_last_character(text, length);
    } else if (key == CONTROL_KEY('w')) {
        length = without_last_word(text, length);
    } else if (key == CONTROL_KEY('u')) {
        length = 0;
    } else if (key >= ' ' && key < UP_KEY && length + UTF8_MAX_BYTES < size) {
        length += utf8_put(key, text + length);
    }
    text[length] = '\0';
    return key == ENTER_KEY ? LINE_ACCEPTED : key == ESCAPE_KEY ? LINE_CANCELLED : LINE_TYPING;
}

void prompt_open(struct dashboard *dashboard, const struct prompt *prompt, const char *text)
{
    dashboard->prompt = prompt;
    dashboard->pasted_break = false;
    text_copy(dashboard->typed, sizeof dashboard->typed, text);
}
