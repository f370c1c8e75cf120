#include "source/jvm/gclog/mixing.h"

#include "base/text.h"
#include "source/jvm/gclog/wrappers.h"

#include <math.h>

enum { LEAST_SIGNS = 2, LEAST_REPEATED_IDS = 3 };
/* So many files, joined in the order of their names, zigzag too, but in long stretches. */
enum { SHORT_PIECE_LINES = 100, LEAST_ZIGZAGS = 12 };

/* What a program prints with no end of line comes between a prefix and the JVM's next line. */
static bool are_alike(const char *a, const char *b)
{
    while (*a != '\0' && *a == *b) {
        a++;
        b++;
    }
    return (*a == '\0' || *b == '\0') && (*a == '\0' || *a == ' ') && (*b == '\0' || *b == ' ');
}

static void add_label(struct mixing *mixing, struct string_view prefix)
{
    char label[MIXING_LABEL_SIZE];
    wrappers_label(prefix, label, sizeof label);
    size_t index = 0;
    while (index < mixing->label_count && !are_alike(mixing->labels[index].text, label)) {
        index++;
    }
    mixing->has_bare_line |= label[0] == '\0';
    if (index < MIXING_LABELS) {
        mixing->returns += index < mixing->label_count && index != mixing->latest_label;
        if (index == mixing->label_count || strlen(label) < strlen(mixing->labels[index].text)) {
            text_copy(mixing->labels[index].text, MIXING_LABEL_SIZE, label);
        }
        mixing->label_count += index == mixing->label_count;
        mixing->labels[index].lines++;
        mixing->latest_label = index;
    }
}

static void add_fall(struct mixing *mixing, const struct log_sign *sign,
                     const struct log_piece *broken)
{
    const double time = log_piece_time_of(broken, sign);
    const bool both_go_on =
        sign->kind != SIGN_BANNER && !broken->has_banner && time >= mixing->fell_to &&
        broken->end >= mixing->fell_from &&
        broken->gaps[0].after - broken->gaps[0].before > (broken->end - time) / 2;
    mixing->zigzags =
        both_go_on || mixing->zigzags >= LEAST_ZIGZAGS
            ? mixing->zigzags +
                  (broken->lines < SHORT_PIECE_LINES ? LEAST_ZIGZAGS / LEAST_SIGNS : 1)
            : 0;
    mixing->fell_from = broken->end;
    mixing->fell_to = time;
    mixing->next_id = 0;
}

void mixing_add(struct mixing *mixing, const struct log_sign *sign, const struct log_piece *broken)
{
    if (sign->prefix.length == 0) {
        mixing->has_bare_line = true;
    } else if (!mixing->has_bare_line) {
        add_label(mixing, sign->prefix);
    }
    if (broken != NULL) {
        add_fall(mixing, sign, broken);
    }
    /* JVMs that started together have one clock, but each counts its own collections. */
    if (!isnan(sign->young_id)) {
        mixing->repeated_ids += sign->young_id < mixing->next_id;
        mixing->next_id = sign->young_id + 1;
    }
}

/* A journal's "java[123]:" changes when its service is restarted. */
static bool differ_beyond_pid(const char *a, const char *b)
{
    const char *bracket = strrchr(a, '[');
    return bracket == NULL || !ascii_is_digit(bracket[1]) ||
           strncmp(a, b, (size_t)(bracket - a) + 1) != 0;
}

bool mixing_is_found(const struct mixing *mixing, bool at_end, const char *file, struct error *err)
{
    const bool by_clocks =
        mixing->zigzags >= LEAST_ZIGZAGS || mixing->repeated_ids >= LEAST_REPEATED_IDS;
    const char *first = mixing->labels[0].text;
    for (size_t i = 1; i < mixing->label_count && !mixing->has_bare_line && (at_end || by_clocks);
         i++) {
        const char *other = mixing->labels[i].text;
        if (by_clocks || (!are_alike(first, other) && mixing->labels[0].lines >= LEAST_SIGNS &&
                          mixing->labels[i].lines >= LEAST_SIGNS &&
                          (mixing->returns >= LEAST_SIGNS || differ_beyond_pid(first, other)))) {
            error_set(err, "the lines of several JVMs are mixed in %s, such as '%s' and '%s'", file,
                      first, other);
            error_advise(err, "pick one: grep -F PREFIX FILE | heaptop -");
            return true;
        }
    }
    if (by_clocks) {
        error_set(err, "the lines of several JVMs are mixed in %s", file);
        error_advise(err, "pick one with grep, or give each JVM a log of its own");
    }
    return by_clocks;
}
