/* Where a JVM keeps its counter file and attach socket: /tmp, unless -XX:AltTempDir moves it. */
#pragma once

#include "frame/scalars.h"
#include "process/process.h"

#define USUAL_TEMP_FOLDER "/tmp"

/* A longer one leaves no room for the socket's name. */
enum { TEMP_FOLDER_SIZE = 108 };

struct temp_folder {
    char path[TEMP_FOLDER_SIZE]; /* as the JVM sees it */
    bool is_proven; /* else the JVM may have ignored its option, and use the usual one */
};

/* By the counter file that it maps; without one, by its options, which `counters` hold. */
struct temp_folder temp_folder_find(const struct process *process, const struct scalars *counters);

/* The two ways by themselves. Each returns false, and leaves `path`, if it finds no folder. */
bool temp_folder_of_counter_file(const char *file, char path[TEMP_FOLDER_SIZE]);
bool temp_folder_of_options(const char *options, char path[TEMP_FOLDER_SIZE]);

/* For files of heaptop's: the folder itself, unless a command to the JVM could misread its name. */
const char *temp_folder_for_commands(const struct temp_folder *folder);
