#include "source/jvm/vm/vm_structs.h"

#include "source/jvm/vm/vm.h"

#include <stdio.h>

enum { MAX_ENTRIES = 16384, MAX_STRIDE = 256, ENTRIES_AT_ONCE = 64, NAME_PART_SIZE = 120 };

/* One of the four arrays, whose entries are themselves described by exported numbers. */
struct array {
    const struct reader *reader;
    const struct image *image;
    const char *kind;
    int64_t name;
    int64_t field_name; /* VM_NO_OFFSET unless it lists fields */
    int64_t value;
    size_t value_width;
    int64_t is_static;
    int64_t address;
};

static int64_t exported_number(const struct array *array, const char *suffix)
{
    char name[VM_NAME_SIZE];
    snprintf(name, sizeof name, "gHotSpotVM%s%s", array->kind, suffix);
    const struct named *found = name_map_find(&array->image->exports, name);
    return found != NULL ? (int64_t)reader_pointer(array->reader, found->value) : VM_NO_OFFSET;
}

static void store_entry(const struct array *array, struct cursor entry, const char *name,
                        struct name_map *map, struct name_map *statics)
{
    if (statics != NULL && cursor_field(&entry, array->is_static, sizeof(int32_t)) != 0) {
        name_map_add(statics, name)->value = cursor_field(&entry, array->address, WORD_SIZE);
        return;
    }
    const uint64_t value = cursor_field(&entry, array->value, array->value_width);
    if (!entry.failed) {
        name_map_add(map, name)->value =
            array->value_width == sizeof(int32_t) ? (uint64_t)(int32_t)value : value;
    }
}

/* Queues two names for each entry, up to the array's end. Returns the number of entries. */
static size_t queue_names(const struct array *array, const struct batch *entries,
                          struct batch *names)
{
    batch_clear(names);
    for (size_t i = 0; i < entries->count; i++) {
        struct cursor entry = batch_bytes(entries, i);
        const uint64_t name = cursor_field(&entry, array->name, WORD_SIZE);
        if (name == 0) {
            return i;
        }
        batch_add(names, name, NAME_PART_SIZE);
        batch_add(names, cursor_field(&entry, array->field_name, WORD_SIZE), NAME_PART_SIZE);
    }
    return entries->count;
}

static void join_name(const struct batch *names, size_t entry, char name[VM_NAME_SIZE])
{
    char type[NAME_PART_SIZE];
    char field[NAME_PART_SIZE];
    batch_text(batch_bytes(names, 2 * entry), type, sizeof type);
    batch_text(batch_bytes(names, 2 * entry + 1), field, sizeof field);
    snprintf(name, VM_NAME_SIZE, "%s%s%s", type, field[0] != '\0' ? "::" : "", field);
}

static void read_array(const struct array *array, struct name_map *map, struct name_map *statics)
{
    const uint64_t start = (uint64_t)exported_number(array, "s");
    const uint64_t stride = (uint64_t)exported_number(array, "EntryArrayStride");
    struct batch entries = {0};
    struct batch names = {0};
    size_t count = stride <= MAX_STRIDE ? ENTRIES_AT_ONCE : 0;
    for (size_t first = 0; count == ENTRIES_AT_ONCE && first < MAX_ENTRIES; first += count) {
        batch_clear(&entries);
        for (size_t i = 0; i < ENTRIES_AT_ONCE; i++) {
            batch_add(&entries, start + (first + i) * stride, stride);
        }
        batch_run(&entries, array->reader);
        count = queue_names(array, &entries, &names);
        batch_run(&names, array->reader);
        for (size_t i = 0; i < count; i++) {
            char name[VM_NAME_SIZE];
            join_name(&names, i, name);
            store_entry(array, batch_bytes(&entries, i), name, map, statics);
        }
    }
    batch_free(&entries);
    batch_free(&names);
}

static struct array describe(const struct reader *reader, const struct image *image,
                             const char *kind, const char *name, const char *value, size_t width)
{
    struct array array = {.reader = reader, .image = image, .kind = kind, .value_width = width};
    array.name = exported_number(&array, name);
    array.value = exported_number(&array, value);
    array.field_name = exported_number(&array, "EntryFieldNameOffset");
    array.is_static = exported_number(&array, "EntryIsStaticOffset");
    array.address = exported_number(&array, "EntryAddressOffset");
    return array;
}

void vm_structs_read(struct tables *tables, const struct reader *reader, const struct image *image)
{
    struct array array =
        describe(reader, image, "Struct", "EntryTypeNameOffset", "EntryOffsetOffset", WORD_SIZE);
    read_array(&array, &tables->offsets, &tables->statics);
    array = describe(reader, image, "Type", "EntryTypeNameOffset", "EntrySizeOffset", WORD_SIZE);
    read_array(&array, &tables->sizes, NULL);
    array = describe(reader, image, "IntConstant", "EntryNameOffset", "EntryValueOffset",
                     sizeof(int32_t));
    read_array(&array, &tables->constants, NULL);
    array =
        describe(reader, image, "LongConstant", "EntryNameOffset", "EntryValueOffset", WORD_SIZE);
    read_array(&array, &tables->constants, NULL);
}

void vm_structs_free(struct tables *tables)
{
    name_map_free(&tables->offsets);
    name_map_free(&tables->statics);
    name_map_free(&tables->sizes);
    name_map_free(&tables->constants);
}
