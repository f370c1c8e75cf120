/* A counter file at rest, a JVM's, libheaptop's or an MMV, as a target of one frame. */
#pragma once

#include "source/file/file_source.h"

extern const struct file_source_ops counter_copy_source;
