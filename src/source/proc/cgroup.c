#include "source/proc/cgroup.h"

#include "base/file.h"
#include "base/text.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CGROUP_FILE_SIZE = 8192 };

static bool list_holds(char *list, const char *word)
{
    for (const char *item = strsep(&list, ","); item != NULL; item = strsep(&list, ",")) {
        if (text_equals(item, word)) {
            return true;
        }
    }
    return false;
}

const char *cgroup_path(char *listing, const char *controller, bool *unified)
{
    const char *unified_path = NULL;
    for (char *line = strsep(&listing, "\n"); line != NULL; line = strsep(&listing, "\n")) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        if (line != NULL && controllers[0] == '\0') {
            unified_path = line;
        } else if (line != NULL && list_holds(controllers, controller)) {
            *unified = false;
            return line;
        }
    }
    *unified = true;
    return unified_path;
}

static int open_in_group(const char *mount, const char *group, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/sys/fs/cgroup/%s/%s/%s", mount, group, name);
    /* A group outside our own cgroup namespace is shown as "/../..". */
    return strstr(group, "/..") == NULL ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
}

static bool is_our_own_group(const char *controller, const char *group)
{
    const struct process self = {.directory = open("/proc/self", O_PATH | O_CLOEXEC)};
    struct buffer listing = {0};
    bool unified = false;
    const char *own = process_read(&self, "cgroup", &listing)
                          ? cgroup_path(buffer_text(&listing), controller, &unified)
                          : NULL;
    const bool same = own != NULL && text_equals(own, group);
    buffer_free(&listing);
    close(self.directory);
    return same;
}

int cgroup_open(const struct process *process, const char *controller, const char *v1_name,
                const char *v2_name)
{
    struct buffer listing = {0};
    bool unified = false;
    const char *group = process_read(process, "cgroup", &listing)
                            ? cgroup_path(buffer_text(&listing), controller, &unified)
                            : NULL;
    int fd = -1;
    if (group != NULL) {
        const char *mount = unified ? "" : controller;
        const char *name = unified ? v2_name : v1_name;
        fd = open_in_group(mount, group, name);
        /* A container with no cgroup namespace has its own group mounted as the top. */
        if (fd < 0 && !unified && is_our_own_group(controller, group)) {
            fd = open_in_group(mount, "", name);
        }
    }
    buffer_free(&listing);
    return fd;
}

double cgroup_number(int fd, const char *key)
{
    char text[CGROUP_FILE_SIZE];
    const ssize_t length = fd >= 0 ? pread(fd, text, sizeof text - 1, 0) : -1;
    if (length <= 0) {
        return NAN;
    }
    text[length] = '\0';
    char *rest = text;
    for (const char *line = strsep(&rest, "\n"); line != NULL; line = strsep(&rest, "\n")) {
        const char *value = key != NULL ? text_after(line, key) : line;
        if (value != NULL && (key == NULL || *value == ' ')) {
            char *end = NULL;
            const double number = strtod(value, &end);
            return end != value ? number : (double)NAN;
        }
    }
    return NAN;
}

double cgroup_memory_limit(const struct process *process)
{
    /* Version 1 works out the lowest limit itself, and gives a huge number for none. */
    int fd = cgroup_open(process, "memory", "memory.stat", "memory.max");
    double limit = fmin(cgroup_number(fd, "hierarchical_memory_limit"), cgroup_number(fd, NULL));
    file_close(&fd);
    struct buffer listing = {0};
    bool unified = false;
    const char *found = process_read(process, "cgroup", &listing)
                            ? cgroup_path(buffer_text(&listing), "memory", &unified)
                            : NULL;
    char group[PATH_MAX];
    snprintf(group, sizeof group, "%s", found != NULL && unified ? found : "");
    buffer_free(&listing);
    for (char *slash = strrchr(group, '/'); slash != NULL; slash = strrchr(group, '/')) {
        *slash = '\0';
        fd = open_in_group("", group, "memory.max");
        limit = fmin(limit, cgroup_number(fd, NULL));
        file_close(&fd);
    }
    return limit < 0x1p62 ? limit : (double)NAN;
}
