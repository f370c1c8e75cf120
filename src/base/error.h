/* What failed and what the user can do. Only main prints one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_index, first_argument)                                                  \
    __attribute__((format(printf, format_index, first_argument)))

enum { ERROR_PART_SIZE = 512, ERROR_LINE_SIZE = 2 * ERROR_PART_SIZE + 2 };

/* Both parts are lower-case phrases with no final stop, and safe to print. */
struct error {
    char cause[ERROR_PART_SIZE];
    char remedy[ERROR_PART_SIZE]; /* empty when there is none */
};

/* For a failure that needs no explaining. */
#define IGNORED_ERROR (&(struct error){0})

/* Each returns false, so that a caller can `return error_set(...)`. */

/* Also clears the remedy. The arguments may point into `err`. */
bool error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* As error_set, followed by the text of errno, which it preserves. */
bool error_set_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
bool error_advise(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* "cause; remedy". As a temporary, its text lasts to the end of the statement. */
struct error_line {
    char text[ERROR_LINE_SIZE];
};

struct error_line error_line(const struct error *err);
