/* Picks the wanted symbols out of a library's file, which is streamed and never held. */
#pragma once

#include "source/jvm/vm/name_map.h"

/*
 * Adds each as an offset from the load address, and a size. False when the file has no symbol
 * table, or one of more than 256 MiB.
 */
bool symbols_read(int fd, struct name_map *symbols);

/* "_ZN6Events9_messagesE" is "Events::_messages". False for templates, operators and the like. */
bool symbol_demangle(const char *mangled, char name[VM_NAME_SIZE]);

/* C++ names without their parameters. Ends with NULL. */
extern const char *const wanted_symbols[];

/* A vtable is named by this prefix and its class. Those of all VM operations are kept. */
#define VTABLE_PREFIX "vtable:"
#define OPERATION_PREFIX "VM_"
