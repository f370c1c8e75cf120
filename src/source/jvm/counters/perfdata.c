#include "source/jvm/counters/perfdata.h"

#include "base/cursor.h"
#include "base/memory.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { ENTRY_HEADER_SIZE = 20, SUPPORTED_MAJOR = 2 };
enum declared_unit { DECLARED_BYTES = 2, DECLARED_TICKS = 3, DECLARED_EVENTS = 4 };
enum { VARIABILITY_MONOTONIC = 2 };

#define CLOCK "sun.os.hrt.ticks"

static const uint8_t magic[] = {0xCA, 0xFE, 0xC0, 0xC0};

struct perfdata_entry {
    size_t data_offset;
    size_t data_length;
    size_t slot; /* in the caller's counters */
    uint64_t key;
    bool is_text;
    bool is_clock;
    bool is_steady;  /* it moves while the JVM only allocates */
    uint64_t number; /* as last decoded */
};

struct header {
    uint8_t byte_order;
    uint8_t major;
    uint8_t minor;
    bool accessible;
    uint32_t used;
    uint32_t overflow;
    uint32_t entry_offset;
    uint32_t entry_count;
};

/* Counters whose declared unit is wrong. */
static const struct {
    const char *pattern;
    enum unit unit;
} true_units[] = {
    {"sun.gc.tlab.*[aA]lloc", UNIT_COUNT},
    {"sun.gc.tlab.*Waste", UNIT_COUNT},
    {"sun.zip.*Time", UNIT_NANOSECONDS},
    {"sun.*[lL]oader.*Time", UNIT_NANOSECONDS},
    {"sun.ci.threads", UNIT_COUNT},
    {"sun.cls.defineAppClasses", UNIT_COUNT},
    {"sun.gc.shenandoah.regions.*", UNIT_NONE},
};

bool perfdata_has_magic(const void *bytes, size_t length)
{
    return length >= sizeof magic && memcmp(bytes, magic, sizeof magic) == 0;
}

static bool read_header(struct cursor *cursor, struct header *header)
{
    const bool has_magic = perfdata_has_magic(cursor->next, cursor->left);
    cursor_take(cursor, sizeof magic);
    header->byte_order = cursor_u8(cursor);
    cursor->big_endian = header->byte_order == 0;
    header->major = cursor_u8(cursor);
    header->minor = cursor_u8(cursor);
    header->accessible = cursor_u8(cursor) != 0;
    header->used = cursor_u32(cursor);
    header->overflow = cursor_u32(cursor);
    cursor_u64(cursor);
    header->entry_offset = cursor_u32(cursor);
    header->entry_count = cursor_u32(cursor);
    return has_magic && !cursor->failed;
}

size_t perfdata_used(const void *bytes, size_t length)
{
    struct cursor cursor = cursor_over(bytes, length);
    struct header header;
    return read_header(&cursor, &header) ? header.used : 0;
}

static bool check_header(const struct header *header, size_t length, struct error *err)
{
    if (header->byte_order > 1) {
        return error_set(err, "its byte order is %u, which is neither 0 nor 1", header->byte_order);
    }
    if (header->major != SUPPORTED_MAJOR) {
        return error_set(err, "its format is %u.%u, and heaptop reads %d.x", header->major,
                         header->minor, SUPPORTED_MAJOR);
    }
    if (header->used > length) {
        return error_set(err, "it is cut short: %zu of %u bytes", length, header->used);
    }
    if (header->entry_offset < PERFDATA_HEADER_SIZE || header->entry_offset > header->used ||
        header->entry_count > header->used / ENTRY_HEADER_SIZE ||
        header->entry_count >= SCALARS_MAX) {
        return error_set(err, "its header claims %u counters at byte %u of %u", header->entry_count,
                         header->entry_offset, header->used);
    }
    return true;
}

