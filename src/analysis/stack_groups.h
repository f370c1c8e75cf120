/* The rows of `threads` that have the same stack, and wait for the same. */
#pragma once

#include "base/key_map.h"
#include "frame/table.h"

#define NO_MEMBER SIZE_MAX

struct stack_group {
    uint64_t key; /* the same from frame to frame */
    size_t first; /* row */
    size_t last;
    size_t count;
    int urgency;
};

/* Zero-initialised, it is empty. */
struct stack_groups {
    struct stack_group *items; /* those that wait for something first, and then the largest */
    size_t count, capacity;
    size_t *next; /* for each row, the next of its group, or NO_MEMBER */
    size_t next_capacity;
    struct key_map by_cells;
};

/* Rows without a stack are left out. So are those that `keeps` refuses, unless it is NULL. */
void stack_groups_build(struct stack_groups *groups, const struct table *threads,
                        bool (*keeps)(void *context, size_t row), void *context);
void stack_groups_free(struct stack_groups *groups);

/* "waits for java.lang.Object, held by main"; empty when it waits for nothing. */
void stack_groups_describe_wait(const struct table *threads, size_t row, char *text, size_t size);
