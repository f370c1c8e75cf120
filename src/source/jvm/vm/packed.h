/* HotSpot's variable-length integers, as in its streams of fields, scopes and lines. */
#pragma once

#include "base/cursor.h"

enum { PACKED_LAST_BELOW = 192, PACKED_MAX_BYTES = 5, PACKED_BITS = 6 };

/* Newer JVMs add 1 to each byte, so that none is 0. */
static inline uint32_t packed_take(struct cursor *stream, bool avoids_zero)
{
    uint32_t value = 0;
    for (unsigned i = 0; i < PACKED_MAX_BYTES; i++) {
        const uint8_t byte = cursor_u8(stream);
        value += (uint32_t)(uint8_t)(byte - avoids_zero) << (PACKED_BITS * i);
        if (byte < PACKED_LAST_BELOW) {
            break;
        }
    }
    return value;
}
