#include "source/jvm/gclog/log_sign.h"

#include <math.h>

static enum sign_kind kind_of_unified(const struct log_line *line, struct log_sign *sign)
{
    struct string_view message = line->message;
    if (string_view_take(&message, "GC(")) {
        const double id = string_view_take_number(&message);
        const bool is_young = string_view_starts_with(message, ") Pause Young") &&
                              string_view_ends_with(message, "ms");
        sign->id = id;
        sign->young_id = is_young ? id : (double)NAN;
        return isnan(id) ? SIGN_NONE : SIGN_COLLECTION;
    }
    if (log_line_banner(message) != NULL) {
        return SIGN_BANNER;
    }
    if (string_view_starts_with(message, "Allocation Stall (") ||
        string_view_starts_with(message, "Relocation Stall (") ||
        string_view_starts_with(message, "Out Of Memory (")) {
        return SIGN_COLLECTION;
    }
    return log_line_tags(line).length > 0 || string_view_starts_with(message, "Safepoint \"") ||
                   string_view_starts_with(message, JDK8_STOPPED_LINE)
               ? SIGN_OTHER
               : SIGN_NONE;
}

static void read_jdk8(struct string_view line, struct log_sign *sign)
{
    struct string_view rest = line;
    for (const char *open; rest.length > 0 && (open = memchr(rest.at, '[', rest.length)) != NULL;) {
        string_view_skip(&rest, (size_t)(open - rest.at) + 1);
        struct string_view text = rest;
        const enum jdk8_opening opening = log_line_jdk8_opening(&text, false);
        if (opening == OPENING_NONE ||
            (opening == OPENING_SHENANDOAH && !string_view_ends_with(text, " ms]"))) {
            continue;
        }
        sign->kind = SIGN_COLLECTION;
        sign->prefix = (struct string_view){line.at, (size_t)(open - line.at)};
        sign->stamp = log_line_jdk8_stamp(&sign->prefix, &(double){0});
        return;
    }
    if (line.length > 0 && line.at[line.length - 1] != ']' &&
        (string_view_contains(line, JDK8_FLAGS_LINE) || string_view_contains(line, " JRE (1."))) {
        sign->kind = SIGN_HEADING;
    }
}

struct log_sign log_line_sign(struct string_view text)
{
    struct log_sign sign = {.id = NAN, .young_id = NAN};
    struct log_line line = log_line_split(text);
    while (log_line_skip_cut(&line)) {
    }
    sign.kind = kind_of_unified(&line, &sign);
    if (sign.kind == SIGN_NONE) {
        read_jdk8(text, &sign);
    } else {
        sign.stamp = log_line_stamp(&line);
        sign.prefix = (struct string_view){text.at, (size_t)(line.decorators.at - text.at)};
    }
    return sign;
}
