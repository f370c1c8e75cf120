/* The JVM's counter format, wherever the bytes come from: its file, or its memory. */
#pragma once

#include "base/error.h"
#include "frame/patch.h"

#include <stddef.h>
#include <stdint.h>

enum { PERFDATA_HEADER_SIZE = 32, PERFDATA_MAX_SIZE = 64 << 20 };

/* Bytes of counters that did not fit, under the name that jstat gives it. Only set when some. */
#define PERFDATA_OVERFLOW "sun.perfdata.overflow"

enum perfdata_state { PERFDATA_READY, PERFDATA_STARTING, PERFDATA_DAMAGED };

struct perfdata_entry;

/* Remembers where each counter lies. Zero-initialised, it knows none. */
struct perfdata_index {
    struct perfdata_entry *entries;
    size_t count;
    size_t capacity;
    size_t walked;      /* entries in the image, with those of types that are skipped */
    size_t next_offset; /* where the next one will be */
};

bool perfdata_has_magic(const void *bytes, size_t length);
/* Empty, all zeros, or marked as not yet accessible. */
bool perfdata_is_starting(const void *bytes, size_t length);
/* How many bytes the header says are in use; 0 when it is no header. */
size_t perfdata_used(const void *bytes, size_t length);

/*
 * Sets every counter of the image in `counters`, and picks up those that are new. One index
 * serves one target and one set. Unless the result is PERFDATA_READY, `err` says why.
 */
enum perfdata_state perfdata_decode(struct perfdata_index *index, const void *bytes, size_t length,
                                    struct scalars *counters, struct error *err);
/*
 * Whether only the JVM's clock has moved since the last decoding and, unless it `is_idle`, what
 * allocation moves. Those go into the patch.
 */
bool perfdata_keep_up(const struct perfdata_index *index, const void *bytes, size_t length,
                      bool is_idle, struct patch *patch);
void perfdata_index_free(struct perfdata_index *index);
