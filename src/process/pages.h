/*
 * Which of a process's pages are in memory, by /proc/PID/pagemap. Asking never brings one in.
 *
 * The kernel walks the page tables under a lock that the process needs for mmap and munmap. For
 * smaps it keeps the lock through a whole mapping. Here it is asked about a small piece at a time.
 */
#pragma once

#include "process/maps.h"

/* The most that one call to the kernel covers. A scan also passes over this many unused pages. */
enum { PAGES_READ_AT_ONCE = 4096, PAGES_SCANNED_AT_ONCE = 8192, PAGES_SKIPPED_AT_ONCE = 1 << 17 };

struct pages {
    int fd;
    uint64_t size;
    bool can_scan; /* from Linux 6.7: it skips what is unused, and tells which pages are huge */
    double rested_at;
};

/* Numbers below 2^30. Zero-initialised, it is empty. */
struct page_set {
    uint64_t *words;
    size_t capacity;
};

enum backing { BACKING_NONE, BACKING_FILE, BACKING_FILE_OR_COPY };

struct page_range {
    uint64_t start;
    uint64_t end;
    enum backing backing;
    struct page_set *seen; /* for a file that is mapped more than once, or NULL */
    uint64_t offset;       /* of `start` in that file */
};

/* In bytes. The first four do not overlap. */
struct page_count {
    uint64_t anonymous;
    uint64_t file;
    uint64_t repeated; /* pages of the file that were in `seen` already */
    uint64_t shared;   /* with a parent or a child, or else the page of zeros: only a scan knows */
    uint64_t huge;
    uint64_t swapped;
};

/* False, with errno, when there is no pagemap that may be read. Close it either way. */
bool pages_open(struct pages *pages, const struct process *process);
void pages_close(struct pages *pages);
/* Adds to `count`. False when the kernel does not tell. */
bool pages_count(struct pages *pages, const struct page_range *range, struct page_count *count);

enum backing mapping_backing(const struct mapping *mapping);

/* Returns how many of them were not in the set. A number that it cannot hold is always new. */
uint64_t pages_add_to_set(struct page_set *set, uint64_t first, uint64_t count);
void pages_free_set(struct page_set *set);
