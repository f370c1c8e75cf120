#include "base/units.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MINUTE 60.0
#define HOUR 3600.0
#define DAY 86400.0
#define LARGEST_EXACT 9e15

struct suffix {
    const char *text;
    double factor;
    enum unit unit;
};

/* A lone K, M or G is binary, as in -Xmx; kB, MB and GB are decimal. */
static const struct suffix suffixes[] = {
    {"ns", 1e-9, UNIT_SECONDS},    {"us", 1e-6, UNIT_SECONDS},  {"ms", 1e-3, UNIT_SECONDS},
    {"s", 1, UNIT_SECONDS},        {"m", MINUTE, UNIT_SECONDS}, {"min", MINUTE, UNIT_SECONDS},
    {"h", HOUR, UNIT_SECONDS},     {"d", DAY, UNIT_SECONDS},    {"B", 1, UNIT_BYTES},
    {"KiB", KIB, UNIT_BYTES},      {"MiB", MIB, UNIT_BYTES},    {"GiB", GIB, UNIT_BYTES},
    {"TiB", GIB *KIB, UNIT_BYTES}, {"K", KIB, UNIT_BYTES},      {"M", MIB, UNIT_BYTES},
    {"G", GIB, UNIT_BYTES},        {"T", GIB *KIB, UNIT_BYTES}, {"kB", 1e3, UNIT_BYTES},
    {"KB", 1e3, UNIT_BYTES},       {"MB", 1e6, UNIT_BYTES},     {"GB", 1e9, UNIT_BYTES},
    {"TB", 1e12, UNIT_BYTES},      {"%", 0.01, UNIT_RATIO},     {"", 1, UNIT_NONE},
};

/* For sizes under a million. A screen shows hundreds of numbers, and printf's %f is slow. */
static struct formatted fixed(double number, int decimals, const char *suffix, const char *tail)
{
    char digits[16];
    char *first = digits + sizeof digits;
    long scaled = lrint(fabs(number) * (decimals == 0 ? 1 : decimals == 1 ? 10 : 100));
    const bool negative = number < 0 && scaled > 0;
    for (int place = 0; place <= decimals || scaled > 0; place++, scaled /= 10) {
        if (place == decimals && place > 0) {
            *--first = '.';
        }
        *--first = (char)('0' + scaled % 10);
    }
    struct formatted out = {"-"};
    char *end = mempcpy(out.text + negative, first, (size_t)(digits + sizeof digits - first));
    stpcpy(stpcpy(end, suffix), tail);
    return out;
}

static struct formatted three_digits(double number, const char *suffix, const char *tail)
{
    struct formatted out;
    const double size = fabs(number);
    const int decimals = size == 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
    if (size < 1e6) {
        return fixed(number, decimals, suffix, tail);
    }
    snprintf(out.text, sizeof out.text, "%.1e%s%s", number, suffix, tail);
    return out;
}

static struct formatted whole(double number, const char *suffix, const char *tail)
{
    return fixed(number, 0, suffix, tail);
}

