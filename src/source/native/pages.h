/* Which of a process's pages are in memory, by /proc/PID/pagemap. Asking never brings one in. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct pages {
    int fd; /* -1 when there is no pagemap */
    uint64_t size;
};

struct page_count {
    uint64_t resident;
    uint64_t swapped;
};

/* In bytes. False when the kernel does not tell. */
bool pages_count(const struct pages *pages, uint64_t start, uint64_t end, struct page_count *count);
