/* Where a thread was seen at one instant. The timeline gives that place to the event of the time.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum sighting_kind {
    SIGHTING_PACED,
    SIGHTING_STALLED,
    SIGHTING_ASKS,     /* all threads are being stopped at its request */
    SIGHTING_CALLS_GC, /* it is inside System.gc() */
    SIGHTING_LAGS,     /* all others have stopped, and wait for it */
    SIGHTING_KIND_LIMIT,
};

#define SIGHTING_BIT(kind) (UINT32_C(1) << (kind))

struct sighting {
    enum sighting_kind kind;
    uint32_t stack; /* of frame/stack.h */
    double at;      /* an uptime */
    char thread[96];
};

/* In order of time. Zero-initialised, it is empty. */
struct sightings {
    struct sighting *items;
    size_t count;
    size_t capacity;
};