static struct formatted format_bytes(double bytes, const char *tail)
{
    static const char *const names[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
    size_t step = 0;
    for (; fabs(bytes) >= 999.5 && step + 1 < COUNT_OF(names); step++) {
        bytes /= KIB;
    }
    return step == 0 ? whole(round(bytes), names[0], tail) : three_digits(bytes, names[step], tail);
}

static struct formatted format_count(double count, const char *tail)
{
    static const char *const names[] = {"", "k", "M", "G", "T"};
    if (fabs(count) < 1e5) {
        return count == floor(count) ? whole(count, "", tail) : three_digits(count, "", tail);
    }
    size_t step = 0;
    for (; fabs(count) >= 999.5 && step + 1 < COUNT_OF(names); step++) {
        count /= 1000;
    }
    return three_digits(count, names[step], tail);
}

static struct formatted format_two_parts(double seconds, double large, double small,
                                         const char *letters)
{
    struct formatted out;
    const double size = floor(fabs(seconds));
    snprintf(out.text, sizeof out.text, "%s%.0f%c%02.0f%c", seconds < 0 ? "-" : "",
             floor(size / large), letters[0], floor(fmod(size, large) / small), letters[1]);
    return out;
}

static struct formatted format_seconds(double seconds)
{
    const double size = fabs(seconds);
    if (size >= LARGEST_EXACT || size == 0) {
        return three_digits(seconds, " s", "");
    }
    if (size >= DAY) {
        return format_two_parts(seconds, DAY, HOUR, "dh");
    }
    if (size >= HOUR) {
        return format_two_parts(seconds, HOUR, MINUTE, "hm");
    }
    if (size >= 100) {
        return format_two_parts(seconds, MINUTE, 1, "ms");
    }
    if (size >= 0.9995) {
        return three_digits(seconds, " s", "");
    }
    return size >= 0.0000995 ? three_digits(seconds * 1e3, " ms", "")
                             : three_digits(seconds * 1e6, " us", "");
}

static struct formatted format_ratio(double ratio)
{
    const double percent = ratio * 100;
    if (percent > 0 && percent < 0.005) {
        return (struct formatted){"<0.01%"};
    }
    const bool coarse = fabs(percent) >= 9.995 && (percent < 99 || percent >= 100);
    /* The kernel's CPU shares come in whole percent, and "4.00%" would claim more. */
    const bool is_whole = fabs(percent - rint(percent)) < 1e-9;
    return (coarse || is_whole) && fabs(percent) < 1e6 ? whole(percent, "%", "")
                                                       : three_digits(percent, "%", "");
}

static struct formatted format_plain(double number)
{
    struct formatted out;
    const bool integer = number == floor(number) && fabs(number) < 1e19;
    snprintf(out.text, sizeof out.text, integer ? "%.0f" : "%.4g", number);
    return out;
}

static struct formatted format_address(double address)
{
    struct formatted out = {"n/a"};
    if (address >= 0 && address < 0x1p64) {
        snprintf(out.text, sizeof out.text, "0x%" PRIx64, (uint64_t)address);
    }
    return out;
}

struct formatted unit_format(double number, enum unit unit)
{
    if (!isfinite(number)) {
        return (struct formatted){"n/a"};
    }
    switch (unit) {
    case UNIT_COUNT:
        return format_count(number, "");
    case UNIT_BYTES:
        return format_bytes(number, "");
    case UNIT_SECONDS:
        return format_seconds(number);
    case UNIT_NANOSECONDS:
        return format_seconds(number / 1e9);
    case UNIT_RATIO:
        return format_ratio(number);
    case UNIT_PER_SECOND:
        return format_count(number, "/s");
    case UNIT_BYTES_PER_SECOND:
        return format_bytes(number, "/s");
    case UNIT_ADDRESS:
        return format_address(number);
    default:
        return format_plain(number);
    }
}

const char *unit_name(enum unit unit)
{
    static const char *const names[UNIT_LIMIT] = {
        [UNIT_NONE] = "none",
        [UNIT_COUNT] = "count",
        [UNIT_BYTES] = "bytes",
        [UNIT_SECONDS] = "seconds",
        [UNIT_RATIO] = "ratio",
        [UNIT_PER_SECOND] = "per_second",
        [UNIT_BYTES_PER_SECOND] = "bytes_per_second",
        [UNIT_ADDRESS] = "address",
        [UNIT_TICKS] = "ticks",
        [UNIT_NANOSECONDS] = "nanoseconds",
    };
    return names[unit];
}

enum unit unit_per_second(enum unit unit)
{
    return unit == UNIT_BYTES     ? UNIT_BYTES_PER_SECOND
           : unit == UNIT_SECONDS ? UNIT_RATIO
                                  : UNIT_PER_SECOND;
}

/* strtod alone would also take "nan", "0x10" and leading blanks. */
static const char *scan_decimal(const char *text, double *number)
{
    const bool starts_well =
        isdigit((unsigned char)text[0]) || (text[0] == '.' && isdigit((unsigned char)text[1]));
    if (!starts_well || (text[0] == '0' && tolower((unsigned char)text[1]) == 'x')) {
        return NULL;
    }
    char *end = NULL;
    *number = strtod(text, &end);
    return isfinite(*number) ? end : NULL;
}

static const struct suffix *find_suffix(const char *text, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (strlen(suffixes[i].text) == length && strncmp(suffixes[i].text, text, length) == 0) {
            return &suffixes[i];
        }
    }
    return NULL;
}

const char *unit_scan(const char *text, double *number, enum unit *unit)
{
    const char *start = scan_decimal(text, number);
    if (start == NULL) {
        return NULL;
    }
    const char *end = start + (*start == '%');
    while (*start != '%' && isalpha((unsigned char)*end)) {
        end++;
    }
    const struct suffix *suffix = find_suffix(start, (size_t)(end - start));
    if (suffix == NULL) {
        return NULL;
    }
    /* Dividing keeps 10ms equal to the literal 0.01. */
    *number = suffix->factor < 1 ? *number / round(1 / suffix->factor) : *number * suffix->factor;
    *unit = suffix->unit;
    const char *rest = text_after(end, "/s");
    if (rest != NULL && !isalnum((unsigned char)*rest) && *rest != '.' && *rest != '_') {
        *unit = unit_per_second(*unit);
        return rest;
    }
    return end;
}

bool unit_parse_duration(const char *text, double *seconds, struct error *err)
{
    *seconds = 0;
    const char *rest = text;
    do {
        double part = 0;
        enum unit unit = UNIT_NONE;
        rest = unit_scan(rest, &part, &unit);
        if (rest == NULL || (unit != UNIT_SECONDS && !text_equals(text, "0")) ||
            *seconds + part > 100 * 365 * DAY) {
            error_set(err, "'%s' is not a duration", text);
            return error_advise(err, "write a number and a unit, such as 250ms, 10s, 5m or 1h");
        }
        *seconds += part;
    } while (*rest != '\0');
    return true;
}

bool unit_parse_size(const char *text, double *bytes, struct error *err)
{
    enum unit unit = UNIT_NONE;
    const char *rest = unit_scan(text, bytes, &unit);
    if (rest == NULL || *rest != '\0' || (unit != UNIT_BYTES && unit != UNIT_NONE) ||
        *bytes > LARGEST_EXACT) {
        error_set(err, "'%s' is not a size", text);
        return error_advise(err, "write a number and a unit, such as 512KiB, 64MiB or 1GiB");
    }
    return true;
}

double round_to_microseconds(double seconds)
{
    return round(seconds * 1e6) / 1e6;
}

double round_to_milliseconds(double seconds)
{
    return round(seconds * 1e3) / 1e3;
}

double round_rate(double rate)
{
    if (rate == 0 || !isfinite(rate)) {
        return rate;
    }
    const double size = fabs(rate);
    double scale = 1;
    if (size < 100) {
        while (size * scale < 100 && scale < 1e6) {
            scale *= 10;
        }
        return round(rate * scale) / scale;
    }
    while (size / scale >= 1000) {
        scale *= 10;
    }
    return round(rate / scale) * scale;
}
