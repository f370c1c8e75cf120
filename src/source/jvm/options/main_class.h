/* What to call a JVM: its main class, or its jar without the folder. Never an argument. */
#pragma once

#include "source/runtime.h"

#define JVM_CLASS_PATH_COUNTER "java.property.java.class.path"

/*
 * From the main class or jar and its arguments, as `sun.rt.javaCommand` has them. Either text may
 * be NULL.
 */
bool main_class_from_command(const char *command, const char *class_path,
                             char name[PROCESS_NAME_SIZE]);
bool main_class_from_counters(const struct scalars *counters, char name[PROCESS_NAME_SIZE]);
/* From a launcher's command line, its words separated by NULs. */
bool main_class_from_arguments(const char *words, size_t length, char name[PROCESS_NAME_SIZE]);
/* From its command line if it is `java`; otherwise, the name of its program. */
void main_class_of_process(const struct process *process, const struct process_stat *stat,
                           char name[PROCESS_NAME_SIZE]);
