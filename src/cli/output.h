/* A command's standard output. */
#pragma once

#include "base/buffer.h"
#include "cli/command.h"

/*
 * Writes the buffer out and clears it. False when no more can be written: `*status` is then
 * STATUS_DONE for a closed pipe, which is the reader's way to say enough, and else sets `err`.
 */
bool command_flush(struct buffer *text, enum status *status, struct error *err);
