#include "view/suggest.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_COMPARED = 64, SHORTEST_PART = 3, COST_OF_PART = 2 };

static int fold(char letter)
{
    return strchr("-_. ", letter) != NULL ? '_' : tolower((unsigned char)letter);
}

/* Insertions, deletions, replacements and swaps of neighbours. Case and separators are free. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            row[j] = row[j - 1] + 1;
            if (i > 0) {
                row[j] = MIN(row[j], above[j] + 1);
                row[j] = MIN(row[j], above[j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = MIN(row[j], rows[(i + 1) % 3][j - 2] + 1);
            }
        }
    }
    return rows[a_length % 3][b_length];
}

struct suggestion suggestion_for(const char *wrong)
{
    return (struct suggestion){.wrong = wrong, .distance = (strlen(wrong) + 1) / 3 + 1};
}

void suggestion_offer(struct suggestion *suggestion, const char *name)
{
    const size_t wrong_length = strlen(suggestion->wrong);
    const size_t length = strlen(name);
    if (wrong_length > LONGEST_COMPARED || length > LONGEST_COMPARED) {
        return;
    }
    size_t distance = edit_distance(suggestion->wrong, wrong_length, name, length);
    bool near = distance < suggestion->distance;
    if (!near && suggestion->best[0] == '\0' && wrong_length >= SHORTEST_PART &&
        strcasestr(name, suggestion->wrong) != NULL) {
        distance = MIN(suggestion->distance, COST_OF_PART + 1);
        near = true;
    }
    if (near) {
        suggestion->distance = distance;
        text_copy(suggestion->best, sizeof suggestion->best, name);
    }
}

bool suggestion_advise(const struct suggestion *suggestion, const char *otherwise,
                       struct error *err)
{
    return suggestion->best[0] != '\0' ? error_advise(err, "did you mean %s?", suggestion->best)
                                       : error_advise(err, "%s", otherwise);
}
