#include "source/jvm/memory/thread_names.h"

#include "base/memory.h"
#include "base/text.h"
#include "source/jvm/vm/classes.h"

enum { MAX_FIELD_OFFSET = 1024, LONGEST_NAME = 1 << 16 };
enum { WAITS_WITH_TIMEOUT = 0x20 };
enum { HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00, SURROGATE_BITS = 10 };

/* The values are JVMTI's thread state bits, which a specification fixes. */
static const struct {
    uint64_t status;
    const char *word;
} states[] = {
    {0x005, "running"}, {0x0E1, "sleeping"}, {0x191, "waiting"}, {0x1A1, "waiting"},
    {0x291, "parked"},  {0x2A1, "parked"},   {0x401, "blocked"}, {0x002, "ending"},
};

static int64_t field_offset(const struct vm *vm, const char *symbols, const char *owner,
                            const char *field)
{
    const double known = reader_number(vm_reader(vm), vm_static(vm, symbols), sizeof(int32_t));
    const int64_t offset =
        known > 0 ? (int64_t)known : class_field_offset(vm, class_well_known(vm, owner), field);
    return offset < MAX_FIELD_OFFSET ? offset : VM_NO_OFFSET;
}

void thread_names_open(struct thread_names *names, const struct vm *vm,
                       const struct objects *objects)
{
    *names = (struct thread_names){
        .reader = vm_reader(vm),
        .objects = *objects,
        .behind_handle = vm_offset(vm, "OopHandle::_obj") >= 0,
        .string_class = class_well_known(vm, "String"),
        .object_offset = vm_offset(vm, "JavaThread::_threadObj"),
        .owner_offset = field_offset(vm, "java_lang_Thread::_eetop_offset", "Thread", "eetop"),
        .name_offset = field_offset(vm, "java_lang_Thread::_name_offset", "Thread", "name"),
        .blocker_offset = class_field_offset(vm, class_well_known(vm, "Thread"), "parkBlocker"),
        .holder_offset = field_offset(vm, "java_lang_Thread::_holder_offset", "Thread", "holder"),
        .value_offset =
            field_offset(vm, "java_lang_String::_value_offset java_lang_String::value_offset",
                         "String", "value"),
        .coder_offset =
            field_offset(vm, "java_lang_String::_coder_offset java_lang_String::coder_offset",
                         "String", "coder"),
    };
    names->status_offset =
        field_offset(vm,
                     "java_lang_Thread_FieldHolder::_thread_status_offset "
                     "java_lang_Thread::_thread_status_offset",
                     names->holder_offset >= 0 ? "Thread_FieldHolder" : "Thread", "threadStatus");
}

/* Reads `length` bytes at each thread's `next`: range i belongs to thread i. */
static void read_next(struct thread_names *names, const struct thread_description *threads,
                      size_t count, int64_t offset, size_t length)
{
    batch_clear(&names->batch);
    for (size_t i = 0; i < count; i++) {
        batch_add(&names->batch, vm_at(threads[i].next, offset), length);
    }
    batch_run(&names->batch, names->reader);
}

static void follow_pointers(struct thread_names *names, struct thread_description *threads,
                            size_t count, int64_t offset)
{
    read_next(names, threads, count, offset, WORD_SIZE);
    for (size_t i = 0; i < count; i++) {
        threads[i].next = batch_word(&names->batch, i);
    }
}

static void read_thread_objects(struct thread_names *names, struct thread_description *threads,
                                size_t count)
{
    read_next(names, threads, count, 0,
              VM_EXTENT(names->owner_offset, names->name_offset, names->holder_offset,
                        names->blocker_offset));
    for (size_t i = 0; i < count; i++) {
        struct thread_description *thread = &threads[i];
        struct cursor object = batch_bytes(&names->batch, i);
        /* A Thread points back at its JavaThread, which tells it from whatever took its place. */
        object.failed = cursor_field(&object, names->owner_offset, WORD_SIZE) != thread->address;
        thread->status_holder = object.failed ? 0 : thread->next;
        thread->next = objects_reference(&names->objects, &object, names->name_offset);
        if (names->holder_offset >= 0) {
            thread->status_holder =
                objects_reference(&names->objects, &object, names->holder_offset);
        }
        thread->blocker = objects_reference(&names->objects, &object, names->blocker_offset);
    }
}

static void read_states(struct thread_names *names, struct thread_description *threads,
                        size_t count)
{
    batch_clear(&names->batch);
    for (size_t i = 0; i < count; i++) {
        batch_add(&names->batch, vm_at(threads[i].status_holder, names->status_offset),
                  sizeof(int32_t));
    }
    batch_run(&names->batch, names->reader);
    for (size_t i = 0; i < count; i++) {
        const uint64_t status = batch_word(&names->batch, i);
        threads[i].state = NULL;
        threads[i].is_timed = (status & WAITS_WITH_TIMEOUT) != 0;
        for (size_t state = 0; state < COUNT_OF(states); state++) {
            if (states[state].status == status) {
                threads[i].state = states[state].word;
            }
        }
    }
}

