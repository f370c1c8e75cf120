#include "source/jvm/gclog/log_line.h"

#include <math.h>

/* In milliseconds, the year 2001: no JVM has been up that long. */
#define LEAST_WALL_MILLISECONDS 1e12

enum { ISO_TIME_LENGTH = sizeof "2022-08-03T06:58:41" - 1 };

struct log_line log_line_split(struct string_view line)
{
    struct string_view rest = line;
    while (rest.length > 0 && rest.at[0] == '[') {
        /* Only the last decorator is followed by a blank. */
        const char *close = memchr(rest.at, ']', rest.length);
        if (close == NULL) {
            break;
        }
        string_view_skip(&rest, (size_t)(close - rest.at) + 1);
    }
    const struct string_view decorators = {line.at, (size_t)(rest.at - line.at)};
    if (decorators.length > 0) {
        string_view_take(&rest, " ");
    }
    return (struct log_line){.decorators = decorators, .message = rest};
}

bool log_line_skip_cut(struct log_line *line)
{
    struct string_view rest = line->message;
    for (const char *open; (open = memchr(rest.at, '[', rest.length)) != NULL;) {
        string_view_skip(&rest, (size_t)(open - rest.at));
        const struct log_line next = log_line_split(rest);
        const struct stamp stamp = log_line_stamp(&next);
        if (!isnan(stamp.uptime) || !isnan(stamp.wall) || !isnan(stamp.nanos) ||
            log_line_tags(&next).length > 0) {
            *line = next;
            return true;
        }
        string_view_skip(&rest, next.decorators.length > 0 ? next.decorators.length : rest.length);
    }
    return false;
}

