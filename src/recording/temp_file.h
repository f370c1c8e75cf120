/*
 * The file that is written beside a recording to take its place. It has no name until the instant
 * before, where the file system allows that. Each leaves errno set when it fails.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* `id` is that of the recording at `path`. Write its header first. -1 on failure. */
int temp_file_open(const char *path, uint64_t id);
/* Gives it the name `path` in one step. */
bool temp_file_promote(int fd, const char *path, uint64_t id);
/* Closes one that will not be promoted. */
void temp_file_abandon(int *fd, const char *path, uint64_t id);

/* Removes those that killed recorders of this user have left in the folder of `path`. */
void temp_file_sweep(const char *path);
/* Whether some output has this file open. The kernel ends that, however the writer dies. */
bool temp_file_is_in_use(int fd);
