#include "process/supervisor.h"

#include "base/string_view.h"
#include "base/text.h"
#include "process/cgroup.h"

#include <sys/stat.h>

/* The innermost unit counts: a login or a container is a scope, which may be inside a service. */
void supervisor_service(const struct process *process, char *name, size_t size)
{
    struct buffer listing = {0};
    bool unified = false;
    const char *path = process_read(process, "cgroup", &listing)
                           ? cgroup_path(buffer_text(&listing), "name=systemd", &unified)
                           : NULL;
    for (; path != NULL; path = strchr(path, '/')) {
        path += *path == '/';
        const struct string_view part = {path, strcspn(path, "/")};
        if (string_view_ends_with(part, SERVICE_SUFFIX)) {
            text_copy_bytes(name, size, part.at, part.length - strlen(SERVICE_SUFFIX));
        } else if (string_view_ends_with(part, ".scope")) {
            name[0] = '\0';
        }
    }
    buffer_free(&listing);
}

/* Container runtimes name a cgroup by an id of 64 hex digits, and show its first twelve. */
void supervisor_container(const struct process *process, char *name, size_t size)
{
    enum { ID_LENGTH = 64, SHOWN_LENGTH = 12 };
    struct buffer listing = {0};
    const char *next = process_read(process, "cgroup", &listing) ? buffer_text(&listing) : "";
    for (; *next != '\0'; next++) {
        const size_t digits = strspn(next, "0123456789abcdef");
        if (digits == ID_LENGTH) {
            text_copy_bytes(name, size, next, SHOWN_LENGTH);
        }
        next += digits > 0 ? digits - 1 : 0;
    }
    buffer_free(&listing);
    struct stat space;
    if (name[0] == '\0' && process->inner_pid != process->pid &&
        fstatat(process->directory, "ns/pid", &space, 0) == 0) {
        snprintf(name, size, "ns:%ju", (uintmax_t)space.st_ino);
    }
}
