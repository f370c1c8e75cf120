/*
 * Every class that is loaded, by the word that names it in an object's header. A word that is not
 * here is never followed, so looking it up is also the test of a header.
 */
#pragma once

#include "base/key_map.h"
#include "base/string_pool.h"
#include "source/jvm/vm/classes.h"

#include <string.h>

/* Enough of any object to tell its class and size. */
enum { HEADER_ROOM = 256 };
/* The low bits of a header. */
enum { LOCK_MASK = 3, UNLOCKED = 1, FORWARDED = 3 };
enum { NAME_UNREAD = UINT32_MAX, RECENT_CLASSES = 512 };

enum class_kind {
    CLASS_PLAIN,
    CLASS_MIRROR,
    CLASS_STACK_CHUNK,
    CLASS_PRIMITIVES,
    CLASS_REFERENCES
};

struct known_class {
    uint64_t klass;
    uint32_t size; /* of an instance, or of an array's header; 0 for an interface */
    uint32_t name; /* in the book's `names`; ask class_book_name for it */
    enum class_kind kind;
    uint32_t element_shift;
};

/* Zero-initialised, it has no classes. */
struct class_book {
    const struct vm *vm;
    const struct objects *objects;
    struct known_class *items;
    size_t count;
    size_t capacity;
    struct key_map by_word;
    struct {
        uint64_t word;
        struct known_class *class;
    } recent[RECENT_CLASSES];
    struct string_pool names; /* as in source code. They outlast each new reading */
    uint64_t alignment;
    int64_t mirror_size_offset;
    int64_t statics_count_offset; /* in a mirror too; each of these is 0 when unknown */
    int64_t chunk_size_offset;
    uint64_t chunk_class; /* of the stacks of virtual threads; 0 where there are none */
};

/* Reads them all anew, at about 2 us each. False when some of them cannot be read. */
bool class_book_read(struct class_book *book, const struct vm *vm, const struct objects *objects);
void class_book_free(struct class_book *book);

/* Classes of one name from several loaders have one id. */
uint32_t class_book_name(struct class_book *book, struct known_class *class);
/* A subclass of Object that the JVM loads as it starts, but does not export. 0 for none. */
uint64_t class_book_find_early(struct class_book *book, const char *name);
/* What a collector puts in the place of dead objects, where it has classes for that. */
bool class_book_is_filler(const char *name);

struct known_class *class_book_find(struct class_book *book, uint64_t word);
uint64_t class_book_odd_size(const struct class_book *book, const struct known_class *class,
                             const uint8_t *header);

/* Headers are read some hundred million times, so these go without a cursor. */
static inline uint64_t class_book_word(const uint8_t *header, int64_t offset, size_t width)
{
    if (width == sizeof(uint64_t)) {
        uint64_t wide = 0;
        memcpy(&wide, header + offset, sizeof wide);
        return wide;
    }
    uint32_t narrow = 0;
    memcpy(&narrow, header + offset, sizeof narrow);
    return narrow;
}

static inline struct known_class *class_book_class_of(struct class_book *book,
                                                      const uint8_t *header)
{
    const struct objects *objects = book->objects;
    const uint64_t word =
        objects->compact_headers
            ? class_book_word(header, 0, WORD_SIZE) >> objects->compact_class_shift
            : class_book_word(header, OBJECT_CLASS_OFFSET, objects->class_size);
    const size_t slot = (word ^ word >> 9) % RECENT_CLASSES;
    return book->recent[slot].word == word ? book->recent[slot].class : class_book_find(book, word);
}

/* From HEADER_ROOM bytes. NULL when they are no object's. */
static inline struct known_class *class_book_decode(struct class_book *book, const uint8_t *header,
                                                    uint64_t *size)
{
    const struct objects *objects = book->objects;
    struct known_class *class = class_book_class_of(book, header);
    if (class == NULL) {
        return NULL;
    }
    uint64_t bytes = class->size;
    if (class->kind >= CLASS_PRIMITIVES) {
        bytes += class_book_word(header, objects->array_length_offset, sizeof(uint32_t))
                 << class->element_shift;
    } else if (class->kind != CLASS_PLAIN) {
        bytes = class_book_odd_size(book, class, header);
    }
    *size = (bytes + book->alignment - 1) & ~(book->alignment - 1);
    return *size >= WORD_SIZE ? class : NULL;
}
