/* The runtimes that heaptop knows. Each is a folder, and a row in runtimes.c. */
#pragma once

#include "source/source.h"

/* Every process has one: the last is for any program at all. Close it through its ops. */
struct runtime *runtime_open(const struct mapped_files *files,
                             const struct source_options *options);

/* Fills `files`. The first that sees something to watch in it gives `*ops`, which may be NULL. */
enum readiness runtime_detect(const struct process *process, struct mapped_files *files,
                              const struct runtime_ops **ops);
enum readiness runtime_detect_pid(pid_t pid);
