/* The names that a JVM and logrotate give to the files of one log. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* As gc.log, gc.log.3.gz, gc.log.0.current and gc.log-20260102 are, in one folder. */
bool rotation_is_one_set(const char *path, const char *other);
/* How many more files of its set lie beside it. `stem` gets the start that their paths share. */
size_t rotation_count_others(const char *path, char *stem, size_t size);
