/* How much the JVM holds in direct buffers. */
#pragma once

#include "source/source.h"

extern const struct source_ops direct_buffers_source;
