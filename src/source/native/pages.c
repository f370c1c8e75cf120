#include "source/native/pages.h"

#include <unistd.h>

enum { ENTRIES_AT_ONCE = 1024 };

#define PAGE_PRESENT (UINT64_C(1) << 63)
#define PAGE_SWAPPED (UINT64_C(1) << 62)
#define PAGE_OF_FILE (UINT64_C(1) << 61)
#define PAGE_EXCLUSIVE (UINT64_C(1) << 56)

bool pages_count(const struct pages *pages, uint64_t start, uint64_t end, struct page_count *count)
{
    uint64_t entries[ENTRIES_AT_ONCE];
    *count = (struct page_count){0};
    const uint64_t last = (end + pages->size - 1) / pages->size;
    for (uint64_t page = start / pages->size; page < last; page += ENTRIES_AT_ONCE) {
        const size_t wanted = last - page < ENTRIES_AT_ONCE ? last - page : ENTRIES_AT_ONCE;
        const size_t length = wanted * sizeof *entries;
        if (pread(pages->fd, entries, length, (off_t)(page * sizeof *entries)) != (ssize_t)length) {
            return false;
        }
        for (size_t i = 0; i < wanted; i++) {
            /* The shared page of zeros is present too, but RSS does not count it. */
            const bool resident = (entries[i] & PAGE_PRESENT) != 0 &&
                                  (entries[i] & (PAGE_EXCLUSIVE | PAGE_OF_FILE)) != 0;
            count->resident += resident ? pages->size : 0;
            count->swapped += (entries[i] & PAGE_SWAPPED) != 0 ? pages->size : 0;
        }
    }
    return true;
}
