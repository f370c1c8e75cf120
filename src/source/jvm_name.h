/* What to call a JVM: its main class, or its jar without the folder. */
#pragma once

#include "source/process.h"

enum { JVM_NAME_SIZE = 128 };

/* From the main class or jar and its arguments, as `sun.rt.javaCommand` has them. May be NULL. */
bool jvm_name_from_command(const char *command, char name[JVM_NAME_SIZE]);
/* From a launcher's command line, its words separated by NULs. */
bool jvm_name_from_arguments(const char *words, size_t length, char name[JVM_NAME_SIZE]);
/* From its command line if it is `java`; otherwise, the name of its program. */
void jvm_name_of_process(const struct process *process, const struct process_stat *stat,
                         char name[JVM_NAME_SIZE]);