static void read_strings(struct thread_names *names, struct thread_description *threads,
                         size_t count)
{
    read_next(names, threads, count, 0,
              VM_EXTENT(OBJECT_CLASS_OFFSET, names->value_offset, names->coder_offset));
    for (size_t i = 0; i < count; i++) {
        struct cursor string = batch_bytes(&names->batch, i);
        const uint64_t coder =
            names->coder_offset >= 0 ? cursor_field(&string, names->coder_offset, 1) : 1;
        const bool is_string =
            objects_class(&names->objects, &string) == names->string_class && coder <= 1;
        threads[i].wide = coder == 1;
        threads[i].next =
            is_string ? objects_reference(&names->objects, &string, names->value_offset) : 0;
    }
}

/* Before strings had a coder, the array held chars rather than bytes. */
static size_t element_size(const struct thread_names *names)
{
    return names->coder_offset >= 0 ? 1 : 2;
}

static bool holds_characters(struct thread_names *names, struct cursor *array)
{
    const uint64_t klass = objects_class(&names->objects, array);
    if (!array->failed && klass != names->array_class) {
        const struct array_layout layout =
            objects_array_layout(&names->objects, names->reader, klass);
        if (layout.data_offset >= 0 && layout.element_size == element_size(names)) {
            names->array_class = klass;
            names->data_offset = layout.data_offset;
        }
    }
    return !array->failed && klass != 0 && klass == names->array_class;
}

static void read_characters(struct thread_names *names, struct thread_description *threads,
                            size_t count)
{
    const int64_t length_offset = names->objects.array_length_offset;
    read_next(names, threads, count, 0, (size_t)length_offset + sizeof(int32_t));
    for (size_t i = 0; i < count; i++) {
        struct cursor array = batch_bytes(&names->batch, i);
        const uint64_t size =
            holds_characters(names, &array)
                ? cursor_field(&array, length_offset, sizeof(int32_t)) * element_size(names)
                : 0;
        const size_t enough = 2 * THREAD_NAME_SIZE;
        threads[i].length = size > LONGEST_NAME ? 0 : size < enough ? size : enough;
    }
    batch_clear(&names->batch);
    for (size_t i = 0; i < count; i++) {
        batch_add(&names->batch, vm_at(threads[i].next, names->data_offset), threads[i].length);
    }
    batch_run(&names->batch, names->reader);
    for (size_t i = 0; i < count; i++) {
        java_string_decode(batch_bytes(&names->batch, i), threads[i].wide, threads[i].name,
                           sizeof threads[i].name);
    }
}

void thread_names_read(struct thread_names *names, struct thread_description *threads, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        threads[i].next = threads[i].address;
    }
    follow_pointers(names, threads, count, names->object_offset);
    if (names->behind_handle) {
        follow_pointers(names, threads, count, 0);
    }
    for (size_t i = 0; i < count; i++) {
        threads[i].next = forwarding_resolve(&names->objects.forwarding, threads[i].next);
    }
    read_thread_objects(names, threads, count);
    read_states(names, threads, count);
    read_strings(names, threads, count);
    read_characters(names, threads, count);
}

void thread_names_read_object(struct thread_names *names, uint64_t object,
                              char name[THREAD_NAME_SIZE])
{
    struct cursor fields =
        batch_fetch(&names->batch, names->reader, object, VM_EXTENT(names->name_offset));
    struct thread_description thread = {
        .next = objects_reference(&names->objects, &fields, names->name_offset)};
    read_strings(names, &thread, 1);
    read_characters(names, &thread, 1);
    text_copy(name, THREAD_NAME_SIZE, thread.name);
}

void thread_names_free(struct thread_names *names)
{
    batch_free(&names->batch);
}

static uint32_t take_utf16(struct cursor *bytes)
{
    const uint32_t unit = cursor_u16(bytes);
    if (unit >> (SURROGATE_BITS + 1) != HIGH_SURROGATE >> (SURROGATE_BITS + 1)) {
        return unit;
    }
    struct cursor after = *bytes;
    const uint32_t low = cursor_u16(&after) - (uint32_t)LOW_SURROGATE;
    if (unit >= LOW_SURROGATE || low >> SURROGATE_BITS != 0) {
        return '?';
    }
    *bytes = after;
    return 0x10000 + ((unit - HIGH_SURROGATE) << SURROGATE_BITS | low);
}

void java_string_decode(struct cursor bytes, bool wide, char *text, size_t size)
{
    char utf8[THREAD_NAME_SIZE + UTF8_MAX_BYTES];
    size_t length = 0;
    while (length < THREAD_NAME_SIZE) {
        const uint32_t character = wide ? take_utf16(&bytes) : cursor_u8(&bytes);
        if (bytes.failed) {
            break;
        }
        length += utf8_put(character != 0 ? character : '?', utf8 + length);
    }
    text_copy_bytes(text, size, utf8, length);
}
