#include "source/secrets.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
    SHORTEST_TOKEN = 12,
    LONGEST_NUMBER = 14, /* a time in milliseconds has 13 digits, and a card's number 15 or more */
    FEWEST_TOKEN_PIECES = 6,
    LONGEST_INDEX = 4,
    KERNEL_NAME_LENGTH = 15,
};

#define NAME_PUNCTUATION "-_.,#$()[]{}*+|~%\\"

static const char *const telling_words[] = {"password", "passwd", "pwd",    "passphrase",
                                            "secret",   "token",  "bearer", "credential"};

static size_t span_of(const char *text, size_t length, int (*is_wanted)(int))
{
    size_t span = 0;
    while (span < length && is_wanted((unsigned char)text[span])) {
        span++;
    }
    return span;
}

static int is_letter_or_digit(int c)
{
    return c < 0x80 && isalnum(c);
}

/* "Http2Client" has three pieces, and "XMLParser" two. */
static size_t count_pieces(const char *run, size_t length)
{
    size_t pieces = 1;
    for (size_t i = 1; i < length; i++) {
        const int before = (unsigned char)run[i - 1];
        const int here = (unsigned char)run[i];
        const bool begins_word = i + 1 < length && islower((unsigned char)run[i + 1]);
        pieces += !isdigit(before) != !isdigit(here) ||
                  (isupper(here) && (islower(before) || begins_word));
    }
    return pieces;
}

static bool starts_uuid(const char *text, size_t length)
{
    static const char shape[] = "xxxxxxxx-xxxx-x";
    for (size_t i = 0; i < strlen(shape); i++) {
        if (i == length || (shape[i] == '-' ? text[i] != '-' : !isxdigit((unsigned char)text[i]))) {
            return false;
        }
    }
    return true;
}

/* Of a run of letters and digits. Words are longer than the pieces that chance makes. */
static size_t plain_in_run(const char *run, size_t length)
{
    if (length < SHORTEST_TOKEN) {
        return length;
    }
    const bool is_hex =
        span_of(run, length, isxdigit) == length && span_of(run, length, isdigit) < length;
    const size_t pieces = count_pieces(run, length);
    if (is_hex || (pieces >= FEWEST_TOKEN_PIECES && length + 2 < 3 * pieces)) {
        return 0;
    }
    for (size_t at = 0; at < length; at++) {
        if (span_of(run + at, length - at, isdigit) > LONGEST_NUMBER) {
            return at;
        }
    }
    return length;
}

/* The "@1b6d3586" of Object.toString. Returns its length, or 0. */
static size_t identity_hash_at(const char *text, size_t length)
{
    const size_t digits = text[0] == '@' ? span_of(text + 1, length - 1, isxdigit) : 0;
    const size_t end = 1 + digits;
    const bool ends = end == length || strchr("-* ", text[end]) != NULL;
    return digits >= 5 && digits <= 8 && ends ? end : 0;
}

/* The ":12" of "CompactionExecutor:12", or the ":*" of its pool. */
static bool is_index(const char *text, size_t length)
{
    return text[0] == ':' && length > 1 && length <= 1 + LONGEST_INDEX &&
           (span_of(text + 1, length - 1, isdigit) == length - 1 || text[1] == '*') &&
           (text[1] != '*' || length == 2);
}

/* A word has a character at `at` that is not plain. What leads up to it stays if it is a key. */
static size_t plain_before(const char *word, size_t length, size_t at)
{
    const bool has_value = at + 1 < length && word[at + 1] != '=';
    const bool is_key = strchr(":=/", word[at]) != NULL && has_value;
    return is_key && memchr(word, '@', length) == NULL ? at + 1 : 0;
}

static bool is_telling_word(const char *word, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(telling_words); i++) {
        if (length == strlen(telling_words[i]) &&
            strncasecmp(word, telling_words[i], length) == 0) {
            return true;
        }
    }
    return false;
}

/* "token-service" is a name, and "token-Zq7" is not. */
static bool is_value(const char *run, size_t length)
{
    const bool is_number = span_of(run, length, isdigit) == length && length <= LONGEST_INDEX;
    return !is_number && span_of(run, length, islower) < length;
}

