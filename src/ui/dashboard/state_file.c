#include "ui/dashboard/state_file.h"

#include "base/file.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

enum { LABEL_SIZE = 48 };

/* The XDG rules have a relative path count as unset. */
static bool name_folder(char folder[PATH_MAX], struct error *err)
{
    const char *state = getenv("XDG_STATE_HOME");
    const char *home = getenv("HOME");
    if (state != NULL && state[0] == '/') {
        snprintf(folder, PATH_MAX, "%s/heaptop/", state);
    } else if (home != NULL && home[0] == '/') {
        snprintf(folder, PATH_MAX, "%s/.local/state/heaptop/", home);
    } else {
        return error_set(err, "there is no home folder to write to");
    }
    return true;
}

static bool make_folder(char *folder, struct error *err)
{
    return file_make_parents(folder) || error_set_errno(err, "cannot make the folder %s", folder);
}

/* The label may be a target's own name, so only its plain characters are kept. */
static void make_plain(const char *label, char plain[LABEL_SIZE])
{
    size_t length = 0;
    for (; label[length] != '\0' && length + 1 < LABEL_SIZE; length++) {
        const unsigned char byte = (unsigned char)label[length];
        const bool inner_mark = length > 0 && (byte == '.' || byte == '-');
        plain[length] = (isascii(byte) && isalnum(byte)) || inner_mark ? label[length] : '_';
    }
    plain[length] = '\0';
}

bool state_file_path(const char *label, const char *extension, char *path, size_t size,
                     struct error *err)
{
    char folder[PATH_MAX];
    if (!name_folder(folder, err) || !make_folder(folder, err)) {
        return error_advise(err, "set XDG_STATE_HOME to a folder that you can write to");
    }
    char plain[LABEL_SIZE];
    make_plain(label, plain);
    char stamp[32];
    const time_t now = time(NULL);
    struct tm local;
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&now, &local));

    int length = snprintf(path, size, "%s%s-%s.%s", folder, plain, stamp, extension);
    struct stat status;
    for (unsigned copy = 2; (size_t)length < size && lstat(path, &status) == 0; copy++) {
        length = snprintf(path, size, "%s%s-%s-%u.%s", folder, plain, stamp, copy, extension);
    }
    if ((size_t)length >= size) {
        error_set(err, "the path of the state folder is too long");
        return error_advise(err, "set XDG_STATE_HOME to a shorter one");
    }
    return true;
}
