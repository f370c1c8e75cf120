#include "source/jvm/vm/vm_flags.h"

#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { MAX_FLAGS = 8192, MAX_STRIDE = 256, FLAG_NAME_SIZE = 96, FLAG_VALUE_SIZE = 1024 };
enum { ORIGIN_MASK = 15 };

enum form { FORM_BOOL, FORM_SIGNED, FORM_UNSIGNED, FORM_DOUBLE, FORM_TEXT };

struct flag_type {
    const char *name;
    enum form form;
    size_t width;
};

/* Older JVMs name a flag's type; newer ones give its place in this list. */
static const struct flag_type types[] = {
    {"bool", FORM_BOOL, 1},       {"int", FORM_SIGNED, 4},     {"uint", FORM_UNSIGNED, 4},
    {"intx", FORM_SIGNED, 8},     {"uintx", FORM_UNSIGNED, 8}, {"uint64_t", FORM_UNSIGNED, 8},
    {"size_t", FORM_UNSIGNED, 8}, {"double", FORM_DOUBLE, 8},  {"ccstr", FORM_TEXT, 8},
    {"ccstrlist", FORM_TEXT, 8},
};

enum { TYPE_COUNT = COUNT_OF(types) };

static const char *const origins[ORIGIN_MASK + 1] = {
    NULL,         "command line", "environment", "flags file",    "management",
    "ergonomics", "attach",       "internal",    "runtime image",
};

static size_t type_named(struct cursor bytes)
{
    char name[FLAG_NAME_SIZE];
    batch_text(bytes, name, sizeof name);
    size_t type = 0;
    while (type < TYPE_COUNT && !text_equals(types[type].name, name)) {
        type++;
    }
    return type;
}

static struct cursor entry_at(const struct flags *flags, struct cursor array, size_t index)
{
    return cursor_slice(array, index * flags->stride, flags->stride);
}

static void index_flags(struct flags *flags, const struct reader *reader,
                        const struct flags_layout *layout, struct cursor array)
{
    struct batch texts = {0};
    for (size_t i = 0; i < flags->count; i++) {
        struct cursor entry = entry_at(flags, array, i);
        batch_add(&texts, cursor_field(&entry, layout->name, WORD_SIZE), FLAG_NAME_SIZE);
        const bool numbered = cursor_field(&entry, layout->type, sizeof(int32_t)) < TYPE_COUNT;
        batch_add(&texts, numbered ? 0 : cursor_field(&entry, layout->type, WORD_SIZE),
                  sizeof "ccstrlist");
    }
    batch_run(&texts, reader);
    for (size_t i = 0; i < flags->count; i++) {
        struct cursor entry = entry_at(flags, array, i);
        char name[FLAG_NAME_SIZE];
        batch_text(batch_bytes(&texts, 2 * i), name, sizeof name);
        const uint64_t number = cursor_field(&entry, layout->type, sizeof(int32_t));
        const size_t type =
            number < TYPE_COUNT ? number : type_named(batch_bytes(&texts, 2 * i + 1));
        const uint64_t address = cursor_field(&entry, layout->value, WORD_SIZE);
        if (name[0] != '\0' && type < TYPE_COUNT && !entry.failed) {
            *name_map_add(&flags->by_name, name) =
                (struct named){.value = address, .detail = i * TYPE_COUNT + type};
        }
    }
    batch_free(&texts);
}

void flags_read(struct flags *flags, const struct reader *reader, const struct flags_layout *layout)
{
    const uint64_t count = reader_pointer(reader, layout->count);
    if (count > MAX_FLAGS || layout->stride > MAX_STRIDE) {
        return;
    }
    flags->array = reader_pointer(reader, layout->array);
    flags->count = count;
    flags->stride = layout->stride;
    flags->origin_offset = layout->origin;
    struct batch array = {0};
    index_flags(flags, reader, layout,
                batch_fetch(&array, reader, flags->array, count * layout->stride));
    batch_free(&array);
}

void flags_free(struct flags *flags)
{
    name_map_free(&flags->by_name);
}

static const struct flag_type *type_of(const struct named *flag)
{
    return &types[flag->detail % TYPE_COUNT];
}

/* The value's bits, with the sign extended. */
static bool read_bits(const struct named *flag, const struct reader *reader, uint64_t *bits)
{
    const struct flag_type *type = type_of(flag);
    *bits = 0;
    const bool read = reader_read(reader, flag->value, bits, type->width);
    if (type->form == FORM_SIGNED && type->width == sizeof(int32_t)) {
        *bits = (uint64_t)(int32_t)*bits;
    }
    return read;
}

static double as_double(uint64_t bits)
{
    struct cursor cursor = cursor_over(&bits, sizeof bits);
    return cursor_double(&cursor);
}

double flags_number(const struct flags *flags, const struct reader *reader, const char *name)
{
    const struct named *flag = name_map_find(&flags->by_name, name);
    uint64_t bits = 0;
    if (flag == NULL || type_of(flag)->form == FORM_TEXT || !read_bits(flag, reader, &bits)) {
        return NAN;
    }
    if (type_of(flag)->form == FORM_DOUBLE) {
        return as_double(bits);
    }
    return type_of(flag)->form == FORM_SIGNED ? (double)(int64_t)bits : (double)bits;
}

static bool format_flag(const struct named *flag, const struct reader *reader, char *text,
                        size_t size)
{
    uint64_t bits = 0;
    text[0] = '\0';
    if (flag == NULL || !read_bits(flag, reader, &bits)) {
        return false;
    }
    switch (type_of(flag)->form) {
    case FORM_BOOL:
        return snprintf(text, size, "%s", bits != 0 ? "true" : "false") > 0;
    case FORM_SIGNED:
        return snprintf(text, size, "%" PRId64, (int64_t)bits) > 0;
    case FORM_UNSIGNED:
        return snprintf(text, size, "%" PRIu64, bits) > 0;
    case FORM_DOUBLE:
        return snprintf(text, size, "%g", as_double(bits)) > 0;
    case FORM_TEXT:
        break;
    }
    return bits == 0 || reader_text(reader, bits, text, size);
}

bool flags_text(const struct flags *flags, const struct reader *reader, const char *name,
                char *text, size_t size)
{
    return format_flag(name_map_find(&flags->by_name, name), reader, text, size);
}

bool flags_list(const struct flags *flags, const struct reader *reader, struct batch *scratch,
                struct table *table)
{
    const struct cursor array =
        batch_fetch(scratch, reader, flags->array, flags->count * flags->stride);
    struct column *names = table_column(table, "name");
    struct column *values = table_column(table, "value");
    struct column *setters = table_column(table, "origin");
    for (uint32_t id = 0; id < flags->by_name.names.count; id++) {
        const struct named *flag = &flags->by_name.items[id];
        struct cursor entry = entry_at(flags, array, flag->detail / TYPE_COUNT);
        const uint64_t origin =
            cursor_field(&entry, flags->origin_offset, sizeof(int32_t)) & ORIGIN_MASK;
        char value[FLAG_VALUE_SIZE];
        if (origin != 0 && format_flag(flag, reader, value, sizeof value)) {
            const size_t row = table_add_row(table);
            table_set_text(table, names, row, string_pool_get(&flags->by_name.names, id));
            table_set_text(table, values, row, value);
            table_set_text(table, setters, row, origins[origin]);
        }
    }
    return !array.failed && flags->origin_offset != VM_NO_OFFSET;
}
