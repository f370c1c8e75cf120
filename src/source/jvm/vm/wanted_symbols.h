/* The few of libjvm's symbols that are kept. */
#pragma once

/* C++ names without their parameters. Ends with NULL. */
extern const char *const wanted_symbols[];

/* A vtable is named by this prefix and its class. Those of all VM operations are kept. */
#define VTABLE_PREFIX "vtable:"
#define OPERATION_PREFIX "VM_"
