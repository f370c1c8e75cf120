/*
 * Turns a long log into a recording with no name, on a thread of its own. It can be looked at
 * meanwhile, and all of it can be reached in the memory that any recording takes.
 */
#pragma once

#include "recording/recording.h"
#include "session/input/frame_input.h"

struct converter;

/* `input` keeps no history, and must outlive it. The caller closes `*recording`. */
struct converter *converter_start(struct frame_input *input, const char *name,
                                  struct recording **recording, struct error *err);
/* Ends it where it is. It may be NULL. */
void converter_free(struct converter *converter);
/* Once its recording has stopped growing: whether that was before the log's end. */
bool converter_has_failed(const struct converter *converter, struct error *err);