static enum unit unit_of(const char *name, uint8_t declared)
{
    for (size_t i = 0; i < COUNT_OF(true_units); i++) {
        if (fnmatch(true_units[i].pattern, name, 0) == 0) {
            return true_units[i].unit;
        }
    }
    return declared == DECLARED_BYTES    ? UNIT_BYTES
           : declared == DECLARED_TICKS  ? UNIT_TICKS
           : declared == DECLARED_EVENTS ? UNIT_COUNT
                                         : UNIT_NONE;
}

enum entry_state { ENTRY_READ, ENTRY_UNWRITTEN, ENTRY_DAMAGED };

static enum entry_state index_entry(struct perfdata_index *index, struct cursor image,
                                    struct scalars *counters)
{
    struct cursor head = cursor_slice(image, index->next_offset, ENTRY_HEADER_SIZE);
    const uint32_t length = cursor_u32(&head);
    const uint32_t name_offset = cursor_u32(&head);
    const uint32_t vector_length = cursor_u32(&head);
    const uint8_t type = cursor_u8(&head);
    cursor_u8(&head);
    const uint8_t unit = cursor_u8(&head);
    const uint8_t variability = cursor_u8(&head);
    const uint32_t data_offset = cursor_u32(&head);
    if (!head.failed && (length == 0 || data_offset == 0)) {
        return ENTRY_UNWRITTEN;
    }
    const struct cursor entry = cursor_slice(image, index->next_offset, length);
    if (entry.failed || head.failed || name_offset < ENTRY_HEADER_SIZE || name_offset >= length ||
        memchr(entry.next + name_offset, '\0', length - name_offset) == NULL) {
        return ENTRY_DAMAGED;
    }
    const bool is_text = type == 'B' && vector_length > 0;
    const size_t data_length = is_text ? vector_length : sizeof(int64_t);
    if (is_text || (type == 'J' && vector_length == 0)) {
        const char *name = (const char *)entry.next + name_offset;
        const enum kind kind = variability == VARIABILITY_MONOTONIC ? KIND_COUNTER : KIND_GAUGE;
        const struct scalar *scalar =
            cursor_slice(entry, data_offset, data_length).failed
                ? NULL
                : scalars_add(counters, name, is_text ? UNIT_NONE : unit_of(name, unit),
                              is_text ? KIND_TEXT : kind);
        if (scalar == NULL) {
            return ENTRY_DAMAGED;
        }
        *ARRAY_ADD(index->entries, index->count, index->capacity) = (struct perfdata_entry){
            .data_offset = index->next_offset + data_offset,
            .data_length = data_length,
            .key = scalar->key,
            .slot = (size_t)(scalar - counters->items),
            .is_text = is_text,
            .is_clock = !is_text && text_equals(name, CLOCK),
            .is_steady = !is_text && (fnmatch("sun.gc.generation.*.used", name, 0) == 0 ||
                                      text_starts_with(name, "sun.threads.cpu_time.")),
        };
    }
    index->next_offset += length;
    index->walked++;
    return ENTRY_READ;
}

static bool index_new_entries(struct perfdata_index *index, struct cursor image,
                              const struct header *header, struct scalars *counters,
                              struct error *err)
{
    if (index->walked == 0) {
        index->next_offset = header->entry_offset;
    }
    if (index->next_offset > header->used) {
        return error_set(err, "it has lost counters that it held before");
    }
    while (index->walked < header->entry_count) {
        const enum entry_state state = index_entry(index, image, counters);
        /* The JVM counts an entry before it writes it. */
        if (state == ENTRY_UNWRITTEN && index->walked + 1 == header->entry_count) {
            break;
        }
        if (state != ENTRY_READ) {
            return error_set(err, "counter %zu, at byte %zu, makes no sense", index->walked + 1,
                             index->next_offset);
        }
    }
    return true;
}

