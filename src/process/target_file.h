/* Files that a watched process names. It may be hostile, and heaptop may be root. */
#pragma once

#include "process/rights.h"

/*
 * Opens a regular file for reading as the process itself would: inside its root, from its working
 * directory, and with its own rights rather than ours. Never opens a FIFO, a device or
 * one of the kernel's own files. Returns a descriptor, or -1 with errno (EINVAL: not a regular
 * file).
 */
int process_file_open(const struct process *process, const char *path);
/* The same, for a directory. */
int process_directory_open(const struct process *process, const char *path);
/* A path from its mappings, as it knows it: the kernel shows those of a chroot from our root. */
const char *process_inner_path(const struct process *process, const char *path);
/*
 * The regular file that it has mapped there, and so can read already, even if that has no name any
 * more. The kernel wants CAP_CHECKPOINT_RESTORE for it, or before 5.9 CAP_SYS_ADMIN.
 */
int process_mapping_open(const struct process *process, uint64_t start, uint64_t end);
