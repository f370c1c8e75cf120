#include "process/pages.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "process/rights.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

/*
 * A thread that uses up its turn on a busy CPU is set aside where it stands, with the lock held.
 * So it gives the CPU up long before that, between two calls.
 */
#define LONGEST_WORK 0.0005
#define REST 0.00005

#define ENTRY_PRESENT (UINT64_C(1) << 63)
#define ENTRY_SWAPPED (UINT64_C(1) << 62)
#define ENTRY_OF_FILE (UINT64_C(1) << 61)
#define ENTRY_EXCLUSIVE (UINT64_C(1) << 56)

#define SET_LIMIT (UINT64_C(1) << 30)

/* The ioctl PAGEMAP_SCAN, which older headers lack. */
struct scan_request {
    uint64_t size, flags, start, end, reached, runs, run_limit, page_limit;
    uint64_t inverted, all_of, any_of, wanted;
};
struct scan_run {
    uint64_t start, end, traits;
};
#define SCAN_PAGES _IOWR('f', 16, struct scan_request)

enum trait {
    IS_OF_FILE = 1 << 2,
    IS_PRESENT = 1 << 3,
    IS_SWAPPED = 1 << 4,
    IS_ZEROS = 1 << 5,
    IS_HUGE = 1 << 6,
    IS_SHARED = 1 << 30, /* not the kernel's */
};

enum { RUNS_AT_ONCE = 512 };

uint64_t pages_add_to_set(struct page_set *set, uint64_t first, uint64_t count)
{
    if (first >= SET_LIMIT || count > SET_LIMIT - first) {
        return count;
    }
    const uint64_t end = first + count;
    ARRAY_GROW(set->words, set->capacity, end / 64 + 1);
    uint64_t added = 0;
    for (uint64_t bits = 0; first < end; first += bits) {
        bits = MIN(64 - first % 64, end - first);
        const uint64_t mask = UINT64_MAX >> (64 - bits) << first % 64;
        added += (uint64_t)__builtin_popcountll(mask & ~set->words[first / 64]);
        set->words[first / 64] |= mask;
    }
    return added;
}

void pages_free_set(struct page_set *set)
{
    free(set->words);
    *set = (struct page_set){0};
}

enum backing mapping_backing(const struct mapping *mapping)
{
    return mapping->access[3] == 's' ? BACKING_FILE
           : mapping->inode != 0     ? BACKING_FILE_OR_COPY
                                     : BACKING_NONE;
}

/* Only its owner may read it, which root is not without CAP_DAC_READ_SEARCH. */
static int open_pagemap(const struct process *process)
{
    int fd = openat(process->directory, "pagemap", O_RDONLY | O_CLOEXEC);
    struct borrowed_rights saved;
    if (fd < 0 && rights_borrow(process, &saved)) {
        fd = openat(process->directory, "pagemap", O_RDONLY | O_CLOEXEC);
        rights_return(&saved);
    }
    return fd;
}

bool pages_open(struct pages *pages, const struct process *process)
{
    *pages = (struct pages){.fd = open_pagemap(process),
                            .size = (uint64_t)getpagesize(),
                            .rested_at = clock_monotonic()};
    struct scan_request nothing = {.size = sizeof nothing};
    pages->can_scan = pages->fd >= 0 && ioctl(pages->fd, SCAN_PAGES, &nothing) == 0;
    return pages->fd >= 0;
}

void pages_close(struct pages *pages)
{
    file_close(&pages->fd);
}

