#include "source/jvm/objects/careful_reader.h"

#include <errno.h>
#include <sys/sysinfo.h>

enum { VIEW_COUNT = 3 };

/* Shared memory in swap looks like memory that was never used, so it must be present. */
static bool is_in_memory(const struct careful_reader *careful, struct range range, bool is_shared)
{
    struct pages pages = careful->pages;
    const uint64_t start = range.address / pages.size * pages.size;
    const uint64_t length =
        (range.address - start + range.length + pages.size - 1) / pages.size * pages.size;
    const struct page_range asked = {
        .start = start, .end = start + length, .backing = is_shared ? BACKING_FILE : BACKING_NONE};
    struct page_count count = {0};
    return pages.fd >= 0 && pages_count(&pages, &asked, &count) && count.swapped == 0 &&
           (!is_shared || count.anonymous + count.file + count.shared == length);
}

/* False when it must not be read. */
static bool place(const struct careful_reader *careful, struct range *range)
{
    const bool is_shared =
        careful->heap_bit != 0 && range->address - careful->heap_bit < careful->heap_bit;
    const uint64_t offset = range->address - careful->heap_bit;
    range->address = is_shared ? offset | careful->view : range->address;
    if (!careful->minds_swap || is_in_memory(careful, *range, is_shared)) {
        return true;
    }
    for (unsigned view = 0; is_shared && careful->view_address != 0 && view < VIEW_COUNT; view++) {
        range->address = offset | careful->heap_bit << view;
        if (is_in_memory(careful, *range, true)) {
            return true;
        }
    }
    return false;
}

static size_t copy(const struct reader *reader, const struct range *ranges, size_t count,
                   void *into)
{
    const struct careful_reader *careful = reader->context;
    struct range placed[READER_MAX_RANGES];
    size_t allowed = 0;
    for (; allowed < count; allowed++) {
        placed[allowed] = ranges[allowed];
        if (!place(careful, &placed[allowed])) {
            break;
        }
    }
    errno = EFAULT;
    return allowed > 0 ? careful->plain->copy(careful->plain, placed, allowed, into) : 0;
}

void careful_reader_open(struct careful_reader *careful, const struct reader *plain,
                         const struct process *process, const struct forwarding *forwarding)
{
    *careful = (struct careful_reader){
        .reader = {.copy = copy, .pid = plain->pid, .context = careful},
        .plain = plain,
        .process = process,
        .pages = {.fd = -1},
        .heap_bit = forwarding->offset_mask != 0 ? forwarding->offset_mask + 1 : 0,
        .view_address = forwarding->generational ? 0 : forwarding->good_mask_address,
    };
    careful_reader_refresh(careful);
}

void careful_reader_refresh(struct careful_reader *careful)
{
    struct sysinfo host;
    if (!careful->minds_swap && careful->process != NULL && sysinfo(&host) == 0 &&
        host.freeswap < host.totalswap) {
        careful->minds_swap = true;
        pages_open(&careful->pages, careful->process);
    }
    const uint64_t view = reader_pointer(careful->plain, careful->view_address);
    careful->view = view != 0 ? view : careful->heap_bit;
}

void careful_reader_close(struct careful_reader *careful)
{
    pages_close(&careful->pages);
}
