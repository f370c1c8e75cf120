/* Unified GC logs as sources. */
#pragma once

#include "source/file_format.h"
#include "source/source.h"

/* A log file as a target: one frame for each event. */
extern const struct file_source_ops gclog_file_source;
/* Follows the log files that a JVM's own options name. */
extern const struct source_ops gclog_source;
