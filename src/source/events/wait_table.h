/* The table `waits`: the time of the waits of single threads, by kind, pool and stack. */
#pragma once

#include "base/key_map.h"
#include "frame/frame.h"

struct wait_sum;

/* Zero-initialised, it is empty. */
struct wait_table {
    struct wait_sum *sums;
    size_t count;
    size_t capacity;
    struct key_map by_key;
    bool has_changed;
    double written_at;
    struct table *table;
};

void wait_table_add(struct wait_table *waits, const struct event *event);
/* Renewed once a second, and at the end. */
void wait_table_publish(struct wait_table *waits, double uptime, bool is_last, struct frame *part);
void wait_table_free(struct wait_table *waits);
