/* Allocation that cannot fail: every input is capped, so running out is fatal. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zero-filled. */
void *memory_alloc(size_t count, size_t size) __attribute__((returns_nonnull));

/* Grows an array by doubling until it holds `needed` items. New items are zero. */
void *memory_grow(void *items, size_t *capacity, size_t needed, size_t size);
/* The same on an array's variables, which these may evaluate more than once. */
#define ARRAY_GROW(items, capacity, needed)                                                        \
    ((items) = memory_grow(items, &(capacity), needed, sizeof(__typeof__(*(items)))))
/* Points to one more item, at the end. */
#define ARRAY_ADD(items, count, capacity)                                                          \
    (ARRAY_GROW(items, capacity, (count) + 1), &(items)[(count)++])

/* Says so and exits with status 1, from any thread. For a library's failed allocation too. */
_Noreturn void memory_exhausted(void);
/* `restore` then runs before the message. It must not allocate. */
void memory_on_exhaustion(void (*restore)(void));

char *memory_copy_text(const char *text) __attribute__((returns_nonnull));
