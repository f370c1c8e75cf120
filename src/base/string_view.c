#include "base/string_view.h"

#include <math.h>
#include <stdint.h>

enum { MOST_DIGITS = 19 };

bool string_view_take_through(struct string_view *piece, const char *part)
{
    const char *found = memmem(piece->at, piece->length, part, strlen(part));
    if (found != NULL) {
        string_view_skip(piece, (size_t)(found - piece->at) + strlen(part));
    }
    return found != NULL;
}

double string_view_take_number(struct string_view *piece)
{
    const char *at = piece->at;
    const char *end = at + piece->length;
    uint64_t digits = 0;
    double divisor = 1;
    int count = 0;
    for (; at < end && ascii_is_digit(*at) && count <= MOST_DIGITS; at++, count++) {
        digits = digits * 10 + (uint64_t)(*at - '0');
    }
    if (count > 0 && end - at >= 2 && (*at == '.' || *at == ',') && ascii_is_digit(at[1])) {
        for (at++; at < end && ascii_is_digit(*at) && count <= MOST_DIGITS; at++, count++) {
            digits = digits * 10 + (uint64_t)(*at - '0');
            divisor *= 10;
        }
    }
    if (count == 0 || count > MOST_DIGITS) {
        return NAN;
    }
    string_view_skip(piece, (size_t)(at - piece->at));
    return (double)digits / divisor;
}

double string_view_take_size(struct string_view *piece)
{
    static const char suffixes[] = "BKMGT";
    const double number = string_view_take_number(piece);
    const char *suffix =
        piece->length > 0 ? memchr(suffixes, piece->at[0], sizeof suffixes - 1) : NULL;
    if (suffix == NULL) {
        return NAN;
    }
    string_view_skip(piece, 1);
    return number * (double)(UINT64_C(1) << (10 * (suffix - suffixes)));
}

struct string_view string_view_last_word(struct string_view piece)
{
    size_t start = piece.length;
    while (start > 0 && piece.at[start - 1] != ' ') {
        start--;
    }
    string_view_skip(&piece, start);
    return piece;
}
