/*
 * glibc reads even C.UTF-8 from files. These stand in for the parts of it that heaptop uses to
 * draw, so the static binary has that one locale everywhere, and no other.
 */
#include "carried.h"

#include "base/text.h"

#include <langinfo.h>
#include <wchar.h>

#define ONLY_LOCALE "C.UTF-8"

const char *original_langinfo(nl_item item) ORIGINAL(nl_langinfo);
const char *locale_langinfo(nl_item item) REPLACES(nl_langinfo);
const char *locale_set(int category, const char *name) REPLACES(setlocale);
size_t locale_encode(char *bytes, wchar_t character, mbstate_t *state) REPLACES(wcrtomb);
int locale_width(wchar_t character) REPLACES(wcwidth);

const char *locale_langinfo(nl_item item)
{
    return item == CODESET ? "UTF-8" : original_langinfo(item);
}

const char *locale_set(int category, const char *name)
{
    (void)category;
    return name == NULL || text_equals(name, ONLY_LOCALE) ? ONLY_LOCALE : NULL;
}

size_t locale_encode(char *bytes, wchar_t character, mbstate_t *state)
{
    (void)state;
    return bytes != NULL ? utf8_put((uint32_t)character, bytes) : 1;
}

int locale_width(wchar_t character)
{
    size_t low = 0;
    size_t high = width_run_count;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        if ((uint32_t)width_runs[middle].first <= (uint32_t)character) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return width_runs[low].width;
}
