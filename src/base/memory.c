#include "base/memory.h"

#include "base/stop.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { FIRST_CAPACITY = 8 };

static void (*_Atomic before_exit)(void);

void memory_on_exhaustion(void (*restore)(void))
{
    before_exit = restore;
}

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit((unsigned)resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/* Other threads are still at work, so exit handlers must not run. */
void memory_exhausted(void)
{
    static atomic_flag is_ending = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&is_ending)) {
        pause();
    }
    if (before_exit != NULL) {
        before_exit();
    }
    stop_write_last(STDERR_FILENO,
                    is_limited(RLIMIT_AS)     ? "heaptop: out of memory; raise 'ulimit -v'\n"
                    : is_limited(RLIMIT_DATA) ? "heaptop: out of memory; raise 'ulimit -d'\n"
                                              : "heaptop: out of memory; free some on this host\n");
    _exit(EXIT_FAILURE);
}

static void *checked(void *block)
{
    if (block == NULL) {
        memory_exhausted();
    }
    return block;
}

void *memory_alloc(size_t count, size_t size)
{
    return checked(calloc(count > 0 ? count : 1, size));
}

void *memory_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (needed <= *capacity) {
        return items;
    }
    size_t grown = *capacity > 0 ? *capacity * 2 : FIRST_CAPACITY;
    if (grown < needed) {
        grown = needed;
    }
    uint8_t *block = checked(reallocarray(items, grown, size));
    memset(block + *capacity * size, 0, (grown - *capacity) * size);
    *capacity = grown;
    return block;
}

char *memory_copy_text(const char *text)
{
    return checked(strdup(text));
}
