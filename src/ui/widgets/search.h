/*
 * What a user types after "/": words that must all occur, in any letter case. "*" in a word stands
 * for anything, and "!word" must not occur.
 */
#pragma once

#include "ui/widgets/widget.h"

enum { SEARCH_MAX_WORDS = 8 };

struct search {
    size_t count;
    struct search_word {
        char pattern[WIDGET_FILTER_SIZE + 2];
        bool has_star;
        bool unwanted;
    } words[SEARCH_MAX_WORDS];
};

void search_parse(struct search *search, const char *typed);
/* Each word may occur in any of the texts, of which some may be NULL. */
bool search_matches(const struct search *search, const char *const *texts, size_t count);
/* Draws `text` from the left of `area`, with what the search found in it marked. */
void search_draw(const struct search *search, struct canvas *canvas, struct rect area,
                 const char *text, struct pen pen);
