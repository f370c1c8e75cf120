#include "source/agent/library.h"

#include "base/embedded.h"
#include "base/file.h"
#include "base/memory.h"
#include "source/process_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define LOAD_TIMEOUT 10.0

extern const struct embedded_file agent_files[];

static const char *const parents[] = {"/tmp", "/var/tmp", "/dev/shm"};

/* Where anyone may rename our folder, another user could slip in code; a container has none. */
static bool is_suitable(int parent, const struct process *process)
{
    struct stat status;
    struct statvfs mount;
    if (fstat(parent, &status) != 0 || fstatvfs(parent, &mount) != 0) {
        return false;
    }
    const bool is_open = (status.st_mode & (S_IWOTH | S_ISVTX)) == S_IWOTH;
    errno = EACCES;
    return (mount.f_flag & ST_NOEXEC) == 0 && (!is_open || process->inner_pid != process->pid);
}

static bool write_library(struct agent_library *library)
{
    if (mkdirat(library->parent, library->name, 0700) != 0) {
        return false;
    }
    library->folder =
        openat(library->parent, library->name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    int fd =
        openat(library->folder, agent_files[0].name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0500);
    const bool written = fd >= 0 && file_write_all(fd, agent_files[0].bytes, agent_files[0].length);
    file_close(&fd);
    return written;
}

static bool place_in(struct agent_library *library, const struct process *process, const char *path)
{
    *library = (struct agent_library){
        .process = process, .parent = process_directory_open(process, path), .folder = -1};
    uint64_t random = 0;
    struct borrowed_rights saved;
    if (library->parent < 0 || !is_suitable(library->parent, process) ||
        getrandom(&random, sizeof random, 0) != sizeof random ||
        !process_rights_borrow(process, &saved)) {
        return false;
    }
    snprintf(library->name, sizeof library->name, "heaptop-agent-%016" PRIx64, random);
    snprintf(library->path, sizeof library->path, "%s/%s/%s", path, library->name,
             agent_files[0].name);
    const bool written = write_library(library);
    process_rights_return(&saved);
    return written;
}

bool agent_library_place(struct agent_library *library, const struct process *process,
                         struct error *err)
{
    if (agent_files[0].name == NULL) {
        error_set(err, "this heaptop was built without its agent");
        return error_advise(err, "build it where JDK 11 or later is installed");
    }
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        if (place_in(library, process, parents[i])) {
            return true;
        }
        if (i == 0) {
            error_set_errno(err, "cannot place the agent in the JVM's %s", parents[i]);
        }
        agent_library_close(library, true);
    }
    return error_advise(err, "one of /tmp, /var/tmp and /dev/shm must be writable, sticky and not "
                             "mounted noexec");
}

void agent_library_close(struct agent_library *library, bool remove)
{
    /* The JVM may have put a folder of someone else's under that name. */
    struct borrowed_rights saved;
    if (remove && library->folder >= 0 && process_rights_borrow(library->process, &saved)) {
        unlinkat(library->folder, agent_files[0].name, 0);
        unlinkat(library->parent, library->name, AT_REMOVEDIR);
        process_rights_return(&saved);
    }
    file_close(&library->folder);
    file_close(&library->parent);
}

bool agent_library_load(const struct attach_target *target, struct error *err)
{
    struct agent_library library;
    if (!agent_library_place(&library, target->process, err)) {
        return false;
    }
    const struct attach_request request = {
        .operation = "load", .arguments = {library.path, "true"}, .timeout = LOAD_TIMEOUT};
    struct buffer reply = {0};
    const enum attach_result result = attach_run(target, &request, &reply, err);
    agent_library_close(&library, true);
    /* The status is 0 for most failures too. */
    const char *text = buffer_text(&reply);
    const bool loaded = result == ATTACH_DONE && text_starts_with(text, "return code: 0\n");
    if (strstr(text, "EnableDynamicAgentLoading") != NULL) {
        error_set(err, "this JVM lets no agent in while it runs (-XX:-EnableDynamicAgentLoading)");
        error_advise(err, "start it as 'heaptop --agent -- java ...', or without that flag");
    } else if (!loaded && result != ATTACH_UNANSWERED && text[0] != '\0') {
        error_set(err, "the JVM did not load the agent: %s", text);
    }
    buffer_free(&reply);
    return loaded;
}
