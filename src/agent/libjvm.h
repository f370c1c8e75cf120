/* The symbols of the libjvm.so that the agent runs in, most of which it does not export. */
#pragma once

#include <jni.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct libjvm_symbol {
    uint8_t *address; /* NULL when the library lacks it */
    size_t size;
};

/*
 * Fills a symbol for each of `names`, which are as the linker spells them. False when the library's
 * file has no symbol table, or is no longer the one that is loaded.
 */
bool libjvm_find(JavaVM *vm, const char *const *names, struct libjvm_symbol *symbols, size_t count);

/* One that it does export, so it is there in a stripped library too. NULL when it is not. */
const void *libjvm_export(JavaVM *vm, const char *name);

/* The file of the loaded library that holds `address`, or NULL. */
const char *library_path_of(uintptr_t address);

/* Gives the JVM's own record of the calling thread. */
#define CURRENT_THREAD_SYMBOL "_ZN18ThreadLocalStorage6threadEv"
typedef uint8_t *current_thread_function(void);

/* ISO C has no cast from data to code. */
#define AS_FUNCTION(type, address) ((type *)(uintptr_t)(address))
