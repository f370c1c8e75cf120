/* The JDK counts direct buffers in static fields of java.nio.Bits, as its BufferPoolMXBean does. */
#include "source/jvm/objects/direct_buffers.h"

#include "base/memory.h"
#include "source/jvm/areas/jvm_areas.h"
#include "source/jvm/memory/hotspot.h"
#include "source/jvm/vm/classes.h"
#include "source/jvm/vm/objects.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WANTED_CLASS "java/nio/Bits"
/* A step takes about two microseconds. */
enum { STEPS_AT_ONCE = 2000, MAX_STEPS = 1 << 20, OBJECT_SIZE = 24 };

/* Follows a list of classes, to which the JVM adds at the front, a stretch at a time. */
struct class_search {
    uint64_t head; /* where the pointer to the first is */
    int64_t link;
    uint64_t searched; /* the first class of the last whole search */
    uint64_t first;    /* of the search under way */
    uint64_t next;     /* 0 between searches */
    size_t steps;
};

struct direct {
    struct objects objects;
    struct range heap; /* empty under ZGC, whose range holds more than the heap */
    struct class_search search;
    uint64_t bits;
    int64_t used, count, max; /* in the class's mirror */
    uint64_t atomic_long;
    int64_t value;
};

static bool is_wanted_class(const struct vm *vm, uint64_t symbol)
{
    char name[sizeof WANTED_CLASS - 1];
    return vm_number(vm, symbol, "Symbol::_length", sizeof(uint16_t)) == sizeof name &&
           reader_read(vm_reader(vm), vm_member(vm, symbol, "Symbol::_body"), name, sizeof name) &&
           memcmp(name, WANTED_CLASS, sizeof name) == 0;
}

/* The class, or 0. */
static uint64_t search_on(struct class_search *search, const struct vm *vm)
{
    const struct reader *reader = vm_reader(vm);
    if (search->next == 0) {
        search->next = search->first = reader_pointer(reader, search->head);
    }
    for (size_t i = 0; i < STEPS_AT_ONCE && search->steps < MAX_STEPS; i++, search->steps++) {
        const uint64_t klass = search->next;
        if (klass == 0 || klass == search->searched) {
            search->searched = search->first;
            search->next = 0;
            break;
        }
        if (is_wanted_class(vm, vm_follow(vm, klass, "Klass::_name"))) {
            return klass;
        }
        search->next = reader_pointer(reader, vm_at(klass, search->link));
    }
    return 0;
}

/* Among the boot loader's classes or, where that list is not exported, the subclasses of Object. */
static struct class_search begin_search(const struct vm *vm)
{
    const uint64_t object = class_well_known(vm, "Object");
    const uint64_t loader = vm_follow(vm, object, "Klass::_class_loader_data");
    const struct class_search by_loader = {
        .head = vm_member(vm, loader, "ClassLoaderData::_klasses"),
        .link = vm_offset(vm, "Klass::_next_link"),
    };
    const struct class_search by_parent = {
        .head = vm_member(vm, object, "Klass::_subklass"),
        .link = vm_offset(vm, "Klass::_next_sibling"),
    };
    return by_loader.head != 0 && by_loader.link >= 0 ? by_loader : by_parent;
}

static int64_t either_field(const struct vm *vm, uint64_t klass, const char *name,
                            const char *old_name)
{
    const int64_t offset = class_field_offset(vm, klass, name);
    return offset >= 0 ? offset : class_field_offset(vm, klass, old_name);
}

static void find_fields(struct direct *direct, const struct vm *vm)
{
    direct->used = either_field(vm, direct->bits, "RESERVED_MEMORY", "reservedMemory");
    direct->count = either_field(vm, direct->bits, "COUNT", "count");
    direct->max = either_field(vm, direct->bits, "MAX_MEMORY", "maxMemory");
}

static uint64_t find_mirror(const struct direct *direct, const struct vm *vm)
{
    uint64_t mirror = vm_follow(vm, direct->bits, "Klass::_java_mirror");
    /* From JDK 10 the class holds a handle, which lies outside the heap. */
    if (mirror - direct->heap.address >= direct->heap.length) {
        mirror = reader_pointer(vm_reader(vm), mirror);
    }
    return forwarding_resolve(&direct->objects.forwarding, mirror);
}

