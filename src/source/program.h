/* The runtime of any other program. It may publish counters through libheaptop, or an MMV. */
#pragma once

#include "source/source.h"

extern const struct runtime_ops program_runtime;
