#include "source/jvm/gclog/log_line.h"

#include <math.h>

/* In milliseconds, the year 2001: no JVM has been up that long. */
#define LEAST_WALL_MILLISECONDS 1e12

enum { ISO_TIME_LENGTH = sizeof "2022-08-03T06:58:41" - 1 };

struct log_line log_line_split(struct piece line)
{
    struct piece rest = line;
    while (rest.length > 0 && rest.at[0] == '[') {
        /* Only the last decorator is followed by a blank. */
        const char *close = memchr(rest.at, ']', rest.length);
        if (close == NULL) {
            break;
        }
        piece_skip(&rest, (size_t)(close - rest.at) + 1);
    }
    const struct piece decorators = {line.at, (size_t)(rest.at - line.at)};
    if (decorators.length > 0) {
        piece_take(&rest, " ");
    }
    return (struct log_line){.decorators = decorators, .message = rest};
}

bool log_line_skip_cut(struct log_line *line)
{
    struct piece rest = line->message;
    for (const char *open; (open = memchr(rest.at, '[', rest.length)) != NULL;) {
        piece_skip(&rest, (size_t)(open - rest.at));
        const struct log_line next = log_line_split(rest);
        const struct stamp stamp = log_line_stamp(&next);
        if (!isnan(stamp.uptime) || !isnan(stamp.wall) || !isnan(stamp.nanos) ||
            log_line_tags(&next).length > 0) {
            *line = next;
            return true;
        }
        piece_skip(&rest, next.decorators.length > 0 ? next.decorators.length : rest.length);
    }
    return false;
}

static int two_digits(const char *at)
{
    return is_digit(at[0]) && is_digit(at[1]) ? (at[0] - '0') * 10 + (at[1] - '0') : -10000;
}

/* Counts years from March, so that the leap day comes last. */
static int days_since_1970(int year, int month, int day)
{
    const int years = month > 2 ? year : year - 1;
    const int months = month > 2 ? month - 3 : month + 9;
    return years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day -
           719469;
}

/* As in 2022-08-03T06:58:41.313+0200. */
static double parse_iso_time(struct piece field)
{
    const char *at = field.at;
    const int year = two_digits(at) * 100 + two_digits(at + 2);
    const int month = two_digits(at + 5);
    const int day = two_digits(at + 8);
    int minutes = two_digits(at + 11) * 60 + two_digits(at + 14);
    if (year < 1970 || month < 1 || month > 12 || day < 1 || minutes < 0) {
        return NAN;
    }
    piece_skip(&field, ISO_TIME_LENGTH - 2);
    const double seconds = piece_take_number(&field);
    if (field.length >= 5 && two_digits(field.at + 1) >= 0 &&
        two_digits(field.at + field.length - 2) >= 0) {
        const int zone = two_digits(field.at + 1) * 60 + two_digits(field.at + field.length - 2);
        minutes += field.at[0] == '-' ? zone : -zone;
    }
    return days_since_1970(year, month, day) * 86400.0 + minutes * 60.0 + seconds;
}

/* The JVM prints clocks from coarse to fine, so a later one replaces an earlier. */
static void read_clock(struct piece field, struct stamp *stamp)
{
    if (field.length >= ISO_TIME_LENGTH && field.at[4] == '-' && field.at[10] == 'T') {
        stamp->wall = parse_iso_time(field);
        return;
    }
    const double number = piece_take_number(&field);
    if (piece_equals(field, "s")) {
        stamp->uptime = number;
    } else if (piece_equals(field, "ms")) {
        *(number >= LEAST_WALL_MILLISECONDS ? &stamp->wall : &stamp->uptime) = number / 1e3;
    } else if (piece_equals(field, "ns")) {
        const bool is_uptime = !isnan(stamp->nanos) || fabs(number / 1e9 - stamp->uptime) < 0.002;
        *(is_uptime ? &stamp->uptime : &stamp->nanos) = number / 1e9;
    }
}

struct stamp log_line_stamp(const struct log_line *line)
{
    struct stamp stamp = {.uptime = NAN, .wall = NAN, .nanos = NAN};
    for (struct piece rest = line->decorators; rest.length > 0;) {
        const char *close = memchr(rest.at, ']', rest.length);
        struct piece field = {rest.at + 1, (size_t)(close - rest.at) - 1};
        piece_skip(&rest, field.length + 2);
        piece_trim_end(&field);
        if (is_digit(field.at[0])) {
            read_clock(field, &stamp);
        } else if (piece_equals(field, "debug") || piece_equals(field, "trace")) {
            stamp.verbose = true;
        }
    }
    return stamp;
}

struct piece log_line_tags(const struct log_line *line)
{
    const struct piece all = line->decorators;
    const char *open = all.length > 0 ? memrchr(all.at, '[', all.length) : NULL;
    if (open == NULL) {
        return (struct piece){"", 0};
    }
    struct piece tags = {open + 1, (size_t)(all.at + all.length - open) - 2};
    piece_trim_end(&tags);
    const bool are_gc_tags = piece_equals(tags, "gc") || piece_starts_with(tags, "gc,");
    return are_gc_tags ? tags : (struct piece){"", 0};
}
