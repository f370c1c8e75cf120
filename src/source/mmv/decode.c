#include "source/mmv/mmv.h"

#include "base/cursor.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    NEWEST_VERSION = 3,
    HEADER_SIZE = 40,
    VALUE_SIZE = 32,
    SHORT_NAME_SIZE = 64,
    STRING_SIZE = 256,
    INSTANCE_NAME_OFFSET = 16,
    SECTION_OF_VALUES = 4,
    FLAG_SENTINELS = 4,
    SEMANTICS_COUNTER = 1,
    MAX_SECTIONS = 64,
};

enum value_type {
    TYPE_I32,
    TYPE_U32,
    TYPE_I64,
    TYPE_U64,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_STRING,
    TYPE_ELAPSED = 9,
};

struct file {
    struct cursor bytes;
    uint32_t version;
    bool sentinels; /* an extreme number stands for no value */
    double wall;
};

bool mmv_has_magic(const uint8_t *bytes, size_t length)
{
    return length >= sizeof "MMV" && memcmp(bytes, "MMV", sizeof "MMV") == 0;
}

static struct cursor from_offset(const struct file *file, uint64_t offset)
{
    struct cursor cursor = file->bytes;
    cursor_take(&cursor, offset);
    return cursor;
}

static bool take_text(struct cursor *cursor, size_t size, char text[STRING_SIZE + 1])
{
    const uint8_t *bytes = cursor_take(cursor, size);
    text_copy_bytes(text, STRING_SIZE + 1, bytes != NULL ? (const char *)bytes : "", size);
    return bytes != NULL;
}

/* Version 1 holds a name in place; later ones point to a longer string. */
static bool take_name(const struct file *file, struct cursor *cursor, char name[STRING_SIZE + 1])
{
    if (file->version == 1) {
        return take_text(cursor, SHORT_NAME_SIZE, name);
    }
    struct cursor string = from_offset(file, cursor_u64(cursor));
    return take_text(&string, STRING_SIZE, name) && !cursor->failed;
}

/* Four bits each, from the top: the powers of space, time and count, then their scales. */
static enum unit unit_of(uint32_t dimension)
{
    switch (dimension >> 8) {
    case 0x100000:
        return UNIT_BYTES;
    case 0x010000:
        return UNIT_NANOSECONDS;
    case 0x010030:
        return UNIT_SECONDS;
    case 0x001000:
        return UNIT_COUNT;
    case 0x1F0030:
        return UNIT_BYTES_PER_SECOND;
    case 0x0F1030:
        return UNIT_PER_SECOND;
    default:
        return UNIT_NONE;
    }
}

static void set_integer(const struct file *file, struct scalar *counter, int64_t integer,
                        bool is_sentinel)
{
    scalar_set_integer(counter, integer);
    if (file->sentinels && is_sentinel) {
        scalar_qualify(counter, QUALITY_ABSENT, "the program has not set it");
    }
}

/* Microseconds; while an interval is open, `extra` is minus the wall clock at its start. */
static void set_elapsed(const struct file *file, struct scalar *counter, int64_t ended,
                        int64_t extra)
{
    const double open = extra < 0 ? fmax(file->wall * 1e6 + (double)extra, 0) : 0;
    counter->unit = UNIT_SECONDS;
    scalar_set_number(counter, round_to_microseconds(((double)ended + open) / 1e6));
    if (extra < 0 && isnan(file->wall)) {
        scalar_qualify(counter, QUALITY_LOWER_BOUND, "an interval was still open");
    }
}

static void set_value(const struct file *file, struct scalar *counter, uint32_t type,
                      struct cursor value, uint64_t extra)
{
    char text[STRING_SIZE + 1];
    struct cursor string = from_offset(file, extra);
    const bool is_narrow = type == TYPE_I32 || type == TYPE_U32 || type == TYPE_FLOAT;
    const union {
        uint64_t bits;
        double number;
    } word = {.bits = is_narrow ? cursor_u32(&value) : cursor_u64(&value)};
    const union {
        uint32_t bits;
        float number;
    } narrow = {.bits = (uint32_t)word.bits};
    if (type == TYPE_I32) {
        set_integer(file, counter, (int32_t)narrow.bits, (int32_t)narrow.bits == INT32_MIN);
    } else if (type == TYPE_U32) {
        set_integer(file, counter, narrow.bits, narrow.bits == UINT32_MAX);
    } else if (type == TYPE_U64 && word.bits > INT64_MAX &&
               !(file->sentinels && word.bits == UINT64_MAX)) {
        scalar_set_number(counter, (double)word.bits);
    } else if (type == TYPE_I64 || type == TYPE_U64) {
        set_integer(file, counter, (int64_t)word.bits,
                    word.bits == (type == TYPE_I64 ? (uint64_t)INT64_MIN : UINT64_MAX));
    } else if (type == TYPE_FLOAT || type == TYPE_DOUBLE) {
        scalar_set_number(counter, type == TYPE_FLOAT ? (double)narrow.number : word.number);
    } else if (type == TYPE_ELAPSED) {
        set_elapsed(file, counter, (int64_t)word.bits, (int64_t)extra);
    } else if (type == TYPE_STRING && take_text(&string, STRING_SIZE, text)) {
        scalar_set_text(counter, text);
    } else {
        scalar_qualify(counter, QUALITY_ABSENT, "its type is not one that heaptop reads");
    }
}

