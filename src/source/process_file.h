/* Files that a watched process names. It may be hostile, and heaptop may be root. */
#pragma once

#include "source/process.h"

/*
 * Opens a regular file for reading as the process itself would: inside its root, from its working
 * directory, and with its user's rights rather than ours. Never opens a FIFO or a device.
 * Returns a descriptor, or -1 with errno (EINVAL: not a regular file).
 */
int process_file_open(const struct process *process, const char *path);
/* The same, for a directory. */
int process_directory_open(const struct process *process, const char *path);

/* This thread's file access rights, saved while it uses those of a process. */
struct borrowed_rights {
    bool borrowed;
    int group_count;
    gid_t groups[64];
};

/* Does nothing unless heaptop is root and the process is not. Affects this thread only. */
bool process_rights_borrow(const struct process *process, struct borrowed_rights *saved);
void process_rights_return(const struct borrowed_rights *saved);
