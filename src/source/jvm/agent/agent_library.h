/* The agent's library, which heaptop carries, written out for a JVM to load. */
#pragma once

#include "source/jvm/attach/client.h"

/* In a new folder that only the JVM's user may enter, and that is locked while it is in use. */
struct agent_library {
    const struct process *process;
    int parent;
    int folder;
    char name[32];
    char path[TEMP_FOLDER_SIZE + 96]; /* as the JVM sees it */
};

/*
 * In the file system of `process`, which must outlive it, and owned by its user. `temp` is
 * tried before the usual folders.
 */
bool agent_library_place(struct agent_library *library, const struct process *process,
                         const char *temp, struct error *err);
/* A JVM that has loaded it needs the file no more. */
void agent_library_close(struct agent_library *library, bool remove);

/* Removes those of that user's that a heaptop left behind, and that no JVM was started with. */
void agent_library_sweep(const struct process *process, const char *temp);

/* Places it, has the running JVM load it, and removes it. */
bool agent_library_load(const struct attach_target *target, struct error *err);
