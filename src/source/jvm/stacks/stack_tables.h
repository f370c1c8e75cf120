/* What a look at the threads has found, as tables and metrics. */
#pragma once

#include "source/jvm/stacks/wait_watch.h"

enum { KNOWN_OWNERS = 16 };

struct known_owner {
    uint64_t lock;
    double seen_at;
    pid_t tid;
    uint32_t stack;
    char name[THREAD_NAME_SIZE];
};

/* Zero-initialised, it is ready. */
struct stack_tables {
    struct key_map rows; /* from a stack, or a lock, to the first row that has it */
    struct known_owner owners[KNOWN_OWNERS]; /* for the moments when a lock changes hands */
};

/* The columns of `threads`. With `is_whole`, all stacks were wanted, and not only waiters'. */
void stack_tables_write_threads(struct stack_tables *tables, const struct roster *roster,
                                bool is_whole, double now, struct frame *part);
void stack_tables_write_locks(struct stack_tables *tables, const struct roster *roster, double now,
                              struct frame *part);
/* For a time when no thread waits, and nobody looks. */
void stack_tables_write_calm(struct frame *part);
/* Adds the walk that was just made to the table `frames`. */
void stack_tables_add_frames(const struct stack_walker *walker, pid_t tid, enum walk_result result,
                             struct table *frames);
void stack_tables_free(struct stack_tables *tables);
