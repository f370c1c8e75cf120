/* The one way into a target's memory. It only reads, and any read may fail. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum { WORD_SIZE = 8, READER_MAX_RANGES = 1024 };

struct range {
    uint64_t address;
    uint64_t length;
};

struct reader {
    /*
     * Copies up to READER_MAX_RANGES ranges, end to end. Returns the bytes copied, which stop short
     * at the first fault. With none copied, errno says why.
     */
    size_t (*copy)(const struct reader *reader, const struct range *ranges, size_t count,
                   void *into);
    pid_t pid;
    const void *context; /* for a reader of something other than a process */
};

/* Has no state, so any thread may use it. */
struct reader reader_of_process(pid_t pid);

/* All or nothing. These take an address in the first page as a null pointer, and fail. */
bool reader_read(const struct reader *reader, uint64_t address, void *into, size_t length);
/* An unsigned integer of 1 to 8 bytes; NaN when it cannot be read. */
double reader_number(const struct reader *reader, uint64_t address, size_t width);
/* 0 when it cannot be read. */
uint64_t reader_pointer(const struct reader *reader, uint64_t address);
/* A C string, cut to `size` and made safe to print. */
bool reader_text(const struct reader *reader, uint64_t address, char *text, size_t size);

/* Many ranges, read in few system calls. Zero-initialised, it is empty; it keeps its memory. */
struct batch {
    struct range *ranges;
    size_t *starts; /* of each range in `bytes`; SIZE_MAX once it has failed */
    size_t count;
    size_t capacity;
    struct buffer bytes;
};

void batch_clear(struct batch *batch);
/* Returns the range's index. The caller caps the lengths and their number. */
size_t batch_add(struct batch *batch, uint64_t address, size_t length);
/* Reads the ranges in order. One that fails does not stop the rest. May be repeated. */
void batch_run(struct batch *batch, const struct reader *reader);
/* A failed cursor when the range could not be read. */
struct cursor batch_bytes(const struct batch *batch, size_t index);
/* The first bytes of a range, 8 at most, as an unsigned integer; NaN when it could not be read. */
double batch_number(const struct batch *batch, size_t index);
/* The same with all its bits; 0 when it could not be read. */
uint64_t batch_word(const struct batch *batch, size_t index);
/* Replaces the batch with one range, and reads it. */
struct cursor batch_fetch(struct batch *batch, const struct reader *reader, uint64_t address,
                          size_t length);
void batch_free(struct batch *batch);

/* The C string that starts here, made safe to print. Empty for a failed cursor. */
void batch_text(struct cursor bytes, char *text, size_t size);

/* For qsort and bsearch, on items that begin with a uint64_t. */
int compare_addresses(const void *a, const void *b);
