#include "source/jvm/attach/log_folder.h"

#include "base/file.h"
#include "process/target_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "heaptop-log-"
#define LOG_NAME "gc.log"

enum { ID_DIGITS = 16 };

static bool begin(struct log_folder *folder, const struct attach_target *target, const char *id)
{
    const struct process *process = target->process;
    const char *parent = temp_folder_for_commands(&target->temp);
    *folder = (struct log_folder){
        .process = process, .parent = process_directory_open(process, parent), .fd = -1};
    snprintf(folder->name, sizeof folder->name, PREFIX "%.*s", ID_DIGITS, id);
    snprintf(folder->log_path, sizeof folder->log_path, "%s/%s/" LOG_NAME, parent, folder->name);
    return folder->parent >= 0;
}

static bool lock(struct log_folder *folder, bool make)
{
    struct borrowed_rights saved;
    if (!rights_borrow(folder->process, &saved)) {
        return false;
    }
    if (!make || mkdirat(folder->parent, folder->name, 0700) == 0) {
        folder->fd =
            openat(folder->parent, folder->name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    }
    rights_return(&saved);
    return folder->fd >= 0 && flock(folder->fd, LOCK_EX | LOCK_NB) == 0;
}

bool log_folder_make(struct log_folder *folder, const struct attach_target *target,
                     struct error *err)
{
    uint64_t random = 0;
    const bool is_random = getrandom(&random, sizeof random, 0) == sizeof random;
    char id[ID_DIGITS + 1];
    snprintf(id, sizeof id, "%016" PRIx64, random);
    if (begin(folder, target, id) && is_random && lock(folder, true)) {
        return true;
    }
    const char *parent = temp_folder_for_commands(&target->temp);
    error_set_errno(err, "cannot make a folder for the log in the JVM's %s", parent);
    log_folder_close(folder);
    return error_advise(err, "attaching needs a %s that the JVM can write to", parent);
}

static bool names_a_log(struct string_view rest)
{
    for (size_t i = 0; i < ID_DIGITS; i++) {
        if (rest.length == 0 ||
            !(ascii_is_digit(rest.at[0]) || (rest.at[0] >= 'a' && rest.at[0] <= 'f'))) {
            return false;
        }
        string_view_skip(&rest, 1);
    }
    return string_view_starts_with(rest, "/" LOG_NAME " ");
}

bool log_folder_adopt_next(struct log_folder *folder, const struct attach_target *target,
                           struct string_view *listing)
{
    char start[TEMP_FOLDER_SIZE + 32];
    snprintf(start, sizeof start, ": file=%s/" PREFIX, temp_folder_for_commands(&target->temp));
    while (string_view_take_through(listing, start)) {
        if (!names_a_log(*listing)) {
            continue;
        }
        if (begin(folder, target, listing->at) && (lock(folder, false) || errno == ENOENT)) {
            return true;
        }
        log_folder_close(folder);
    }
    return false;
}

void log_folder_remove(const struct log_folder *folder)
{
    /* The JVM may have named a folder of someone else's, or mounted one there. */
    struct borrowed_rights saved;
    if (!rights_borrow(folder->process, &saved)) {
        return;
    }
    unlinkat(folder->fd, LOG_NAME, 0);
    for (int i = 0; i < LOG_FOLDER_ARCHIVES; i++) {
        char name[sizeof LOG_NAME + 16];
        snprintf(name, sizeof name, LOG_NAME ".%d", i);
        unlinkat(folder->fd, name, 0);
    }
    unlinkat(folder->parent, folder->name, AT_REMOVEDIR);
    rights_return(&saved);
}

void log_folder_close(struct log_folder *folder)
{
    file_close(&folder->fd);
    file_close(&folder->parent);
}
