/* Reads a store's bytes, and finds the intact blocks among them. */
#include "recording/store.h"

#include <string.h>
#include <unistd.h>

enum { SEARCH_STEP = 2 << 10, READ_AHEAD = 8 << 10 };
/* A file full of false heads could cost quadratic time. Past this waste, only small ones count. */
enum { MAX_WASTE = 1 << 30, SMALL_BLOCK = 16 << 10 };

static void fill_window(struct store *store, uint64_t offset, size_t length)
{
    const size_t wanted = length > READ_AHEAD ? length : READ_AHEAD;
    buffer_clear(&store->window);
    const ssize_t count = pread(store->fd, buffer_reserve(&store->window, wanted), wanted,
                                (off_t)(HEADER_SIZE + offset - store->header.dropped));
    store->window.length = count > 0 ? (size_t)count : 0;
    store->window_offset = offset;
}

/* Up to `length` bytes. They, and a block's payload, last until the store is next used. */
static struct cursor store_view(struct store *store, uint64_t offset, size_t length)
{
    if (offset < store->begin || offset >= store->end) {
        return cursor_over("", 0);
    }
    length = length < store->end - offset ? length : (size_t)(store->end - offset);
    if (store->memory != NULL) {
        return cursor_over(store->memory + HEADER_SIZE + (offset - store->begin), length);
    }
    if (offset < store->window_offset ||
        offset + length > store->window_offset + store->window.length) {
        fill_window(store, offset, length);
    }
    const size_t skipped = (size_t)(offset - store->window_offset);
    const size_t held = store->window.length - skipped;
    return cursor_over(store->window.bytes + skipped, length < held ? length : held);
}

static bool block_of_type_at(struct store *store, uint64_t offset, const char *types,
                             struct block *block)
{
    enum block_type type = BLOCK_END;
    const size_t size = block_measure(store_view(store, offset, BLOCK_HEAD_MAX_SIZE), &type);
    if (size == 0 || size > store->end - offset ||
        (types != NULL && (type == 0 || strchr(types, (int)type) == NULL)) ||
        (store->wasted > MAX_WASTE && size > SMALL_BLOCK)) {
        return false;
    }
    const bool intact = block_parse(store_view(store, offset, size), offset, block);
    store->wasted += intact ? 0 : size;
    return intact;
}

bool store_block_at(struct store *store, uint64_t offset, struct block *block)
{
    return block_of_type_at(store, offset, NULL, block);
}

bool store_block_from(struct store *store, uint64_t offset, const char *types, struct block *block)
{
    offset = offset > store->begin ? offset : store->begin;
    while (offset < store->end) {
        const struct cursor view = store_view(store, offset, SEARCH_STEP);
        const uint8_t *mark = memchr(view.next, BLOCK_MARK, view.left);
        if (mark == NULL) {
            offset += SEARCH_STEP;
            continue;
        }
        offset += (uint64_t)(mark - view.next);
        if (block_of_type_at(store, offset++, types, block)) {
            return true;
        }
    }
    return false;
}

bool store_block_before(struct store *store, uint64_t offset, const char *types,
                        struct block *block)
{
    offset = offset < store->end ? offset : store->end;
    while (offset > store->begin) {
        const uint64_t aligned = (offset - 1) / SEARCH_STEP * SEARCH_STEP;
        const uint64_t from = aligned > store->begin ? aligned : store->begin;
        const struct cursor view = store_view(store, from, (size_t)(offset - from));
        const uint8_t *mark = memrchr(view.next, BLOCK_MARK, view.left);
        offset = mark != NULL ? from + (uint64_t)(mark - view.next) : from;
        if (mark != NULL && block_of_type_at(store, offset, types, block)) {
            return true;
        }
    }
    return false;
}
