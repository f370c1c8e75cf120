/* Files that a watched process names. It may be hostile, and heaptop may be root. */
#pragma once

#include "source/process.h"

/*
 * Opens a regular file for reading as the process itself would: inside its root, from its working
 * directory, and with its user's rights rather than ours. Never opens a FIFO, a device or
 * one of the kernel's own files. Returns a descriptor, or -1 with errno (EINVAL: not a regular
 * file).
 */
int process_file_open(const struct process *process, const char *path);
/* The same, for a directory. */
int process_directory_open(const struct process *process, const char *path);
/* Opens what an O_PATH descriptor stands for, if it is a regular file, with our own rights. */
int located_file_open(int located);

enum { BORROWED_GROUPS = 64 };

/* This thread's file access rights, saved while it uses those of a process. */
struct borrowed_rights {
    bool borrowed;
    int group_count;
    gid_t groups[BORROWED_GROUPS];
};

/* Does nothing unless heaptop is root and the process is not. Affects this thread only. */
bool process_rights_borrow(const struct process *process, struct borrowed_rights *saved);
void process_rights_return(const struct borrowed_rights *saved);
