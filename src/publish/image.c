#include "publish/image.h"

#include "base/published_format.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

enum { IMAGE_SIZE = 8 << 20, CACHE_LINE = 64, LONGEST_NAME = 2 * HEAPTOP_MAX_NAME };
enum { DISK_STEP = 64 * 1024 };

struct header {
    uint8_t magic[4];
    uint8_t byte_order;
    uint8_t major;
    uint8_t minor;
    uint8_t accessible;
    uint32_t used;
    uint32_t overflow;
    int64_t changed_at;
    uint32_t entry_offset;
    uint32_t entry_count;
};

struct entry {
    uint32_t length;
    uint32_t name_offset;
    uint32_t vector_length;
    uint8_t type;
    uint8_t flags;
    uint8_t unit;
    uint8_t variability;
    uint32_t data_offset;
};

enum jvm_unit { JVM_NONE = 1, JVM_BYTES, JVM_TICKS, JVM_EVENTS, JVM_STRING };
enum jvm_variability { JVM_MONOTONIC = 2, JVM_VARIABLE };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct header *header;
static int64_t *dropped;
static int shared_fd = -1;
static size_t on_disk; /* bytes of the file that the file system has promised */

void ht_image_lock(void)
{
    pthread_mutex_lock(&mutex);
}

void ht_image_unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static size_t round_up(size_t size, size_t step)
{
    return (size + step - 1) / step * step;
}

