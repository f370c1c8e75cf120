/* One of the rings of timed text that HotSpot keeps for its crash reports. */
#pragma once

#include "base/string_view.h"
#include "process/memory_reader.h"

enum { RING_MOST_AT_ONCE = 1024 };

/* Zero-initialised, it is no ring, and reading it gives nothing. */
struct log_ring {
    uint64_t header;
    uint64_t records;
    uint32_t length;
    uint32_t stride;
    bool withholds; /* the latest read left a record for the next */
    bool failed;    /* or could not be made */
    bool has_taken;
    uint32_t taken_slot; /* of the last record that was given */
    double taken_time;
    struct buffer bytes;
};

/* No table describes a ring, so it is known by its shape. `length` is NaN when unknown. */
bool log_ring_open(struct log_ring *ring, const struct reader *reader, uint64_t object,
                   double length);
void log_ring_close(struct log_ring *ring);

struct ring_visitor {
    void (*record)(void *context, double time, struct string_view text);
    /* The ring wrapped: records between these times may be gone. `from` is NaN on a first read. */
    void (*lost)(void *context, double from, double to);
    void *context;
};

/*
 * Gives the records that are new, oldest first, and returns how many. The newest waits until it is
 * older than `settled`, as the JVM may still be writing it.
 */
size_t log_ring_read(struct log_ring *ring, const struct reader *reader, double settled,
                     const struct ring_visitor *visitor);
