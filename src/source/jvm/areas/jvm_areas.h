/* Finds where a JVM keeps its heap, code, metaspace and stacks, for the runtime's `areas`. */
#pragma once

#include "source/source.h"

extern const struct source_ops jvm_areas_source;
