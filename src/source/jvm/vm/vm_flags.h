/* The JVM's -XX flags. */
#pragma once

#include "frame/table.h"
#include "source/jvm/vm/name_map.h"
#include "source/jvm/vm/vm.h"

/* Zero-initialised, it knows none. */
struct flags {
    struct name_map by_name; /* the address of each value; the detail holds position and type */
    uint64_t array;
    size_t count;
    size_t stride;
    int64_t origin_offset;
};

struct flags_layout {
    uint64_t array, count; /* the addresses of the statics */
    size_t stride;
    int64_t name, type, value, origin;
};

/* Takes up to 8192 flags. */
void flags_read(struct flags *flags, const struct reader *reader,
                const struct flags_layout *layout);
void flags_free(struct flags *flags);

/* NaN, or false, when there is no such flag or it cannot be read. */
double flags_number(const struct flags *flags, const struct reader *reader, const char *name);
bool flags_text(const struct flags *flags, const struct reader *reader, const char *name,
                char *text, size_t size);

/* Fills an empty `flags` table with those that someone has set. False when they cannot be read. */
bool flags_list(const struct flags *flags, const struct reader *reader, struct batch *scratch,
                struct table *table);
