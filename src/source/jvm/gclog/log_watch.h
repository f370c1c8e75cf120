/* Follows the logs of a running JVM, and writes what they say into a source's part of the frame. */
#pragma once

#include "source/jvm/gclog/log_outputs.h"
#include "source/source.h"

struct log_watch;

struct log_watch *log_watch_new(void);
void log_watch_free(struct log_watch *watch);

/*
 * Takes from this file those of its topics that no earlier file has given. Its path holds no
 * pattern. False, with errno, when it cannot be read.
 */
bool log_watch_add(struct log_watch *watch, const struct process *process,
                   const struct log_output *output);
void log_watch_sample(struct log_watch *watch, const struct source_context *context,
                      struct frame *part);