static void *map_private(void)
{
    return mmap(NULL, IMAGE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static bool exists(void)
{
    if (header != NULL) {
        return true;
    }
    void *memory = map_private();
    if (memory == MAP_FAILED) {
        return false;
    }
    header = memory;
    *header = (struct header){
        .magic = {0xCA, 0xFE, 0xC0, 0xC0},
        .byte_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
        .major = 2,
        .accessible = 1,
        .used = sizeof *header,
        .entry_offset = sizeof *header,
    };
    ht_image_store(ht_image_add_cell(PUBLISHED_VERSION_NAME, HEAPTOP_COUNT, CELL_BITS),
                   PUBLISHED_VERSION);
    ht_image_store(ht_image_add_cell("sun.os.hrt.frequency", HEAPTOP_COUNT, CELL_BITS), 1000000000);
    dropped = ht_image_add_cell(PUBLISHED_DROPPED, HEAPTOP_COUNT, CELL_GAUGE);
    return true;
}

void ht_image_count_drop(void)
{
    ht_image_store(dropped, dropped != NULL ? *dropped + 1 : 0);
}

/* Touching a page for which a full disk has no room would kill the program with SIGBUS. */
static int reserve_disk(int fd, size_t end)
{
    const size_t wanted = round_up(end, DISK_STEP);
    const int failure = wanted > on_disk ? posix_fallocate(fd, 0, (off_t)wanted) : 0;
    on_disk = failure == 0 && wanted > on_disk ? wanted : on_disk;
    return failure;
}

static void *add_entry(const char *name, struct entry entry, size_t data_length, size_t alignment)
{
    if (!exists()) {
        return NULL;
    }
    const size_t name_size = strnlen(name, LONGEST_NAME + 1) + 1;
    const size_t start = header->used;
    const size_t data = round_up(start + sizeof entry + name_size, alignment);
    const size_t end = round_up(data + data_length, alignment);
    if (name_size > LONGEST_NAME + 1 || end > IMAGE_SIZE ||
        (shared_fd >= 0 && reserve_disk(shared_fd, end) != 0)) {
        ht_image_count_drop();
        return NULL;
    }
    entry.length = (uint32_t)(end - start);
    entry.name_offset = sizeof entry;
    entry.flags = strncmp(name, "sun.", 4) != 0; /* "supported", or jstat would hide it */
    entry.data_offset = (uint32_t)(data - start);
    uint8_t *bytes = (uint8_t *)header;
    memcpy(bytes + start, &entry, sizeof entry);
    memcpy(bytes + start + sizeof entry, name, name_size);
    /* Counted only once it is whole, so that a crash at any point leaves a file that reads. */
    __atomic_store_n(&header->used, (uint32_t)end, __ATOMIC_RELEASE);
    __atomic_store_n(&header->entry_count, header->entry_count + 1, __ATOMIC_RELEASE);
    header->changed_at++;
    return bytes + data;
}

int64_t *ht_image_add_cell(const char *name, enum heaptop_unit unit, enum cell_kind kind)
{
    const enum jvm_unit declared = kind == CELL_BITS             ? JVM_NONE
                                   : unit == HEAPTOP_BYTES       ? JVM_BYTES
                                   : unit == HEAPTOP_NANOSECONDS ? JVM_TICKS
                                                                 : JVM_EVENTS;
    const struct entry entry = {
        .type = 'J',
        .unit = (uint8_t)declared,
        .variability = kind == CELL_TOTAL ? JVM_MONOTONIC : JVM_VARIABLE,
    };
    return add_entry(name, entry, sizeof(int64_t),
                     kind == CELL_TOTAL ? CACHE_LINE : sizeof(int64_t));
}

char *ht_image_add_text(const char *name)
{
    const struct entry entry = {
        .type = 'B',
        .vector_length = HEAPTOP_MAX_TEXT + 1,
        .unit = JVM_STRING,
        .variability = JVM_VARIABLE,
    };
    return add_entry(name, entry, entry.vector_length, sizeof(int64_t));
}

static struct entry *find_entry(const char *name)
{
    uint8_t *next = exists() ? (uint8_t *)(header + 1) : NULL;
    for (uint32_t i = 0; next != NULL && i < header->entry_count; i++) {
        struct entry *entry = (struct entry *)(void *)next;
        if (strcmp((const char *)(entry + 1), name) == 0) {
            return entry;
        }
        next += entry->length;
    }
    return NULL;
}

static void *data_of(struct entry *entry, uint8_t type)
{
    if (entry->type != type) {
        ht_image_count_drop();
        return NULL;
    }
    return (uint8_t *)entry + entry->data_offset;
}

int64_t *ht_image_cell(const char *name, enum heaptop_unit unit, enum cell_kind kind)
{
    struct entry *entry = find_entry(name);
    return entry != NULL ? data_of(entry, 'J') : ht_image_add_cell(name, unit, kind);
}

char *ht_image_text(const char *name)
{
    struct entry *entry = find_entry(name);
    return entry != NULL ? data_of(entry, 'B') : ht_image_add_text(name);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes through it. */
void ht_image_store(int64_t *cell, int64_t value)
{
    if (cell != NULL) {
        __atomic_store_n(cell, value, __ATOMIC_RELEASE);
    }
}

void ht_image_store_text(char *chars, const char *value)
{
    if (chars != NULL) {
        /* The last byte stays NUL, whatever a reader sees of the others. */
        const size_t length = strnlen(value, HEAPTOP_MAX_TEXT);
        chars[length] = '\0';
        memcpy(chars, value, length);
    }
}

/* Swaps the pages in one step, so that a thread in heaptop_add never meets a hole. */
static int replace_with(void *memory)
{
    if (memory == MAP_FAILED) {
        return errno;
    }
    memcpy(memory, header, header->used);
    if (mremap(memory, IMAGE_SIZE, IMAGE_SIZE, MREMAP_MAYMOVE | MREMAP_FIXED, header) ==
        MAP_FAILED) {
        const int failure = errno;
        munmap(memory, IMAGE_SIZE);
        return failure;
    }
    return 0;
}

int ht_image_share(int fd)
{
    on_disk = 0;
    int failure = exists() ? reserve_disk(fd, header->used) : ENOMEM;
    if (failure == 0) {
        failure = replace_with(mmap(NULL, IMAGE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0));
    }
    shared_fd = failure == 0 ? fd : -1;
    return failure;
}

void ht_image_unshare(void)
{
    if (shared_fd >= 0) {
        replace_with(map_private());
        shared_fd = -1;
    }
}
