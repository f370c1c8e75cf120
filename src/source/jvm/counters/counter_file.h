/* The counter file of a live process, proven to be its own by its mappings. */
#pragma once

#include "source/source.h"

/* A descriptor, or -1. */
int counter_file_open(const struct process *process, const struct mapped_files *files,
                      struct error *err);
enum readiness counter_file_readiness(const struct process *process,
                                      const struct mapped_files *files);

/* Gives the raw counters and nothing else. */
extern const struct source_ops counter_file_source;
