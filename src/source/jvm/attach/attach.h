#pragma once

#include "source/source.h"

/* Has the JVM write a GC log for heaptop alone, follows it, and takes it away again. */
extern const struct source_ops attach_source;
