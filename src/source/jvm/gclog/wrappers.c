#include "source/jvm/gclog/wrappers.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdio.h>

static struct string_view open_json(const struct decoders *lib, struct string_view line, char *room)
{
    /* Docker's, journald's, and those of log shippers. */
    static const char *const keys[] = {"log", "MESSAGE", "message", "textPayload"};
    json_t *root = lib->json_loadb(line.at, line.length, JSON_DECODE_INT_AS_REAL, NULL);
    if (root == NULL) {
        return line;
    }
    const char *text = NULL;
    for (size_t i = 0; i < COUNT_OF(keys) && text == NULL; i++) {
        text = lib->json_string_value(lib->json_object_get(root, keys[i]));
    }
    if (text != NULL) {
        line = (struct string_view){room, strnlen(text, LINE_LIMIT)};
        memcpy(room, text, line.length);
    }
    lib->json_delete(root);
    return line;
}

/* A terminal leaves colours in what is copied from it, and a web page no-break spaces. */
static struct string_view make_plain(struct string_view line, char *room)
{
    if (memchr(line.at, '\033', line.length) == NULL &&
        memchr(line.at, 0xc2, line.length) == NULL) {
        return line;
    }
    size_t length = 0;
    for (size_t i = 0; i < line.length; i++) {
        size_t end = i + 2;
        while (line.at[i] == '\033' && end < line.length &&
               (ascii_is_digit(line.at[end]) || line.at[end] == ';')) {
            end++;
        }
        if (line.at[i] == '\033' && end < line.length && line.at[i + 1] == '[' &&
            (line.at[end] == 'm' || line.at[end] == 'K')) {
            i = end;
        } else if (line.at[i] == '\xc2' && i + 1 < line.length && line.at[i + 1] == '\xa0') {
            room[length++] = ' ';
            i++;
        } else {
            room[length++] = line.at[i];
        }
    }
    return (struct string_view){room, length};
}

struct string_view wrappers_remove(const struct decoders *decoders, struct string_view line,
                                   char room[LINE_LIMIT])
{
    line = make_plain(line, room);
    if (line.length > 2 && line.at[0] == '{' && line.at[line.length - 1] == '}') {
        line = make_plain(open_json(decoders, line, room), room);
    }
    string_view_trim_end(&line);
    return line;
}

static bool is_part_of_label(struct string_view word)
{
    static const char others[] = " stdout stderr F P | Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov "
                                 "Dec Mon Tue Wed Thu Fri Sat Sun ";
    size_t letters = 0;
    for (size_t i = 0; i < word.length; i++) {
        letters += (word.at[i] | ' ') >= 'a' && (word.at[i] | ' ') <= 'z';
        if (i > 0 && i + 1 < word.length && word.at[i] == ':' && ascii_is_digit(word.at[i - 1]) &&
            ascii_is_digit(word.at[i + 1])) {
            return false;
        }
    }
    char spaced[sizeof " stdout "];
    return letters > 0 && (word.length > strlen("stdout") ||
                           (snprintf(spaced, sizeof spaced, " %.*s ", (int)word.length, word.at),
                            strstr(others, spaced) == NULL));
}

void wrappers_label(struct string_view prefix, char *label, size_t size)
{
    label[0] = '\0';
    /* Else it is what the program printed, with no end of line. */
    if (!string_view_ends_with(prefix, " ") && !string_view_ends_with(prefix, "\t")) {
        return;
    }
    for (size_t used = 0; string_view_trim_end(&prefix), prefix.length > 0;) {
        const char *blank = memchr(prefix.at, ' ', prefix.length);
        const struct string_view word = {prefix.at, blank != NULL ? (size_t)(blank - prefix.at)
                                                                  : prefix.length};
        if (is_part_of_label(word)) {
            used += text_copy(label + used, size - used, used > 0 ? " " : "");
            used += text_copy_bytes(label + used, size - used, word.at, word.length);
        }
        string_view_skip(&prefix, word.length);
        string_view_skip_blanks(&prefix);
    }
}
