/* The names and lines of Java methods, remembered until the JVM may have freed one. */
#pragma once

#include "base/key_map.h"
#include "base/string_pool.h"
#include "source/jvm/vm/vm.h"

enum { NO_LINE = -1, NO_PLACE = -1, NO_BYTECODE = -2 };

enum method_kind {
    METHOD_JAVA,
    METHOD_NATIVE,
    METHOD_IDLE,     /* a native one in which a thread parks, sleeps or waits */
    METHOD_CALLS_GC, /* Runtime.gc */
};

struct java_method {
    uint64_t code; /* the address of its bytecodes */
    uint32_t code_size;
    uint32_t lines_size; /* at most; 0 when it has no table of lines */
    enum method_kind kind;
    uint32_t class, name, file; /* in `texts`; the class as jstack spells it */
};

/* A bytecode in a method. */
struct java_place {
    uint32_t method;
    int32_t line;
    uint32_t frame; /* its name, for frame/stack.h */
};

struct methods {
    const struct vm *vm;
    bool packing_avoids_zero;
    uint64_t epoch_address; /* of a count that rises before the JVM frees a class */
    bool epoch_is_rough;    /* it counts collections, so nothing may be kept for long */
    struct java_method *items;
    size_t count, capacity;
    struct key_map by_address;
    struct java_place *places;
    size_t place_count, place_capacity;
    struct key_map places_by_bytecode;
    struct string_pool texts;
    struct batch batch;
};

void methods_open(struct methods *methods, const struct vm *vm);
void methods_forget(struct methods *methods);
void methods_free(struct methods *methods);

/* For a Method's address. NULL when it makes no sense; else good until the next call. */
const struct java_method *methods_find(struct methods *methods, uint64_t method);
/* The index of a place, or NO_PLACE. With NO_BYTECODE it has no line. */
int32_t methods_place(struct methods *methods, uint64_t method, int32_t bytecode);
/* The same for the interpreter's pointer to a bytecode. */
int32_t methods_place_at(struct methods *methods, uint64_t method, uint64_t pointer);
