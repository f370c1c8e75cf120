#include "source/jvm/objects/class_book.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

enum { MAX_CLASSES = 1 << 20, MAX_NAMES = 1 << 17, MAX_KLASS_HEAD = 1024, AT_ONCE = 512 };
/* In Klass::_layout_helper. */
enum { PRIMITIVE_ARRAY_TAG = 3, TAG_SHIFT = 30, HEADER_SIZE_SHIFT = 16 };

/* Each class is a subclass of another, or an array of one. */
struct links {
    int64_t subclass, sibling, array, higher_array;
};

static uint64_t word_of(const struct objects *objects, uint64_t klass)
{
    return objects->class_size == WORD_SIZE ? klass
                                            : (klass - objects->class_base) >> objects->class_shift;
}

static void meet(struct class_book *book, uint64_t klass)
{
    const uint64_t word = word_of(book->objects, klass);
    if (klass != 0 && book->count < MAX_CLASSES &&
        key_map_get(&book->by_word, word) == KEY_MISSING) {
        key_map_set(&book->by_word, word, book->count);
        *ARRAY_ADD(book->items, book->count, book->capacity) =
            (struct known_class){.klass = klass, .name = NAME_UNREAD};
    }
}

static bool describe(struct class_book *book, size_t index, const struct links *links,
                     struct cursor head)
{
    struct known_class *class = &book->items[index];
    const uint32_t layout =
        (uint32_t)cursor_field(&head, book->objects->layout_helper_offset, sizeof layout);
    const bool is_array = layout > INT32_MAX;
    class->size =
        is_array ? layout >> HEADER_SIZE_SHIFT & UINT8_MAX : layout & ~(uint32_t)(WORD_SIZE - 1);
    if (is_array) {
        class->kind =
            layout >> TAG_SHIFT == PRIMITIVE_ARRAY_TAG ? CLASS_PRIMITIVES : CLASS_REFERENCES;
        class->element_shift = layout & 3;
    }
    meet(book, cursor_field(&head, links->sibling, WORD_SIZE));
    meet(book, cursor_field(&head, links->subclass, WORD_SIZE));
    meet(book, cursor_field(&head, is_array ? links->higher_array : links->array, WORD_SIZE));
    return !head.failed;
}

/* Its size is in a field, which has to lie within the header that is read. */
static int64_t mark_as_odd(struct class_book *book, uint64_t klass, enum class_kind kind,
                           double offset)
{
    struct known_class *class = class_book_find(book, word_of(book->objects, klass));
    if (class == NULL || !(offset > 0 && offset <= HEADER_ROOM - sizeof(uint32_t))) {
        return 0;
    }
    class->kind = kind;
    return (int64_t)offset;
}

