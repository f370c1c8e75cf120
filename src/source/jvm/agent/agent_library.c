#include "source/jvm/agent/agent_library.h"

#include "base/agent_format.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/memory.h"
#include "process/target_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define LOAD_TIMEOUT 10.0

enum { ID_DIGITS = 16, FOLDER_MODE = 0700, MAKING_TRIES = 3, MOST_ENTRIES = 1 << 20 };

extern const struct embedded_file agent_files[];

static const char *const parents[] = {USUAL_TEMP_FOLDER, "/var/tmp", "/dev/shm"};

/* NULL after the last. */
static const char *parent_at(size_t index, const char *temp)
{
    if (text_equals(temp, parents[0])) {
        return index < COUNT_OF(parents) ? parents[index] : NULL;
    }
    return index == 0 ? temp : (index <= COUNT_OF(parents) ? parents[index - 1] : NULL);
}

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

static int open_folder(int parent, const char *name)
{
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* Until it is locked, another heaptop's sweep may take it away. */
static bool make_folder(struct agent_library *library)
{
    for (int tried = 0; tried < MAKING_TRIES; tried++) {
        if (mkdirat(library->parent, library->name, FOLDER_MODE) != 0) {
            return false;
        }
        library->folder = open_folder(library->parent, library->name);
        if (library->folder >= 0 && flock(library->folder, LOCK_SH | LOCK_NB) == 0 &&
            fstatat(library->parent, library->name, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) == 0) {
            return true;
        }
        file_close(&library->folder);
        unlinkat(library->parent, library->name, AT_REMOVEDIR);
    }
    return false;
}

static bool write_library(struct agent_library *library)
{
    if (!make_folder(library)) {
        return false;
    }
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
        getrandom(&random, sizeof random, 0) != sizeof random || !rights_borrow(process, &saved)) {
        return false;
    }
    snprintf(library->name, sizeof library->name, AGENT_FOLDER_PREFIX "%016" PRIx64, random);
    snprintf(library->path, sizeof library->path, "%s/%s/%s", path, library->name,
             agent_files[0].name);
    const bool written = write_library(library);
    rights_return(&saved);
    return written;
}

bool agent_library_place(struct agent_library *library, const struct process *process,
                         const char *temp, struct error *err)
{
    if (agent_files[0].name == NULL) {
        error_set(err, "this heaptop was built without its agent");
        return error_advise(err, "build it where JDK 11 or later is installed");
    }
    const char *path = NULL;
    for (size_t i = 0; (path = parent_at(i, temp)) != NULL; i++) {
        if (place_in(library, process, path)) {
            return true;
        }
        if (i == 0) {
            error_set_errno(err, "cannot place the agent in the JVM's %s", path);
        }
        agent_library_close(library, true);
    }
    return error_advise(err,
                        "one of %s, /var/tmp and /dev/shm must be writable, sticky and not "
                        "mounted noexec",
                        temp);
}

void agent_library_close(struct agent_library *library, bool remove)
{
    /* The JVM may have put a folder of someone else's under that name. */
    struct borrowed_rights saved;
    if (remove && library->folder >= 0 && rights_borrow(library->process, &saved)) {
        unlinkat(library->folder, agent_files[0].name, 0);
        unlinkat(library->parent, library->name, AT_REMOVEDIR);
        rights_return(&saved);
    }
    file_close(&library->folder);
    file_close(&library->parent);
}

static bool is_our_name(const char *name)
{
    const char *id = text_after(name, AGENT_FOLDER_PREFIX);
    return id != NULL && strspn(id, "0123456789abcdef") == ID_DIGITS && id[ID_DIGITS] == '\0';
}

static void remove_if_left(int parent, const char *name, uid_t owner)
{
    int folder = open_folder(parent, name);
    struct stat status;
    if (folder >= 0 && fstat(folder, &status) == 0 && status.st_uid == owner &&
        (status.st_mode & ACCESSPERMS) == FOLDER_MODE && flock(folder, LOCK_EX | LOCK_NB) == 0) {
        unlinkat(folder, agent_files[0].name, 0);
        unlinkat(parent, name, AT_REMOVEDIR);
    }
    file_close(&folder);
}

static void sweep_in(const struct process *process, const char *path)
{
    int parent = process_directory_open(process, path);
    struct borrowed_rights saved;
    if (parent >= 0 && rights_borrow(process, &saved)) {
        DIR *listing = file_list_at(parent, ".");
        const char *name = NULL;
        for (size_t i = 0; i < MOST_ENTRIES && (name = file_list_next(&listing)) != NULL; i++) {
            if (is_our_name(name)) {
                remove_if_left(parent, name, process->uid);
            }
        }
        file_list_close(&listing);
        rights_return(&saved);
    }
    file_close(&parent);
}

void agent_library_sweep(const struct process *process, const char *temp)
{
    const char *path = NULL;
    for (size_t i = 0; agent_files[0].name != NULL && (path = parent_at(i, temp)) != NULL; i++) {
        sweep_in(process, path);
    }
}

bool agent_library_load(const struct attach_target *target, struct error *err)
{
    struct agent_library library;
    if (!agent_library_place(&library, target->process, temp_folder_for_commands(&target->temp),
                             err)) {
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
