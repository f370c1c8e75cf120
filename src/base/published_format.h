/* What libheaptop and its reader agree on, inside the JVM's counter format. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    PUBLISHED_VERSION = 1,
    PUBLISHED_EVENTS = 64,
    PUBLISHED_COUNTERS = 32,
    PUBLISHED_THREADS = 1024,
    PUBLISHED_REGIONS = 32768,
};

/* The file is /tmp/heaptop_UID/PID. */
#define PUBLISHED_FOLDER "/heaptop_"

#define PUBLISHED_PREFIX "heaptop."
#define PUBLISHED_VERSION_NAME PUBLISHED_PREFIX "version"
#define PUBLISHED_NAME PUBLISHED_PREFIX "name"
#define PUBLISHED_ENABLED PUBLISHED_PREFIX "enabled"
/* Values, cells and threads that found no room. */
#define PUBLISHED_DROPPED PUBLISHED_PREFIX "dropped"
/* Then a counter's name. It declares the counter, and holds nothing. */
#define PUBLISHED_COUNTER PUBLISHED_PREFIX "counter."

/*
 * Then a slot's number and ".tid", ".name", ".total.COUNTER" or ".base.COUNTER". A slot outlives
 * its thread and is never reset, so a counter is the sum of its totals. The next thread in the slot
 * has added total - base. The tid is 0 while the slot is free.
 */
#define PUBLISHED_THREAD PUBLISHED_PREFIX "thread."

#define PUBLISHED_REGION_COUNT PUBLISHED_PREFIX "regions.count"
#define PUBLISHED_REGION_SIZE PUBLISHED_PREFIX "regions.size"
/* Then its index. From the top: 4 bits of state, and 30 each of used and live granules. */
#define PUBLISHED_REGION PUBLISHED_PREFIX "region."
enum { PUBLISHED_REGION_BITS = 30 };

static inline uint64_t published_format_granule(uint64_t region_size)
{
    return (region_size >> PUBLISHED_REGION_BITS) + 1;
}

/*
 * Then a place in a ring. The text is "CHECKSUM NUMBER KIND CYCLE START DURATION NAME", with times
 * in nanoseconds of the monotonic clock. The checksum, of all that follows its blank, shows a text
 * that is half written.
 */
#define PUBLISHED_EVENT PUBLISHED_PREFIX "event."
enum published_kind { PUBLISHED_PHASE, PUBLISHED_PAUSE, PUBLISHED_CYCLE };

static inline uint32_t published_format_checksum(const char *text)
{
    uint32_t hash = 0x811C9DC5; /* FNV-1a */
    for (; *text != '\0'; text++) {
        hash = (hash ^ (uint8_t)*text) * 0x01000193;
    }
    return hash;
}