/* NaN when a collection has just moved the mirror or the AtomicLong. */
static double read_counter(struct direct *direct, const struct vm *vm, uint64_t field)
{
    uint8_t bytes[OBJECT_SIZE] = {0};
    struct cursor reference = cursor_over(bytes, sizeof bytes);
    if (!reader_read(vm_reader(vm), field, bytes, direct->objects.reference_size)) {
        return NAN;
    }
    const uint64_t address = objects_reference(&direct->objects, &reference, 0);
    struct cursor object = cursor_over(bytes, sizeof bytes);
    if (!reader_read(vm_reader(vm), address, bytes, 2 * WORD_SIZE)) {
        return NAN;
    }
    const uint64_t klass = objects_class(&direct->objects, &object);
    if (direct->atomic_long == 0) {
        direct->value = class_field_offset(vm, klass, "value");
        direct->atomic_long = direct->value >= 0 ? klass : 0;
    }
    const double value = reader_number(vm_reader(vm), vm_at(address, direct->value), WORD_SIZE);
    return klass == direct->atomic_long && value < 0x1p52 ? value : (double)NAN;
}

static void mark_stale(struct frame *part, const char *name)
{
    const double last = frame_number(part, name);
    scalar_qualify(frame_set(part, name, last), isnan(last) ? QUALITY_ABSENT : QUALITY_STALE,
                   "a collection is moving the JDK's counters of them");
}

static void publish_counters(struct direct *direct, const struct vm *vm, struct frame *part)
{
    const uint64_t mirror = find_mirror(direct, vm);
    const double used = read_counter(direct, vm, vm_at(mirror, direct->used));
    const double count = read_counter(direct, vm, vm_at(mirror, direct->count));
    const double max = reader_number(vm_reader(vm), vm_at(mirror, direct->max), WORD_SIZE);
    if (isnan(used + count) || find_mirror(direct, vm) != mirror) {
        if (direct->atomic_long == 0) {
            frame_set_absent(part, "direct.used",
                             "this JDK's counters of them were not recognised");
            frame_set(part, "direct.count", NAN);
        } else {
            mark_stale(part, "direct.used");
            mark_stale(part, "direct.count");
        }
        return;
    }
    frame_set(part, "direct.used", used);
    frame_set(part, "direct.count", count);
    frame_set(part, "direct.max", max);
}

static bool sample_source(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    struct direct *direct = state;
    const struct vm *vm = landmarks_vm(context, err);
    if (vm == NULL || context->last) {
        return vm != NULL;
    }
    if (direct->bits == 0 && (direct->bits = search_on(&direct->search, vm)) != 0) {
        find_fields(direct, vm);
    }
    if (direct->bits != 0) {
        publish_counters(direct, vm, part);
    } else if (direct->search.searched != 0) {
        /* The first direct buffer loads the class. */
        frame_set(part, "direct.used", 0);
        frame_set(part, "direct.count", 0);
    } else {
        frame_set_absent(part, "direct.used", "still looking for the JDK's counters of them");
    }
    return true;
}

static void *open_source(const struct source_context *context, struct error *err)
{
    const struct vm *vm = landmarks_vm(context, err);
    if (vm == NULL) {
        return NULL;
    }
    const struct class_search search = begin_search(vm);
    if (search.head == 0 || search.link < 0 || vm_offset(vm, "Symbol::_body") < 0) {
        error_set(err, "this JVM does not export its list of classes");
        return NULL;
    }
    struct direct *direct = memory_alloc(1, sizeof *direct);
    direct->objects = objects_layout(vm);
    direct->heap = vm_flag(vm, "UseZGC") == 1 ? (struct range){0} : vm_heap_range(vm);
    direct->search = search;
    return direct;
}

static const char *const provided[] = {"direct.used", NULL};

const struct source_ops direct_buffers_source = {
    .name = "buffers",
    .reads = "direct buffers, from the JVM's memory",
    .pace = PACE_DEFERRED,
    .period = 1,
    .needs = REQUEST_READ_MEMORY,
    .enabler = HOTSPOT_ENABLER,
    .provides = provided,
    .open = open_source,
    .sample = sample_source,
    .close = free,
};
