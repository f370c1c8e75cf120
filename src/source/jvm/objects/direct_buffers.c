/* The JDK counts direct buffers in static fields of java.nio.Bits, as its BufferPoolMXBean does. */
#include "base/memory.h"
#include "source/jvm/jvm.h"
#include "source/jvm/sources.h"
#include "source/jvm/vm/classes.h"
#include "source/jvm/vm/objects.h"

#include <math.h>
#include <stdlib.h>

#define WANTED_CLASS "java/nio/Bits"
enum { OBJECT_SIZE = 24 };

struct direct {
    struct class_search search;
    uint64_t bits;
    int64_t used, count, max; /* in the class's mirror */
    uint64_t atomic_long;
    int64_t value;
};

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

/* NaN when a collection has just moved the mirror or the AtomicLong. */
static double read_counter(struct direct *direct, const struct vm *vm,
                           const struct objects *objects, uint64_t field)
{
    uint8_t bytes[OBJECT_SIZE] = {0};
    struct cursor reference = cursor_over(bytes, sizeof bytes);
    if (!reader_read(vm_reader(vm), field, bytes, objects->reference_size)) {
        return NAN;
    }
    const uint64_t address = objects_reference(objects, &reference, 0);
    struct cursor object = cursor_over(bytes, sizeof bytes);
    if (!reader_read(vm_reader(vm), address, bytes, 2 * WORD_SIZE)) {
        return NAN;
    }
    const uint64_t klass = objects_class(objects, &object);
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

static void publish_counters(struct direct *direct, const struct vm *vm,
                             const struct objects *objects, struct frame *part)
{
    const uint64_t mirror = class_mirror(vm, objects, direct->bits);
    const double used = read_counter(direct, vm, objects, vm_at(mirror, direct->used));
    const double count = read_counter(direct, vm, objects, vm_at(mirror, direct->count));
    const double max = reader_number(vm_reader(vm), vm_at(mirror, direct->max), WORD_SIZE);
    if (isnan(used + count) || class_mirror(vm, objects, direct->bits) != mirror) {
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
    const struct vm *vm = jvm_vm(context, err);
    if (vm == NULL || context->last) {
        return vm != NULL;
    }
    if (direct->bits == 0 &&
        (direct->bits = class_search_continue(&direct->search, vm, WANTED_CLASS)) != 0) {
        find_fields(direct, vm);
    }
    if (direct->bits != 0) {
        publish_counters(direct, vm, jvm_of(context)->objects, part);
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
    const struct vm *vm = jvm_vm(context, err);
    if (vm == NULL) {
        return NULL;
    }
    struct class_search search;
    if (!class_search_begin(&search, vm)) {
        error_set(err, "this JVM does not export its list of classes");
        return NULL;
    }
    struct direct *direct = memory_alloc(1, sizeof *direct);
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
    .enabler = MEMORY_ENABLER,
    .provides = provided,
    .open = open_source,
    .sample = sample_source,
    .close = free,
};