bool class_book_read(struct class_book *book, const struct vm *vm, const struct objects *objects)
{
    const struct links links = {
        .subclass = vm_offset(vm, "Klass::_subklass"),
        .sibling = vm_offset(vm, "Klass::_next_sibling"),
        .array = vm_offset(vm, "InstanceKlass::_array_klasses"),
        .higher_array = vm_offset(vm, "ArrayKlass::_higher_dimension"),
    };
    const size_t extent = VM_EXTENT(links.subclass, links.sibling, links.array, links.higher_array,
                                    objects->layout_helper_offset);
    const double alignment = vm_flag(vm, "ObjectAlignmentInBytes");
    book->alignment = WORD_SIZE;
    while (book->alignment < 256 && (double)book->alignment < alignment) {
        book->alignment *= 2;
    }
    book->vm = vm;
    book->objects = objects;
    book->count = 0;
    key_map_clear(&book->by_word);
    memset(book->recent, 0, sizeof book->recent);
    meet(book, class_well_known(vm, "Object"));

    struct batch batch = {0};
    bool is_whole = book->count > 0 && extent <= MAX_KLASS_HEAD;
    for (size_t done = 0; is_whole && done < book->count; done += batch.count) {
        batch_clear(&batch);
        for (size_t i = done; i < book->count && i < done + AT_ONCE; i++) {
            batch_add(&batch, book->items[i].klass, extent);
        }
        batch_run(&batch, vm_reader(vm));
        for (size_t i = 0; i < batch.count; i++) {
            is_whole &= describe(book, done + i, &links, batch_bytes(&batch, i));
        }
    }
    batch_free(&batch);
    if (is_whole && book->chunk_class == 0 &&
        class_find_subclass(vm, class_well_known(vm, "Thread"), "java/lang/BaseVirtualThread") !=
            0) {
        book->chunk_class = class_book_find_early(book, "jdk.internal.vm.StackChunk");
    }
    book->chunk_size_offset =
        mark_as_odd(book, book->chunk_class, CLASS_STACK_CHUNK,
                    (double)class_field_offset(vm, book->chunk_class, "size"));
    book->mirror_size_offset =
        mark_as_odd(book, class_well_known(vm, "Class"), CLASS_MIRROR,
                    reader_number(vm_reader(vm), vm_static(vm, "java_lang_Class::_oop_size_offset"),
                                  sizeof(int32_t)));
    book->statics_count_offset =
        mark_as_odd(book, class_well_known(vm, "Class"), CLASS_MIRROR,
                    reader_number(vm_reader(vm),
                                  vm_static(vm, "java_lang_Class::_static_oop_field_count_offset"),
                                  sizeof(int32_t)));
    return is_whole && book->mirror_size_offset > 0;
}

void class_book_free(struct class_book *book)
{
    free(book->items);
    key_map_free(&book->by_word);
    string_pool_free(&book->names);
}

struct known_class *class_book_find(struct class_book *book, uint64_t word)
{
    const size_t index = key_map_get(&book->by_word, word);
    if (index == KEY_MISSING) {
        return NULL;
    }
    const size_t slot = (word ^ word >> 9) % RECENT_CLASSES;
    book->recent[slot].word = word;
    return book->recent[slot].class = &book->items[index];
}

/* A chunk's frames are followed by a bit for each place that could hold a reference. */
uint64_t class_book_odd_size(const struct class_book *book, const struct known_class *class,
                             const uint8_t *header)
{
    if (class->kind == CLASS_MIRROR) {
        const uint64_t size =
            class_book_word(header, book->mirror_size_offset, sizeof(uint32_t)) * WORD_SIZE;
        return size >= class->size ? size : 0;
    }
    const uint64_t words = class_book_word(header, book->chunk_size_offset, sizeof(uint32_t));
    const uint64_t bits = words * WORD_SIZE / book->objects->reference_size;
    return class->size + (words + (bits + 63) / 64) * WORD_SIZE;
}

uint32_t class_book_name(struct class_book *book, struct known_class *class)
{
    if (class->name == NAME_UNREAD) {
        char spelled[CLASS_NAME_SIZE];
        char name[CLASS_NAME_SIZE];
        const bool is_read = class_name(book->vm, class->klass, spelled, sizeof spelled);
        class_names_respell(spelled, name, sizeof name);
        if (!string_pool_find(&book->names, name, &class->name)) {
            class->name = string_pool_intern(
                &book->names, is_read && book->names.count < MAX_NAMES ? name : "[unnamed]");
        }
    }
    return class->name;
}

/* The JVM adds each subclass in front of the earlier ones, so the book met the oldest last. */
uint64_t class_book_find_early(struct class_book *book, const char *name)
{
    for (size_t i = book->count; i-- > 0;) {
        const uint32_t id = class_book_name(book, &book->items[i]);
        if (text_equals(string_pool_get(&book->names, id), name)) {
            return book->items[i].klass;
        }
    }
    return 0;
}

bool class_book_is_filler(const char *name)
{
    return text_starts_with(name, "jdk.internal.vm.Filler");
}
