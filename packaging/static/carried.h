/* What the static binary carries in place of the system's files. The build makes both. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The characters from `first` up to the next run's are `width` columns wide; -1 is unprintable. */
struct width_run {
    int32_t first;
    int32_t width;
};

extern const struct width_run width_runs[];
extern const size_t width_run_count;

/* A value for TERMINFO_DIRS, which may hold whole descriptions as well as folders. */
extern const char terminal_descriptions[];

/* With `--wrap=NAME`, the linker sends calls of NAME to the function declared REPLACES(NAME). */
#define REPLACES(name) __asm__("__wrap_" #name)
#define ORIGINAL(name) __asm__("__real_" #name)
