/* The runtime of a HotSpot JVM. Its state is the struct jvm of jvm.h. */
#pragma once

#include "source/source.h"

extern const struct runtime_ops jvm_runtime;
