#include "process/memory_reader.h"

#include "base/memory.h"
#include "base/text.h"
#include "process/process.h"

#include <errno.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

enum { SMALLEST_PAGE = 4096, LONGEST_TEXT = 1024 };

/* Once its first thread has ended, a process's memory is reached by the id of another. */
static ssize_t copy_by_other_thread(pid_t pid, const struct iovec *local,
                                    const struct iovec *remote, size_t count)
{
    static _Thread_local pid_t thread;
    char path[48];
    snprintf(path, sizeof path, "/proc/%d/task/%d", pid, thread);
    if (access(path, F_OK) == 0) {
        const ssize_t copied = process_vm_readv(thread, local, 1, remote, count, 0);
        if (copied >= 0 || errno != ESRCH) {
            return copied;
        }
    }
    thread = process_live_thread(pid);
    errno = ESRCH;
    return thread != 0 ? process_vm_readv(thread, local, 1, remote, count, 0) : -1;
}

static size_t copy_from_process(const struct reader *reader, const struct range *ranges,
                                size_t count, void *into)
{
    _Static_assert(sizeof(struct range) == sizeof(struct iovec) &&
                       offsetof(struct range, length) == offsetof(struct iovec, iov_len),
                   "the kernel takes ranges as they are");
    const struct iovec *remote = (const void *)ranges;
    struct iovec local = {.iov_base = into};
    for (size_t i = 0; i < count; i++) {
        local.iov_len += ranges[i].length;
    }
    ssize_t copied = process_vm_readv(reader->pid, &local, 1, remote, count, 0);
    if (copied < 0 && errno == ESRCH) {
        copied = copy_by_other_thread(reader->pid, &local, remote, count);
    }
    return copied > 0 ? (size_t)copied : 0;
}

struct reader reader_of_process(pid_t pid)
{
    return (struct reader){.copy = copy_from_process, .pid = pid};
}

static size_t copy_one(const struct reader *reader, uint64_t address, void *into, size_t length)
{
    const struct range range = {.address = address, .length = length};
    errno = EFAULT;
    return address >= SMALLEST_PAGE ? reader->copy(reader, &range, 1, into) : 0;
}

bool reader_read(const struct reader *reader, uint64_t address, void *into, size_t length)
{
    return length == 0 || copy_one(reader, address, into, length) == length;
}

static struct cursor read_word(const struct reader *reader, uint64_t address, uint64_t *word,
                               size_t width)
{
    struct cursor cursor = cursor_over(word, sizeof *word);
    cursor.failed = width > sizeof *word || !reader_read(reader, address, word, width);
    return cursor;
}

double reader_number(const struct reader *reader, uint64_t address, size_t width)
{
    uint64_t word = 0;
    struct cursor cursor = read_word(reader, address, &word, width);
    return cursor.failed ? (double)NAN : (double)cursor_u64(&cursor);
}

uint64_t reader_pointer(const struct reader *reader, uint64_t address)
{
    uint64_t word = 0;
    struct cursor cursor = read_word(reader, address, &word, sizeof word);
    return cursor_u64(&cursor);
}

bool reader_text(const struct reader *reader, uint64_t address, char *text, size_t size)
{
    /* A string at the end of its mapping gives a short read, which is enough. */
    char raw[LONGEST_TEXT];
    const size_t copied = copy_one(reader, address, raw, size < sizeof raw ? size : sizeof raw);
    text_copy_bytes(text, size, raw, copied);
    return copied > 0;
}

void batch_clear(struct batch *batch)
{
    batch->count = 0;
}

size_t batch_add(struct batch *batch, uint64_t address, size_t length)
{
    if (batch->count == batch->capacity) {
        size_t capacity = batch->capacity;
        ARRAY_GROW(batch->starts, capacity, batch->count + 1);
        ARRAY_GROW(batch->ranges, batch->capacity, batch->count + 1);
    }
    /* An empty range costs the kernel nothing, where a fault would cost another call. */
    batch->ranges[batch->count] =
        (struct range){.address = address, .length = address >= SMALLEST_PAGE ? length : 0};
    batch->starts[batch->count] = SIZE_MAX;
    return batch->count++;
}

/* Reads on from range `first`, up to and including one that fails. Returns the next to read. */
static size_t run_from(struct batch *batch, const struct reader *reader, size_t first)
{
    const size_t left = batch->count - first;
    const size_t end = first + (left < READER_MAX_RANGES ? left : READER_MAX_RANGES);
    size_t wanted = 0;
    for (size_t i = first; i < end; i++) {
        wanted += batch->ranges[i].length;
    }
    uint8_t *into = buffer_reserve(&batch->bytes, wanted);
    size_t copied = wanted > 0 ? reader->copy(reader, batch->ranges + first, end - first, into) : 0;
    for (size_t i = first; i < end; i++) {
        const size_t length = batch->ranges[i].length;
        batch->starts[i] = length > 0 && length <= copied ? batch->bytes.length : SIZE_MAX;
        if (length > copied) {
            return i + 1;
        }
        batch->bytes.length += length;
        copied -= length;
    }
    return end;
}

void batch_run(struct batch *batch, const struct reader *reader)
{
    buffer_clear(&batch->bytes);
    for (size_t next = 0; next < batch->count;) {
        next = run_from(batch, reader, next);
    }
}

struct cursor batch_bytes(const struct batch *batch, size_t index)
{
    if (index >= batch->count || batch->starts[index] == SIZE_MAX) {
        return (struct cursor){.failed = true};
    }
    return cursor_over(batch->bytes.bytes + batch->starts[index], batch->ranges[index].length);
}

uint64_t batch_word(const struct batch *batch, size_t index)
{
    struct cursor bytes = batch_bytes(batch, index);
    return cursor_unsigned(&bytes, bytes.left < WORD_SIZE ? bytes.left : WORD_SIZE);
}

double batch_number(const struct batch *batch, size_t index)
{
    return batch_bytes(batch, index).failed ? (double)NAN : (double)batch_word(batch, index);
}

struct cursor batch_fetch(struct batch *batch, const struct reader *reader, uint64_t address,
                          size_t length)
{
    batch_clear(batch);
    batch_add(batch, address, length);
    batch_run(batch, reader);
    return batch_bytes(batch, 0);
}

void batch_free(struct batch *batch)
{
    free(batch->ranges);
    free(batch->starts);
    buffer_free(&batch->bytes);
    *batch = (struct batch){0};
}

void batch_text(struct cursor bytes, char *text, size_t size)
{
    text[0] = '\0';
    if (!bytes.failed) {
        text_copy_bytes(text, size, (const char *)bytes.next, bytes.left);
    }
}

int compare_addresses(const void *a, const void *b)
{
    const uint64_t left = *(const uint64_t *)a;
    const uint64_t right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}