static void add_run(const struct pages *pages, const struct page_range *range, struct scan_run run,
                    struct page_count *count)
{
    const uint64_t bytes = run.end - run.start;
    if ((run.traits & (IS_PRESENT | IS_ZEROS)) != IS_PRESENT) {
        count->swapped += (run.traits & IS_SWAPPED) != 0 ? bytes : 0;
        return;
    }
    uint64_t fresh = bytes;
    if (range->seen != NULL) {
        const uint64_t first = (range->offset + run.start - range->start) / pages->size;
        fresh = pages_add_to_set(range->seen, first, bytes / pages->size) * pages->size;
    }
    const bool of_file = range->backing == BACKING_FILE || (run.traits & IS_OF_FILE) != 0;
    *(of_file                         ? &count->file
      : (run.traits & IS_SHARED) != 0 ? &count->shared
                                      : &count->anonymous) += fresh;
    count->repeated += bytes - fresh;
    count->huge += (run.traits & IS_HUGE) != 0 ? fresh : 0;
}

/* These two return how far they got; `from` on failure. */
static uint64_t scan_piece(const struct pages *pages, const struct page_range *range, uint64_t from,
                           struct page_count *count)
{
    struct scan_run runs[RUNS_AT_ONCE];
    struct scan_request request = {
        .size = sizeof request,
        .start = from,
        .end = MIN(range->end, from + PAGES_SKIPPED_AT_ONCE * pages->size),
        .runs = (uintptr_t)runs,
        .run_limit = RUNS_AT_ONCE,
        .page_limit = PAGES_SCANNED_AT_ONCE,
        .any_of = IS_PRESENT | IS_SWAPPED,
        /* Whose a page is costs the kernel a look at each. */
        .wanted = IS_PRESENT | IS_SWAPPED | IS_ZEROS | IS_HUGE |
                  (range->backing == BACKING_FILE_OR_COPY ? IS_OF_FILE : 0),
    };
    const int found = ioctl(pages->fd, SCAN_PAGES, &request);
    for (int i = 0; i < found; i++) {
        add_run(pages, range, runs[i], count);
    }
    return found >= 0 ? request.reached : from;
}

static uint64_t traits_of(uint64_t entry, enum backing backing)
{
    if ((entry & ENTRY_PRESENT) == 0) {
        return (entry & ENTRY_SWAPPED) != 0 ? IS_SWAPPED : 0;
    }
    /* The huge page of zeros passes for a file's. */
    if (backing != BACKING_NONE && (entry & ENTRY_OF_FILE) != 0) {
        return IS_PRESENT | IS_OF_FILE;
    }
    return IS_PRESENT | ((entry & ENTRY_EXCLUSIVE) == 0 ? IS_SHARED : 0);
}

static uint64_t read_piece(const struct pages *pages, const struct page_range *range, uint64_t from,
                           struct page_count *count)
{
    uint64_t entries[PAGES_READ_AT_ONCE];
    const size_t wanted = MIN((range->end - from) / pages->size, PAGES_READ_AT_ONCE);
    const size_t length = wanted * sizeof *entries;
    if (pread(pages->fd, entries, length, (off_t)(from / pages->size * sizeof *entries)) !=
        (ssize_t)length) {
        return from;
    }
    struct scan_run run = {from, from, 0};
    for (size_t i = 0; i < wanted; i++, run.end += pages->size) {
        const uint64_t traits = traits_of(entries[i], range->backing);
        if (traits != run.traits) {
            add_run(pages, range, run, count);
            run = (struct scan_run){run.end, run.end, traits};
        }
    }
    add_run(pages, range, run, count);
    return run.end;
}

bool pages_count(struct pages *pages, const struct page_range *range, struct page_count *count)
{
    /* A page that two ranges share belongs to the one that has its last byte. */
    struct page_range whole = *range;
    whole.start -= whole.start % pages->size;
    whole.end -= whole.end % pages->size;
    for (uint64_t at = whole.start; at < whole.end;) {
        if (clock_monotonic() - pages->rested_at > LONGEST_WORK) {
            clock_sleep(REST);
            pages->rested_at = clock_monotonic();
        }
        const uint64_t reached =
            (pages->can_scan ? scan_piece : read_piece)(pages, &whole, at, count);
        if (reached <= at) {
            return false;
        }
        at = reached;
    }
    return true;
}
