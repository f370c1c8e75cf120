/* The counter file of a live process, proven to be its own by its mappings. */
#pragma once

#include "source/jvm/sources.h"

enum readiness counter_file_readiness(const struct process *process,
                                      const struct mapped_files *files);