static bool decode_value(const struct file *file, struct cursor *values, struct scalars *counters)
{
    const struct cursor value = *values;
    cursor_u64(values);
    const uint64_t extra = cursor_u64(values);
    struct cursor metric = from_offset(file, cursor_u64(values));
    const uint64_t instance_offset = cursor_u64(values);
    char metric_name[STRING_SIZE + 1];
    char instance_name[STRING_SIZE + 1] = "";
    struct cursor instance = from_offset(file, instance_offset);
    cursor_take(&instance, INSTANCE_NAME_OFFSET);
    if (values->failed || !take_name(file, &metric, metric_name) ||
        (instance_offset != 0 && !take_name(file, &instance, instance_name))) {
        return false;
    }
    cursor_u32(&metric);
    const uint32_t type = cursor_u32(&metric);
    const enum kind kind = cursor_u32(&metric) == SEMANTICS_COUNTER ? KIND_COUNTER : KIND_GAUGE;
    const enum unit unit = unit_of(cursor_u32(&metric));
    char name[NAME_MAX_SIZE];
    snprintf(name, sizeof name, "%s%s%s", metric_name, instance_offset != 0 ? "." : "",
             instance_name);
    struct scalar *counter =
        metric.failed ? NULL
                      : scalars_add(counters, name, unit, type == TYPE_STRING ? KIND_TEXT : kind);
    if (counter != NULL) {
        set_value(file, counter, type, value, extra);
    }
    return counter != NULL;
}

/* Sections may overlap, so `room` counts down the values that the file could hold in all. */
static bool decode_section(const struct file *file, struct cursor *sections, size_t *room,
                           struct scalars *counters, struct error *err)
{
    const uint32_t type = cursor_u32(sections);
    const uint32_t count = cursor_u32(sections);
    struct cursor values = from_offset(file, cursor_u64(sections));
    if (sections->failed || (type == SECTION_OF_VALUES && count > values.left / VALUE_SIZE)) {
        return error_set(err, "it is cut short");
    }
    for (uint32_t i = 0; type == SECTION_OF_VALUES && i < count; i++) {
        if ((*room)-- == 0 || !decode_value(file, &values, counters)) {
            return error_set(err, "value %u points outside it, or is one too many", i + 1);
        }
    }
    return true;
}

bool mmv_decode(const uint8_t *bytes, size_t length, double wall, struct scalars *counters,
                struct error *err)
{
    if (length < HEADER_SIZE || !mmv_has_magic(bytes, length)) {
        return error_set(err, "its header is missing or cut short");
    }
    /* The file has the byte order of the machine that wrote it, and a version is a small number. */
    struct file file = {.bytes = cursor_over(bytes, length), .wall = wall};
    file.bytes.big_endian = bytes[sizeof "MMV"] == 0;
    struct cursor header = from_offset(&file, sizeof "MMV");
    file.version = cursor_u32(&header);
    const uint64_t begun = cursor_u64(&header);
    const uint64_t finished = cursor_u64(&header);
    const uint32_t section_count = cursor_u32(&header);
    file.sentinels = (cursor_u32(&header) & FLAG_SENTINELS) != 0;
    if (file.version < 1 || file.version > NEWEST_VERSION) {
        return error_set(err, "its version is %u, and heaptop reads 1 to %d", file.version,
                         NEWEST_VERSION);
    }
    if (begun != finished) {
        return error_set(err, "its program has not finished writing it");
    }
    if (section_count > MAX_SECTIONS) {
        return error_set(err, "it claims %u sections", section_count);
    }
    struct cursor sections = from_offset(&file, HEADER_SIZE);
    size_t room = length / VALUE_SIZE;
    for (uint32_t i = 0; i < section_count; i++) {
        if (!decode_section(&file, &sections, &room, counters, err)) {
            return false;
        }
    }
    return true;
}
