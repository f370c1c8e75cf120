/* A recording's bytes, wherever they are: in a file, in memory, or spooled from a pipe. */
#pragma once

#include "base/error.h"
#include "recording/block.h"

struct store {
    char *name;
    int fd;                /* the file or the spool; -1 for memory */
    int pipe;              /* -1 unless a stream is still open */
    bool spooled;          /* `fd` is ours to shorten */
    struct error failure;  /* why a stream was given up; its cause is empty if it was not */
    const uint8_t *memory; /* the whole file, when it is in memory */
    struct header header;
    uint64_t begin; /* the offsets that can be read */
    uint64_t end;
    bool has_writer;
    struct buffer window; /* the bytes read last */
    uint64_t window_offset;
    uint64_t wasted; /* bytes checksummed in vain */
};

/* Each leaves a store to close, even on failure. `fd` is duplicated. */
bool store_open_fd(struct store *store, int fd, struct cursor already_read, const char *name,
                   struct error *err);
bool store_open_bytes(struct store *store, struct cursor bytes, const char *name,
                      struct error *err);
void store_close(struct store *store);
/* Whether a stream was given up before its end, and why. */
bool store_failure(const struct store *store, struct error *err);
/* Waits up to `timeout` for `begin`, `end` or `has_writer` to change. */
bool store_refresh(struct store *store, double timeout);

/*
 * Only intact blocks are found, and a payload lasts until the store is next used. `types` is a
 * string of block types; NULL stands for any.
 */
bool store_block_at(struct store *store, uint64_t offset, struct block *block);
/* The first that starts at `offset` or later. */
bool store_block_from(struct store *store, uint64_t offset, const char *types, struct block *block);
/* The last that starts before `offset`. */
bool store_block_before(struct store *store, uint64_t offset, const char *types,
                        struct block *block);
