/* Copies a history to a recording, and follows it, on a thread: a slow disk holds nothing up. */
#pragma once

#include "base/error.h"
#include "history/history.h"

/* The history must outlive it. An existing file is refused. */
struct recorder *recorder_start(struct history *history, const char *path, struct error *err);
/* Writes the frames that are left, and frees it. False: `err` says what failed, now or before. */
bool recorder_finish(struct recorder *recorder, struct error *err);

const char *recorder_path(const struct recorder *recorder);
uint64_t recorder_bytes(const struct recorder *recorder);
bool recorder_has_failed(const struct recorder *recorder);
