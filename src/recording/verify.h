/* Reads all of a recording, for `heaptop check`. */
#pragma once

#include "base/error.h"

/*
 * True when every block is intact and every frame decodes; `description` then reads like
 * "600 frames over 59.9 s, format version 1". Otherwise `err` names the fault and the lost spans.
 */
bool recording_verify(const char *path, char *description, size_t size, struct error *err);
