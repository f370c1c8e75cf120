/* Where a table panel's rows come from: a table of the frame, or its raw counters. */
#pragma once

#include "frame/frame.h"

/* Zero-initialised, it is ready for rows_load. */
struct rows {
    const struct table *table; /* NULL when the frame has never had it; it may be absent */
    size_t count;
    uint64_t *keys;   /* what tells each row from frame to frame */
    enum unit *units; /* of each raw counter; NULL for any other table */
    const struct column *key_column;

    struct table *counters;
    size_t key_capacity;
    size_t unit_capacity;
};

/* The rows last until the frame changes. */
void rows_load(struct rows *rows, const struct frame *frame, const char *table_name);
void rows_free(struct rows *rows);

uint64_t rows_key_of_text(const char *text);
