#include "base/error.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

PRINTF_LIKE(2, 0) static void format_part(char *part, const char *format, va_list arguments)
{
    char raw[ERROR_PART_SIZE];
    vsnprintf(raw, sizeof raw, format, arguments);
    text_copy(part, ERROR_PART_SIZE, raw);
}

bool error_set(struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_part(err->cause, format, arguments);
    va_end(arguments);
    err->remedy[0] = '\0';
    return false;
}

bool error_set_errno(struct error *err, const char *format, ...)
{
    const int number = errno;
    va_list arguments;
    va_start(arguments, format);
    format_part(err->cause, format, arguments);
    va_end(arguments);

    char scratch[128];
    const char *reason = strerror_r(number, scratch, sizeof scratch);
    error_set(err, "%s: %c%s", err->cause, tolower((unsigned char)reason[0]), reason + 1);
    errno = number;
    return false;
}

bool error_advise(struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_part(err->remedy, format, arguments);
    va_end(arguments);
    return false;
}

const char *error_line(const struct error *err, char *line, size_t size)
{
    snprintf(line, size, "%s%s%s", err->cause, err->remedy[0] != '\0' ? "; " : "", err->remedy);
    return line;
}