static size_t plain_in_word(const char *word, size_t length, bool may_have_index)
{
    if (length > 1 && word[0] == '-') {
        return 0;
    }
    if (length == strlen("I/O") && strncmp(word, "I/O", length) == 0) {
        return length;
    }
    size_t token = length;
    bool is_told = false;
    for (size_t at = 0, step = 0; at < length; at += step) {
        const char *rest = word + at;
        const size_t left = length - at;
        if ((step = span_of(rest, left, is_letter_or_digit)) > 0) {
            const bool is_secret = starts_uuid(rest, left) || (is_told && is_value(rest, step));
            const size_t plain = is_secret ? 0 : plain_in_run(rest, step);
            is_told = is_telling_word(rest, step);
            token = plain < step && token == length ? at + plain : token;
        } else if (may_have_index && is_index(rest, left)) {
            break;
        } else if ((step = identity_hash_at(rest, left)) == 0) {
            /* A '?' that begins no query stands for a character that could not be shown. */
            const bool is_stand_in = *rest == '?' && span_of(rest + 1, left - 1, isalnum) == 0;
            if ((uint8_t)*rest < 0x80 && strchr(NAME_PUNCTUATION, *rest) == NULL && !is_stand_in) {
                const size_t plain = plain_before(word, length, at);
                return plain < token ? plain : token;
            }
            step = 1;
        }
    }
    return token;
}

static size_t plain_length(const char *text, size_t length, bool is_path)
{
    for (size_t at = 0; at < length;) {
        size_t end = at;
        while (end < length && text[end] != ' ' && !(is_path && text[end] == '/')) {
            end++;
        }
        /* In a name that the kernel has cut, digits after a colon may begin a password. */
        const bool may_have_index = !is_path && end == length && length != KERNEL_NAME_LENGTH;
        const size_t plain = plain_in_word(text + at, end - at, may_have_index);
        if (plain < end - at) {
            return at + plain;
        }
        if (end + 1 < length && text[end] == ' ' && is_telling_word(text + at, end - at)) {
            return end + 1;
        }
        at = end + 1;
    }
    return length;
}

size_t secrets_plain_name(const char *text, size_t length)
{
    return plain_length(text, length, false);
}

size_t secrets_plain_path(const char *text, size_t length)
{
    return plain_length(text, length, true);
}

static void add_plain(const char *text, size_t length, bool is_path, struct buffer *out)
{
    const size_t plain = plain_length(text, length, is_path);
    buffer_add(out, text, plain);
    buffer_add_text(out, plain < length ? SECRET_MASK : "");
}

void secrets_mask_all(const char *text, struct buffer *out)
{
    buffer_add_text(out, text[0] != '\0' ? SECRET_MASK : "");
}

void secrets_mask_name(const char *text, struct buffer *out)
{
    add_plain(text, strlen(text), false, out);
}

void secrets_mask_path(const char *text, struct buffer *out)
{
    add_plain(text, strlen(text), true, out);
}

void secrets_mask_mapping(const char *text, struct buffer *out)
{
    static const char *const prefixes[] = {"[anon:", "[anon_shmem:", "anon_inode:", "memfd:"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (text_starts_with(text, prefixes[i])) {
            buffer_add_text(out, prefixes[i]);
            text += strlen(prefixes[i]);
            break;
        }
    }
    secrets_mask_name(text, out);
}

/* Not even an option's name is kept: nothing tells "--verbose" from a password after -p. */
void secrets_mask_command(const char *text, struct buffer *out)
{
    const size_t length = strcspn(text, " ");
    add_plain(text, length, true, out);
    buffer_add_text(out, text[length] != '\0' ? " " SECRET_MASK : "");
}

static const char *last_of(const char *text, const char *part)
{
    const char *last = NULL;
    for (const char *at = text; (at = strstr(at, part)) != NULL; at++) {
        last = at;
    }
    return last;
}

void secrets_mask_message(const char *text, struct buffer *out)
{
    static const struct {
        const char *before;
        const char *after;
    } forms[] = {
        {"cannot read the GC log ", ": "},
        {"the GC log ", " is not a regular file"},
        {"cannot open /", ": "},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *path = text_after(text, forms[i].before);
        const char *end = path != NULL ? last_of(path, forms[i].after) : NULL;
        /* A message that was cut short has lost what follows its path. */
        if (path != NULL && (end != NULL || strlen(text) >= ERROR_PART_SIZE - UTF8_MAX_BYTES)) {
            end = end != NULL ? end : path + strlen(path);
            buffer_add_text(out, forms[i].before);
            add_plain(path, (size_t)(end - path), true, out);
            text = end;
            break;
        }
    }
    buffer_add_text(out, text);
}

bool secrets_name_tells(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(telling_words); i++) {
        if (strcasestr(name, telling_words[i]) != NULL) {
            return true;
        }
    }
    return strcasestr(name, "key") != NULL || strcasestr(name, "auth") != NULL;
}
