#include "view/look.h"

#include "base/memory.h"
#include "base/text.h"
#include "view/suggest.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { BASIC_COLOURS = 8, CUBE_START = 16, GREYS_START = 232, PALETTE_SIZE = 256, WORD_SIZE = 32 };

static const char *const colour_names[BASIC_COLOURS] = {"black", "red",     "green", "yellow",
                                                        "blue",  "magenta", "cyan",  "white"};

/* In the order of enum attribute. */
static const char *const attribute_names[] = {"bold", "dim", "underline", "reverse"};

struct look look_plain(void)
{
    return (struct look){COLOUR_DEFAULT, COLOUR_DEFAULT, COLOUR_DEFAULT, COLOUR_DEFAULT, 0};
}

/* Keeps the hue. A grey becomes the terminal's own colour, which shows on any background. */
static int32_t nearest_basic(int32_t colour)
{
    if (colour < CUBE_START) {
        return colour < 0 ? colour : colour % BASIC_COLOURS;
    }
    if (colour >= GREYS_START && colour < PALETTE_SIZE) {
        return COLOUR_DEFAULT;
    }
    const int32_t cube = colour - CUBE_START;
    const bool is_rgb = colour >= COLOUR_RGB;
    const int32_t levels[] = {is_rgb ? colour >> 16 & 0xFF : cube / 36 * 51,
                              is_rgb ? colour >> 8 & 0xFF : cube / 6 % 6 * 51,
                              is_rgb ? colour & 0xFF : cube % 6 * 51};
    int32_t low = levels[0];
    int32_t high = levels[0];
    for (size_t i = 1; i < COUNT_OF(levels); i++) {
        low = levels[i] < low ? levels[i] : low;
        high = levels[i] > high ? levels[i] : high;
    }
    int32_t basic = 0;
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        basic |= (2 * levels[i] >= low + high) << i;
    }
    return high - low < 40 ? COLOUR_DEFAULT : basic;
}

static bool read_colour(const char *word, int32_t *colour)
{
    const size_t length = strlen(word);
    if (word[0] == '#' && length == 7 && strspn(word + 1, "0123456789abcdefABCDEF") == 6) {
        *colour = COLOUR_RGB | (int32_t)strtol(word + 1, NULL, 16);
        return true;
    }
    if (length >= 1 && length <= 3 && strspn(word, "0123456789") == length) {
        *colour = (int32_t)strtol(word, NULL, 10);
        return *colour < PALETTE_SIZE;
    }
    for (*colour = 0; *colour < BASIC_COLOURS; ++*colour) {
        if (strcasecmp(word, colour_names[*colour]) == 0) {
            return true;
        }
    }
    *colour = COLOUR_DEFAULT;
    return strcasecmp(word, "default") == 0;
}

static bool refuse_word(const char *word, struct error *err)
{
    struct suggestion suggestion = suggestion_for(word);
    for (size_t i = 0; i < BASIC_COLOURS; i++) {
        suggestion_offer(&suggestion, colour_names[i]);
    }
    for (size_t i = 0; i < COUNT_OF(attribute_names); i++) {
        suggestion_offer(&suggestion, attribute_names[i]);
    }
    error_set(err, "'%s' is not a colour", word);
    return suggestion_advise(&suggestion,
                             "write a name such as red, a number from 0 to 255, or '#rrggbb'", err);
}

/* "214", or "214/yellow" to say what a terminal of 8 colours shows instead. */
static bool read_pair(char *word, int32_t *colour, int32_t *basic, struct error *err)
{
    const char *first = strsep(&word, "/");
    if (!read_colour(first, colour)) {
        return refuse_word(first, err);
    }
    *basic = *colour;
    if (word != NULL && !read_colour(word, basic)) {
        return refuse_word(word, err);
    }
    *basic = nearest_basic(*basic);
    return true;
}

static uint32_t attribute_named(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(attribute_names); i++) {
        if (strcasecmp(word, attribute_names[i]) == 0) {
            return 1U << i;
        }
    }
    return 0;
}

bool look_parse(const char *text, struct look *look, struct error *err)
{
    *look = look_plain();
    bool behind = false;
    bool given[2] = {false, false};
    for (const char *next = text + strspn(text, " "); *next != '\0'; next += strspn(next, " ")) {
        char word[WORD_SIZE];
        const size_t length = strcspn(next, " ");
        text_copy_bytes(word, sizeof word, next, length);
        next += length;
        if (strcasecmp(word, "on") == 0) {
            behind = true;
        } else if (attribute_named(word) != 0) {
            look->attributes |= attribute_named(word);
        } else if (!read_pair(word, behind ? &look->background : &look->foreground,
                              behind ? &look->basic_background : &look->basic_foreground, err)) {
            return false;
        } else if (given[behind]) {
            error_set(err, "'%s' has a colour too many", text);
            return error_advise(err, "a background follows 'on', as in 'white on blue'");
        } else {
            given[behind] = true;
        }
    }
    if (behind && !given[true]) {
        return error_set(err, "no colour follows 'on'");
    }
    return true;
}
