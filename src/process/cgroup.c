#include "process/cgroup.h"

#include "base/file.h"
#include "base/text.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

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

static bool place_group(struct cgroup *group, const char *controller, const char *path)
{
    const size_t size = sizeof group->folder;
    group->top = (size_t)snprintf(group->folder, size, "/sys/fs/cgroup%s%s",
                                  group->unified ? "" : "/", group->unified ? "" : controller);
    const size_t room = size - group->top;
    /* A group outside our own cgroup namespace is shown as "/../..". */
    return strstr(path, "/..") == NULL &&
           (size_t)snprintf(group->folder + group->top, room, "%s",
                            text_equals(path, "/") ? "" : path) < room &&
           access(group->folder, F_OK) == 0;
}

/*
 * From a sidecar, the group lies outside our cgroup namespace, and is the top of the process's own.
 * The process may have mounted anything there, so the kernel must vouch for it.
 */
static bool place_in_its_root(struct cgroup *group, const struct process *process)
{
    group->top = (size_t)snprintf(group->folder, sizeof group->folder,
                                  "/proc/%d/root/sys/fs/cgroup", process->pid);
    int fd = cgroup_open_file(group, "cgroup.procs");
    struct statfs system;
    char members[CGROUP_FILE_SIZE + 1] = "\n";
    if (fd >= 0 && fstatfs(fd, &system) == 0 && system.f_type == CGROUP2_SUPER_MAGIC) {
        cgroup_read_fd(fd, members + 1);
    }
    file_close(&fd);
    char line[16];
    snprintf(line, sizeof line, "\n%d\n", process->pid);
    return strstr(members, line) != NULL;
}

bool cgroup_find(const struct process *process, const char *controller, struct cgroup *group)
{
    struct buffer listing = {0};
    const char *path = process_read(process, "cgroup", &listing)
                           ? cgroup_path(buffer_text(&listing), controller, &group->unified)
                           : NULL;
    /* A container with no cgroup namespace has its own group mounted as the top. */
    const bool found = path != NULL && (place_group(group, controller, path) ||
                                        (group->unified && place_in_its_root(group, process)) ||
                                        (!group->unified && is_our_own_group(controller, path) &&
                                         place_group(group, controller, "/")));
    buffer_free(&listing);
    return found;
}

bool cgroup_go_up(struct cgroup *group)
{
    char *slash = strrchr(group->folder + group->top, '/');
    if (slash != NULL) {
        *slash = '\0';
    }
    return slash != NULL;
}

int cgroup_open_file(const struct cgroup *group, const char *name)
{
    char path[2 * CGROUP_PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s", group->folder, name);
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

int cgroup_open(const struct process *process, const char *controller, const char *v1_name,
                const char *v2_name)
{
    struct cgroup group;
    return cgroup_find(process, controller, &group)
               ? cgroup_open_file(&group, group.unified ? v2_name : v1_name)
               : -1;
}

double cgroup_number_in(const char *text, const char *key)
{
    for (const char *line = text; line != NULL; line = strchr(line, '\n')) {
        line += *line == '\n';
        const char *value = key != NULL ? text_after(line, key) : line;
        if (value != NULL && (key == NULL || *value == ' ')) {
            value += *value == ' ';
            return *value >= '0' && *value <= '9' ? (double)strtoull(value, NULL, 10) : (double)NAN;
        }
    }
    return NAN;
}

const char *cgroup_read_fd(int fd, char text[CGROUP_FILE_SIZE])
{
    const ssize_t length = fd >= 0 ? pread(fd, text, CGROUP_FILE_SIZE - 1, 0) : -1;
    text[length > 0 ? length : 0] = '\0';
    return text;
}

const char *cgroup_read(const struct cgroup *group, const char *name, char text[CGROUP_FILE_SIZE])
{
    int fd = cgroup_open_file(group, name);
    cgroup_read_fd(fd, text);
    file_close(&fd);
    return text;
}

double cgroup_number(int fd, const char *key)
{
    char text[CGROUP_FILE_SIZE];
    return cgroup_number_in(cgroup_read_fd(fd, text), key);
}
