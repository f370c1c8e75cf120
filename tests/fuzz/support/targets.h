/* The fuzz targets. Each takes any bytes, and fails as a test does when a promise is broken. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef void fuzz_function(const uint8_t *bytes, size_t length);

/* Its inputs are kept in corpus/NAME.tar.xz. */
struct fuzz_target {
    const char *name;
    fuzz_function *run;
};

/* NULL past the last one. */
const struct fuzz_target *fuzz_target_at(size_t index);

fuzz_function fuzz_agent;
fuzz_function fuzz_areas;
fuzz_function fuzz_config;
fuzz_function fuzz_counters;
fuzz_function fuzz_expression;
fuzz_function fuzz_frames;
fuzz_function fuzz_gclog;
fuzz_function fuzz_hotspot;
fuzz_function fuzz_input;
fuzz_function fuzz_jdk8;
fuzz_function fuzz_mmv;
fuzz_function fuzz_native;
fuzz_function fuzz_objects;
fuzz_function fuzz_proc;
fuzz_function fuzz_recording;
fuzz_function fuzz_rings;
fuzz_function fuzz_stacks;
fuzz_function fuzz_symbols;
fuzz_function fuzz_view;