static void read_value(struct perfdata_entry *entry, struct cursor image, struct scalar *scalar)
{
    struct cursor data = cursor_slice(image, entry->data_offset, entry->data_length);
    /* Of two entries with one name, the later has set the kind. */
    if (data.failed || entry->is_text != (scalar->kind == KIND_TEXT)) {
        return;
    }
    if (!entry->is_text) {
        entry->number = cursor_u64(&data);
        scalar_set_integer(scalar, (int64_t)entry->number);
    } else if (memchr(data.next, '\0', data.left) != NULL) {
        scalar_set_text(scalar, (const char *)data.next);
    } else {
        char text[TEXT_MAX_SIZE];
        text_copy_bytes(text, sizeof text, (const char *)data.next, data.left);
        scalar_set_text(scalar, text);
    }
}

static void name_the_tick_unit(struct scalars *counters)
{
    if (scalars_number(counters, "sun.os.hrt.frequency") == 1e9) {
        for (size_t i = 0; i < counters->count; i++) {
            if (counters->items[i].unit == UNIT_TICKS) {
                counters->items[i].unit = UNIT_NANOSECONDS;
            }
        }
    }
}

bool perfdata_is_starting(const void *bytes, size_t length)
{
    static const uint8_t zeros[PERFDATA_HEADER_SIZE] = {0};
    struct cursor cursor = cursor_over(bytes, length);
    struct header header;
    if (read_header(&cursor, &header)) {
        return !header.accessible;
    }
    return length == 0 || memcmp(bytes, zeros, length < sizeof zeros ? length : sizeof zeros) == 0;
}

enum perfdata_state perfdata_decode(struct perfdata_index *index, const void *bytes, size_t length,
                                    struct scalars *counters, struct error *err)
{
    struct cursor cursor = cursor_over(bytes, length);
    struct header header;
    const bool has_header = read_header(&cursor, &header);
    if (index->walked == 0 && perfdata_is_starting(bytes, length)) {
        error_set(err, "the JVM has not finished starting");
        return PERFDATA_STARTING;
    }
    if (!has_header) {
        error_set(err,
                  length < PERFDATA_HEADER_SIZE ? "it is cut short: %zu bytes"
                                                : "its %zu bytes do not start as counters do",
                  length);
        return PERFDATA_DAMAGED;
    }
    struct cursor image = cursor_over(bytes, header.used);
    image.big_endian = cursor.big_endian;
    const size_t known = index->count;
    if (!check_header(&header, length, err) ||
        !index_new_entries(index, image, &header, counters, err)) {
        return PERFDATA_DAMAGED;
    }
    for (size_t i = 0; i < index->count; i++) {
        read_value(&index->entries[i], image, &counters->items[index->entries[i].slot]);
    }
    if (index->count > known) {
        name_the_tick_unit(counters);
    }
    struct scalar *overflow = header.overflow > 0
                                  ? scalars_add(counters, PERFDATA_OVERFLOW, UNIT_BYTES, KIND_GAUGE)
                                  : NULL;
    if (overflow != NULL) {
        scalar_set_integer(overflow, header.overflow);
    }
    return PERFDATA_READY;
}

bool perfdata_keep_up(const struct perfdata_index *index, const void *bytes, size_t length,
                      bool is_idle, struct patch *patch)
{
    struct cursor image = cursor_over(bytes, length);
    struct header header;
    if (!read_header(&image, &header) || header.entry_count != index->walked) {
        return false;
    }
    image = (struct cursor){.next = bytes, .left = length, .big_endian = image.big_endian};
    for (const struct perfdata_entry *entry = index->entries; entry < index->entries + index->count;
         entry++) {
        if (entry->is_text) {
            continue;
        }
        const uint64_t number = cursor_field(&image, (int64_t)entry->data_offset, sizeof number);
        const bool may_move = entry->is_clock || (entry->is_steady && !is_idle);
        if (image.failed || (!may_move && number != entry->number)) {
            return false;
        }
        if (may_move) {
            patch_counter(patch, entry->key, (int64_t)number);
        }
    }
    return true;
}

void perfdata_index_free(struct perfdata_index *index)
{
    free(index->entries);
    *index = (struct perfdata_index){0};
}
