#include "source/jvm/objects/class_shapes.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

enum { MOST_RUNS = 1024, MOST_TABLE_WORDS = 1 << 20, MOST_ANCESTORS = 64 };

void class_shapes_open(struct class_shapes *shapes, struct class_book *book)
{
    const struct vm *vm = book->vm;
    const uint64_t reference = class_book_find_early(book, "java.lang.ref.Reference");
    *shapes = (struct class_shapes){
        .book = book,
        .items = memory_alloc(book->count, sizeof *shapes->items),
        .referent_offset = class_field_offset(vm, reference, "referent"),
        .soft_class = class_find_subclass(vm, reference, "java/lang/ref/SoftReference"),
        .final_class = class_find_subclass(vm, reference, "java/lang/ref/FinalReference"),
    };
}

void class_shapes_close(struct class_shapes *shapes)
{
    free(shapes->items);
    free(shapes->runs);
}

/* No table exports the oop maps. They follow the class's vtable and itable. */
static void read_runs(struct class_shapes *shapes, const struct known_class *class,
                      struct class_shape *shape)
{
    const struct vm *vm = shapes->book->vm;
    const double tables =
        vm_number(vm, class->klass, "Klass::_vtable_len InstanceKlass::_vtable_len",
                  sizeof(int32_t)) +
        vm_number(vm, class->klass, "InstanceKlass::_itable_len", sizeof(int32_t));
    const double count =
        vm_number(vm, class->klass, "InstanceKlass::_nonstatic_oop_map_size", sizeof(int32_t));
    struct reference_run runs[MOST_RUNS];
    if (!(tables <= MOST_TABLE_WORDS && count > 0 && count <= MOST_RUNS) ||
        !reader_read(vm_reader(vm),
                     class->klass + vm_type_size(vm, "InstanceKlass") +
                         (uint64_t)tables * WORD_SIZE,
                     runs, (size_t)count * sizeof *runs)) {
        return;
    }
    shape->first_run = (uint32_t)shapes->run_count;
    for (size_t i = 0; i < (size_t)count; i++) {
        if (runs[i].count > 0 &&
            runs[i].offset + (uint64_t)runs[i].count * shapes->book->objects->reference_size <=
                class->size) {
            *ARRAY_ADD(shapes->runs, shapes->run_count, shapes->run_capacity) = runs[i];
            shape->run_count++;
        }
    }
}

static bool holds_softly(const struct class_shapes *shapes, uint64_t klass)
{
    const struct vm *vm = shapes->book->vm;
    for (int i = 0; i < MOST_ANCESTORS && klass != 0;
         i++, klass = vm_follow(vm, klass, "Klass::_super")) {
        if (klass == shapes->soft_class || klass == shapes->final_class) {
            return true;
        }
    }
    return false;
}

const struct class_shape *class_shapes_get(struct class_shapes *shapes, uint32_t class)
{
    static const char *const insides[] = {"Node", "Entry", "TreeBin", "Index"};
    struct class_shape *shape = &shapes->items[class];
    if (shape->is_read) {
        return shape;
    }
    struct known_class *known = &shapes->book->items[class];
    const uint32_t id = class_book_name(shapes->book, known);
    const char *name = string_pool_get(&shapes->book->names, id);
    shape->is_read = true;
    shape->is_collection = text_starts_with(name, "java.util.");
    shape->is_inside = known->kind == CLASS_REFERENCES;
    for (size_t i = 0; i < COUNT_OF(insides) && text_starts_with(name, "java."); i++) {
        shape->is_inside |= strchr(name, '$') != NULL && text_ends_with(name, insides[i]);
    }
    if (known->kind < CLASS_PRIMITIVES) {
        read_runs(shapes, known, shape);
        shape->holds_softly = shapes->referent_offset > 0 && holds_softly(shapes, known->klass);
    }
    return shape;
}
