#include "base/error.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

bool error_set(struct error *err, const char *format, ...)
{
    TEXT_FORMAT(err->cause, ERROR_PART_SIZE, format);
    err->remedy[0] = '\0';
    return false;
}

bool error_set_errno(struct error *err, const char *format, ...)
{
    const int number = errno;
    TEXT_FORMAT(err->cause, ERROR_PART_SIZE, format);

    char scratch[128];
    const char *reason = strerror_r(number, scratch, sizeof scratch);
    error_set(err, "%s: %c%s", err->cause, tolower((unsigned char)reason[0]), reason + 1);
    errno = number;
    return false;
}

bool error_advise(struct error *err, const char *format, ...)
{
    TEXT_FORMAT(err->remedy, ERROR_PART_SIZE, format);
    return false;
}

struct error_line error_line(const struct error *err)
{
    struct error_line line;
    snprintf(line.text, sizeof line.text, "%s%s%s", err->cause, err->remedy[0] != '\0' ? "; " : "",
             err->remedy);
    return line;
}
