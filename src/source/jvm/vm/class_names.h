/* From the JVM's spelling of a class to the programmer's. */
#pragma once

#include <stddef.h>

enum { CLASS_NAME_SIZE = 256 };

/* "[[Ljava/lang/String;" is "java.lang.String[][]". It takes a signature, or "java/lang/String". */
void class_names_respell(const char *spelled, char *name, size_t size);
/* The same in place, for a class that is no array, with or without a method after it. */
void class_names_tidy(char *name);
