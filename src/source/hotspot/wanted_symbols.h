/* The few of libjvm's symbols that are kept. */
#pragma once

/* C++ names without their parameters. Ends with NULL. */
extern const char *const wanted_symbols[];

/* A vtable is kept, under this prefix and its class, when the class is a VM operation. */
#define VTABLE_PREFIX "vtable:"
#define OPERATION_PREFIX "VM_"