static int two_digits(const char *at)
{
    return ascii_is_digit(at[0]) && ascii_is_digit(at[1]) ? (at[0] - '0') * 10 + (at[1] - '0')
                                                          : -10000;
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
static double parse_iso_time(struct string_view field)
{
    const char *at = field.at;
    const int year = two_digits(at) * 100 + two_digits(at + 2);
    const int month = two_digits(at + 5);
    const int day = two_digits(at + 8);
    int minutes = two_digits(at + 11) * 60 + two_digits(at + 14);
    if (year < 1970 || month < 1 || month > 12 || day < 1 || minutes < 0) {
        return NAN;
    }
    string_view_skip(&field, ISO_TIME_LENGTH - 2);
    const double seconds = string_view_take_number(&field);
    if (field.length >= 5 && two_digits(field.at + 1) >= 0 &&
        two_digits(field.at + field.length - 2) >= 0) {
        const int zone = two_digits(field.at + 1) * 60 + two_digits(field.at + field.length - 2);
        minutes += field.at[0] == '-' ? zone : -zone;
    }
    return days_since_1970(year, month, day) * 86400.0 + minutes * 60.0 + seconds;
}

/* The JVM prints clocks from coarse to fine, so a later one replaces an earlier. */
static void read_clock(struct string_view field, struct stamp *stamp)
{
    if (field.length >= ISO_TIME_LENGTH && field.at[4] == '-' && field.at[10] == 'T') {
        stamp->wall = parse_iso_time(field);
        return;
    }
    const double number = string_view_take_number(&field);
    if (string_view_equals(field, "s")) {
        stamp->uptime = number;
    } else if (string_view_equals(field, "ms")) {
        *(number >= LEAST_WALL_MILLISECONDS ? &stamp->wall : &stamp->uptime) = number / 1e3;
    } else if (string_view_equals(field, "ns")) {
        const bool is_uptime = !isnan(stamp->nanos) || fabs(number / 1e9 - stamp->uptime) < 0.002;
        *(is_uptime ? &stamp->uptime : &stamp->nanos) = number / 1e9;
    }
}

struct stamp log_line_stamp(const struct log_line *line)
{
    struct stamp stamp = {.uptime = NAN, .wall = NAN, .nanos = NAN};
    for (struct string_view rest = line->decorators; rest.length > 0;) {
        const char *close = memchr(rest.at, ']', rest.length);
        struct string_view field = {rest.at + 1, (size_t)(close - rest.at) - 1};
        string_view_skip(&rest, field.length + 2);
        string_view_trim_end(&field);
        if (ascii_is_digit(field.at[0])) {
            read_clock(field, &stamp);
        } else if (string_view_equals(field, "debug") || string_view_equals(field, "trace")) {
            stamp.verbose = true;
        }
    }
    return stamp;
}

struct string_view log_line_tags(const struct log_line *line)
{
    const struct string_view all = line->decorators;
    const char *open = all.length > 0 ? memrchr(all.at, '[', all.length) : NULL;
    if (open == NULL) {
        return (struct string_view){"", 0};
    }
    struct string_view tags = {open + 1, (size_t)(all.at + all.length - open) - 2};
    string_view_trim_end(&tags);
    const bool are_gc_tags = string_view_equals(tags, "gc") || string_view_starts_with(tags, "gc,");
    return are_gc_tags ? tags : (struct string_view){"", 0};
}

const char *log_line_banner(struct string_view message)
{
    static const char *const banners[][2] = {
        {"G1", "G1"},
        {"Serial", "Serial"},
        {"Parallel", "Parallel"},
        {"Concurrent Mark Sweep", "CMS"},
        {"Shenandoah", "Shenandoah"},
        {"The Z Garbage Collector", "ZGC"},
        {"Epsilon", "Epsilon"},
    };
    const bool may_be = string_view_take(&message, "Using ");
    for (size_t i = 0; may_be && i < sizeof banners / sizeof *banners; i++) {
        if (string_view_equals(message, banners[i][0])) {
            return banners[i][1];
        }
    }
    return NULL;
}

enum jdk8_opening log_line_jdk8_opening(struct string_view *text, bool is_in_pause)
{
    struct string_view rest = *text;
    if (string_view_take(text, "GC concurrent-")) {
        return OPENING_G1_PHASE;
    }
    if (string_view_take(text, "CMS-concurrent-") || string_view_take(text, "ASCMS-concurrent-")) {
        return OPENING_CMS_PHASE;
    }
    if (string_view_take(&rest, "GC") || string_view_take(&rest, "Full GC")) {
        string_view_skip_blanks(&rest);
        return rest.length == 0 || strchr("([-{", rest.at[0]) != NULL ||
                       ascii_is_digit(rest.at[0]) || string_view_starts_with(rest, "pause") ||
                       string_view_starts_with(rest, "remark") ||
                       string_view_starts_with(rest, "cleanup") ||
                       string_view_starts_with(rest, "Before GC") ||
                       string_view_starts_with(rest, "AdaptiveSize") ||
                       string_view_starts_with(rest, "TLAB")
                   ? OPENING_PAUSE
                   : OPENING_NONE;
    }
    /* Without details, that is what the first releases of ParNew called a pause. */
    if (!is_in_pause && string_view_take(&rest, "ParNew ") && rest.length > 0 &&
        ascii_is_digit(rest.at[0])) {
        return OPENING_PAUSE;
    }
    return string_view_starts_with(*text, "Pause ") || string_view_starts_with(*text, "Concurrent ")
               ? OPENING_SHENANDOAH
               : OPENING_NONE;
}

/* Of the `end` first bytes. */
static size_t digits_before(const char *at, size_t end)
{
    size_t count = 0;
    while (count < end && ascii_is_digit(at[end - count - 1])) {
        count++;
    }
    return count;
}

/* Threads write their stamps into each other's, and such a one is no time. */
static double take_uptime_off(struct string_view *text)
{
    enum { DECIMALS = 3, ENDING = DECIMALS + 3 };
    if (text->length <= ENDING || !string_view_ends_with(*text, ": ") ||
        digits_before(text->at, text->length - 2) != DECIMALS) {
        return NAN;
    }
    const size_t point = text->length - ENDING;
    const size_t start = point - digits_before(text->at, point);
    if (start == point || strchr(".,", text->at[point]) == NULL ||
        (start > 1 && strchr(".,+-:", text->at[start - 1]) != NULL &&
         ascii_is_digit(text->at[start - 2]))) {
        return NAN;
    }
    struct string_view number = {text->at + start, text->length - start};
    text->length = start;
    return string_view_take_number(&number);
}

struct stamp log_line_jdk8_stamp(struct string_view *text, double *id)
{
    enum { DATE_LENGTH = sizeof "2022-08-03T06:58:41.313+0200: " - 1 };
    struct stamp stamp = {.wall = NAN, .nanos = NAN};
    const size_t digits =
        string_view_ends_with(*text, ": ") ? digits_before(text->at, text->length - 2) : 0;
    if (digits > 0 && text->length > digits + 2 && text->at[text->length - digits - 3] == '#') {
        text->length -= digits + 3;
        *id = string_view_take_number(&(struct string_view){text->at + text->length + 1, digits});
    }
    stamp.uptime = take_uptime_off(text);
    const char *date = text->at + text->length - (text->length >= DATE_LENGTH ? DATE_LENGTH : 0);
    if (text->length >= DATE_LENGTH && string_view_ends_with(*text, ": ") && date[4] == '-' &&
        date[10] == 'T') {
        stamp.wall = parse_iso_time((struct string_view){date, DATE_LENGTH - 2});
        text->length -= DATE_LENGTH;
    }
    return stamp;
}
