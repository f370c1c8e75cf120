#include "ui/widgets/search.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

void search_parse(struct search *search, const char *typed)
{
    search->count = 0;
    while (*typed != '\0' && search->count < SEARCH_MAX_WORDS) {
        const bool unwanted = *typed == '!';
        typed += unwanted ? 1 : 0;
        const size_t length = strcspn(typed, " ");
        if (length > 0) {
            struct search_word *word = &search->words[search->count++];
            word->unwanted = unwanted;
            word->has_star = memchr(typed, '*', length) != NULL;
            const char *edge = word->has_star ? "*" : "";
            snprintf(word->pattern, sizeof word->pattern, "%s%.*s%s", edge, (int)length, typed,
                     edge);
        }
        typed += length + strspn(typed + length, " ");
    }
}

static bool occurs(const struct search_word *word, const char *text)
{
    if (text == NULL) {
        return false;
    }
    return word->has_star ? fnmatch(word->pattern, text, FNM_CASEFOLD | FNM_NOESCAPE) == 0
                          : strcasestr(text, word->pattern) != NULL;
}

bool search_matches(const struct search *search, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < search->count; i++) {
        bool found = false;
        for (size_t t = 0; t < count && !found; t++) {
            found = occurs(&search->words[i], texts[t]);
        }
        if (found == search->words[i].unwanted) {
            return false;
        }
    }
    return true;
}

void search_draw(const struct search *search, struct canvas *canvas, struct rect area,
                 const char *text, struct pen pen)
{
    const int drawn = canvas_label(canvas, area, text, ALIGN_LEFT, pen);
    for (size_t i = 0; i < search->count; i++) {
        const char *pattern = search->words[i].pattern;
        const char *found = search->words[i].unwanted ? NULL : strcasestr(text, pattern);
        if (found == NULL) {
            continue;
        }
        char part[sizeof search->words[i].pattern];
        text_copy_bytes(part, sizeof part, found, strlen(pattern));
        const int offset = canvas_measure(text) - canvas_measure(found);
        if (offset + canvas_measure(part) <= drawn) {
            canvas_text(canvas, area.x + offset, area.y, part, pen_of(ROLE_MATCH));
        }
    }
}
