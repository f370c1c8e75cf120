#include "source/secrets.h"

#include "base/memory.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const char *const secret_parts[] = {
    "password", "passwd", "passphrase", "secret", "token", "credential", "authorization",
};

/* Too short to look for anywhere: they must end a word, as in apiKey, key.id or storepass. */
static const char *const secret_endings[] = {"key", "keys", "pass", "pwd"};

static bool is_name_character(char c)
{
    return isalnum((unsigned char)c) || c == '.' || c == '_' || c == '-';
}

static bool has_at(const char *name, size_t length, size_t at, const char *word)
{
    return strlen(word) <= length - at && strncasecmp(name + at, word, strlen(word)) == 0;
}

static bool ends_word(const char *name, size_t length, size_t at)
{
    return at == length || !isalpha((unsigned char)name[at]) ||
           (isupper((unsigned char)name[at]) && islower((unsigned char)name[at - 1]));
}

static bool is_secret(const char *name, size_t length)
{
    for (size_t at = 0; at < length; at++) {
        for (size_t i = 0; i < COUNT_OF(secret_parts); i++) {
            if (has_at(name, length, at, secret_parts[i])) {
                return true;
            }
        }
        for (size_t i = 0; i < COUNT_OF(secret_endings); i++) {
            if (has_at(name, length, at, secret_endings[i]) &&
                ends_word(name, length, at + strlen(secret_endings[i]))) {
                return true;
            }
        }
    }
    return false;
}

/*
 * The JVM joins its arguments with blanks, so a value may hold blanks too. It is taken to run up
 * to the next word that starts with a dash: hiding too much is the lesser harm.
 */
static const char *end_of_value(const char *value)
{
    const char *from = value;
    if (*value == '"' || *value == '\'') {
        const char *closing = strchr(value + 1, *value);
        from = closing != NULL ? closing : value;
    }
    const char *next_option = strstr(from, " -");
    return next_option != NULL ? next_option : from + strlen(from);
}

/* Where a secret lies. Both are NULL when there is none. */
struct secret {
    const char *start;
    const char *end;
};

/* The password of "user:password@host". */
static struct secret secret_in_authority(const char *authority)
{
    const size_t length = strcspn(authority, " /");
    const char *at_sign = memrchr(authority, '@', length);
    const char *colon = memchr(authority, ':', length);
    if (at_sign == NULL || colon == NULL || colon > at_sign) {
        return (struct secret){0};
    }
    return (struct secret){colon + 1, at_sign};
}

/* `before` is the character in front of the name. */
static struct secret secret_after_name(char before, const char *name, const char *end)
{
    if (strncmp(end, "://", 3) == 0) {
        return secret_in_authority(end + 3);
    }
    const bool in_json = before == '"' && strncmp(end, "\":", 2) == 0;
    const bool is_option = before == ' ' && name[0] == '-';
    const bool has_value =
        *end == '=' || in_json || (is_option && (*end == ':' || (*end == ' ' && end[1] != '-')));
    if (!has_value || !is_secret(name, (size_t)(end - name))) {
        return (struct secret){0};
    }
    const char *value = end + (in_json ? 2 : 1);
    const bool in_query = before == '?' || before == '&';
    return (struct secret){value, in_query ? value + strcspn(value, "& ") : end_of_value(value)};
}

bool secrets_mask(const char *text, struct buffer *masked)
{
    buffer_clear(masked);
    const char *copied = text;
    for (const char *at = text; *at != '\0';) {
        const char *end = at;
        while (is_name_character(*end)) {
            end++;
        }
        const struct secret secret =
            end > at ? secret_after_name(at > text ? at[-1] : ' ', at, end) : (struct secret){0};
        if (secret.start != secret.end) {
            buffer_add(masked, copied, (size_t)(secret.start - copied));
            buffer_add_text(masked, SECRET_MASK);
            at = copied = secret.end;
        } else {
            at = end > at ? end : at + 1;
        }
    }
    buffer_add_text(masked, copied);
    return copied != text;
}
