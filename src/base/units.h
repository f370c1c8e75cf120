/* Units, and numbers as people read and write them. */
#pragma once

#include "base/error.h"

#include <stdbool.h>

#define KIB 1024.0
#define MIB (1024.0 * KIB)
#define GIB (1024.0 * MIB)

/* Recordings store these numbers: add at the end. */
enum unit {
    UNIT_NONE, /* an id or a raw word, shown in full */
    UNIT_COUNT,
    UNIT_BYTES,
    UNIT_SECONDS,
    UNIT_RATIO, /* 0 to 1; also seconds per second */
    UNIT_PER_SECOND,
    UNIT_BYTES_PER_SECOND,
    UNIT_ADDRESS,
    UNIT_TICKS, /* a raw counter's own clock */
    UNIT_NANOSECONDS,
    UNIT_LIMIT,
};

struct formatted {
    char text[32];
};

/* ASCII, about three significant digits: "162 MiB", "0.42 ms", "3h12m", "38%". NaN is "n/a". */
struct formatted unit_format(double number, enum unit unit);

const char *unit_name(enum unit unit);
/* The unit of this one's change per second. */
enum unit unit_per_second(enum unit unit);

/*
 * Reads a number and its suffix from the start of `text`: 250ms, 1.5h, 200MiB, 80%, 10MB/s. A bare
 * number has UNIT_NONE. Returns where it stopped, or NULL when the suffix or number is not one.
 */
const char *unit_scan(const char *text, double *number, enum unit *unit);

/* All of `text`: "10s", or several parts, as in "1m30s". Only 0 may lack a unit. */
bool unit_parse_duration(const char *text, double *seconds, struct error *err);
/* All of `text`: "64MiB", or a bare number of bytes. */
bool unit_parse_size(const char *text, double *bytes, struct error *err);

/* Recordings store short decimals in a byte or two: round away digits that are only noise. */
double round_to_microseconds(double seconds);
double round_to_milliseconds(double seconds);
/* Three significant digits, and at most six decimals. */
double round_rate(double rate);
