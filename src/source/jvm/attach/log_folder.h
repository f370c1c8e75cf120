/*
 * A private folder in the JVM's temporary one for one heaptop's log. It is locked for as long as
 * that heaptop lives, so that another can tell what a killed one left behind.
 */
#pragma once

#include "base/string_view.h"
#include "source/jvm/attach/client.h"

enum { LOG_FOLDER_ARCHIVES = 2 };

struct log_folder {
    const struct process *process;
    int parent;
    int fd; /* -1 when the folder has gone */
    char name[32];
    char log_path[TEMP_FOLDER_SIZE + 64]; /* as the JVM sees it */
};

bool log_folder_make(struct log_folder *folder, const struct attach_target *target,
                     struct error *err);
/*
 * Moves through the reply to "VM.log list", to the next output of a heaptop that is no more, and
 * takes over its folder. False when there is none.
 */
bool log_folder_adopt_next(struct log_folder *folder, const struct attach_target *target,
                           struct string_view *listing);
/* Only once the JVM has closed the log, or it complains on its console at the next rotation. */
void log_folder_remove(const struct log_folder *folder);
void log_folder_close(struct log_folder *folder);
