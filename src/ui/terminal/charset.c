#include "ui/terminal/charset.h"

#include "base/memory.h"
#include "base/text.h"

#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* A locale that is unset or not installed, as in most containers, says nothing against UTF-8. */
static bool locale_allows_utf8(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *name = getenv(variables[i]);
        if (name != NULL && name[0] != '\0') {
            return strcasestr(name, "UTF-8") != NULL || strcasestr(name, "utf8") != NULL;
        }
    }
    return true;
}

static bool set_utf8(const char *locale)
{
    return setlocale(LC_CTYPE, locale) != NULL && text_equals(nl_langinfo(CODESET), "UTF-8");
}

/* The fonts of consoles and serial terminals have no braille. */
static bool has_small_font(const char *type)
{
    return text_starts_with(type, "linux") || text_equals(type, "ansi") ||
           (text_starts_with(type, "vt") && !text_starts_with(type, "vte"));
}

bool charset_choose(enum glyphs wanted, const char *terminal_type)
{
    if (wanted == GLYPHS_ASCII || (wanted == GLYPHS_AUTO && has_small_font(terminal_type))) {
        return false;
    }
    return set_utf8("") ||
           ((wanted == GLYPHS_UNICODE || locale_allows_utf8()) && set_utf8("C.UTF-8"));
}
