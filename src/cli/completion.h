/* `heaptop --complete WORD...`: what the shells offer on Tab, from the tables of commands. */
#pragma once

#include <stddef.h>

/*
 * `words` follow the program's name; the last is the one being typed, perhaps empty. Prints a line
 * "WORD<tab>MEANING" for each way to finish it, then ":files" if a file's name would also do.
 */
void completion_print(char *const *words, size_t count);
