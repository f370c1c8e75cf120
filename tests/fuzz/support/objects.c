/* A made-up JVM with five classes. The input is its heap; its last bytes also damage the classes.
 */
#include "fuzz/support/promises.h"
#include "fuzz/support/targets.h"
#include "source/jvm/objects/class_table.h"
#include "source/jvm/objects/heap_trace.h"
#include "support/testing.h"
#include "unit/source/support/fake_jvm.h"

#include <sys/param.h>

enum { CLASSES = FAKE_BASE + 0x60000, CLASS_SIZE = 0x100, PATCH_SIZE = 12, MOST_HEAP = 64 << 10 };
enum { LAYOUT = 8, SUBCLASS = 16, SIBLING = 24, MIRROR = 56, MAP_SIZE = 80, MAPS = 96 };
enum { MIRROR_SIZE_AT = 16, STATICS_COUNT_AT = 20 };

struct heap_bytes {
    const struct reader *rest;
    const uint8_t *bytes;
    size_t length;
};

static size_t copy(const struct reader *reader, const struct range *ranges, size_t count,
                   void *into)
{
    const struct heap_bytes *heap = reader->context;
    size_t copied = 0;
    for (size_t i = 0, whole = 0; i < count && copied == whole; whole += ranges[i++].length) {
        const uint64_t offset = ranges[i].address - FAKE_HEAP_START;
        if (offset >= (uint64_t)FAKE_REGIONS * FAKE_REGION_SIZE) {
            copied += heap->rest->copy(heap->rest, &ranges[i], 1, (uint8_t *)into + copied);
            continue;
        }
        /* Nothing above a region's top may be read, but for the word that tells where an object
         * went. */
        const size_t at = offset % FAKE_REGION_SIZE;
        const size_t length = at < heap->length ? MIN(ranges[i].length, heap->length - at) : 0;
        require(length == ranges[i].length || ranges[i].length <= WORD_SIZE);
        memcpy((uint8_t *)into + copied, heap->bytes + MIN(at, heap->length), length);
        copied += length;
    }
    return copied;
}

static void add_classes(struct fake_jvm *jvm)
{
    static const struct {
        const char *name;
        uint64_t offset;
    } fields[] = {
        {"Klass::_layout_helper", LAYOUT},
        {"Klass::_subklass", SUBCLASS},
        {"Klass::_next_sibling", SIBLING},
        {"InstanceKlass::_array_klasses", 32},
        {"ArrayKlass::_higher_dimension", 40},
        {"Klass::_name", 48},
        {"Klass::_java_mirror", MIRROR},
        {"Klass::_super", 64},
        {"Klass::_vtable_len", 72},
        {"InstanceKlass::_itable_len", 76},
        {"InstanceKlass::_nonstatic_oop_map_size", MAP_SIZE},
        {"Symbol::_length", 0},
        {"Symbol::_body", 2},
        {"ThreadLocalAllocBuffer::_end", 16},
    };
    /* Object, Class, a pair of references, byte[] and Object[]. */
    static const uint32_t layouts[] = {16, 24, 32, 0xC0100800, 0x80100C03};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        fake_export(jvm, FAKE_FIELDS, fields[i].name, fields[i].offset);
    }
    fake_export(jvm, FAKE_TYPES, "InstanceKlass", MAPS);
    fake_export_static(jvm, "java_lang_Class::_oop_size_offset", MIRROR_SIZE_AT);
    fake_export_static(jvm, "java_lang_Class::_static_oop_field_count_offset", STATICS_COUNT_AT);
    fake_export_static(jvm, "vmClasses::_klasses[static_cast<int>(vmClassID::Object_klass_knum)]",
                       CLASSES);
    fake_export_static(jvm, "vmClasses::_klasses[static_cast<int>(vmClassID::Class_klass_knum)]",
                       CLASSES + CLASS_SIZE);
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        const uint64_t klass = CLASSES + i * CLASS_SIZE;
        fake_put(jvm, klass + LAYOUT, layouts[i]);
        fake_put(jvm, klass + (i == 0 ? SUBCLASS : SIBLING),
                 i + 1 < COUNT_OF(layouts) ? klass + CLASS_SIZE : 0);
        fake_put(jvm, klass + MIRROR, i == 0 ? FAKE_HEAP_START : 0);
        fake_put(jvm, klass + MAP_SIZE, i == 2);
        fake_put(jvm, klass + MAPS, UINT64_C(2) << 32 | 16);
    }
    fake_put(jvm, jvm->used_sum - WORD_SIZE, FAKE_REGIONS * FAKE_REGION_SIZE / WORD_SIZE);
}

static void check_census(struct heap_probe *probe, const struct census *census, struct frame *frame)
{
    class_table_fill(frame_begin_table(frame, "classes"), &probe->classes, &census->tally,
                     &(struct class_extras){.live = &census->tally}, 2);
    double bytes = census->tally.unread;
    for (size_t i = 0; i < census->tally.capacity; i++) {
        require(census->tally.items[i].live_bytes <= census->tally.items[i].bytes);
        bytes += census->tally.items[i].bytes;
    }
    require(census->is_sampled || bytes <= (double)probe->used + FAKE_REGION_SIZE);
}

static void examine(struct heap_probe *probe)
{
    struct object_scan *scan = object_scan_new(probe);
    struct frame *frame = frame_new();
    struct census census = {0};
    struct scan_progress progress = {0};
    struct error err;
    uint64_t seed = 1;
    if (census_walk(&census, scan, &progress, &err)) {
        check_census(probe, &census, frame);
        require(census_sample(&census, scan, (struct range){0, UINT64_MAX}, 4, &seed, &err));
        check_census(probe, &census, frame);
        struct class_shapes shapes;
        struct heap_trace trace = {.tree.shapes = &shapes};
        class_shapes_open(&shapes, &probe->classes);
        heap_trace_run(&trace, probe, 1, &progress);
        holder_tree_publish(&trace.tree, frame_begin_table(frame, "holders"));
        heap_trace_free(&trace);
        class_shapes_close(&shapes);
        check_frame(frame);
    } else {
        check_error(&err);
    }
    tally_free(&census.tally);
    frame_free(frame);
    object_scan_free(scan);
}

void fuzz_objects(const uint8_t *bytes, size_t length)
{
    static const uint32_t tags[] = {FAKE_TAG_OLD, FAKE_TAG_EDEN, FAKE_TAG_HUMONGOUS};
    struct fake_jvm *jvm = fake_jvm_new(NULL);
    const struct heap_bytes heap = {&jvm->reader, bytes,
                                    MIN(length, MOST_HEAP) / WORD_SIZE * WORD_SIZE};
    const struct reader reader = {.copy = copy, .context = &heap};
    add_classes(jvm);
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        fake_set_region(jvm, i, tags[i], heap.length);
    }
    struct cursor patch = cursor_slice(cursor_over(bytes, length), length - PATCH_SIZE, PATCH_SIZE);
    const uint64_t place = CLASSES + cursor_u32(&patch) % (5 * CLASS_SIZE);
    fake_put(jvm, place, fake_get(jvm, place) ^ cursor_u64(&patch));
    struct error err;
    assert_ok(fake_open(jvm, &err), &err);
    struct vm *vm = vm_through(jvm->described.vm, &reader);
    struct heap_probe *probe = heap_probe_open(vm, NULL, &err);
    assert_ok(probe != NULL, &err);
    examine(probe);
    heap_probe_close(probe);
    free(vm);
    fake_jvm_free(jvm);
}
