#include "source/jvm/attach/listener.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "process/target_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#define POLL_PERIOD 0.002
/* Until a trigger file is this old, whoever made it may still be waiting for the socket. */
#define TRIGGER_LIFE 15.0

enum { MOST_PLACES = 2 };

/* A temporary folder of the JVM's, and its two names there. */
struct meeting_place {
    const struct process *process;
    const char *path;
    int directory;
    char socket[32];
    char trigger[32];
};

/* Those that the JVM may be using, the likelier first. */
struct places {
    struct meeting_place items[MOST_PLACES];
    size_t count;
};

bool listener_is_stopped(const struct process *process)
{
    struct process_stat stat;
    return process_stat_read(process, &stat) && (stat.state == 'T' || stat.state == 't');
}

static bool mask_has_quit(const char *status, const char *key)
{
    const char *field = process_status_field(status, key);
    return field != NULL && (strtoull(field, NULL, 16) >> (SIGQUIT - 1) & 1) != 0;
}

bool listener_may_signal(const struct signal_evidence *evidence, struct error *err)
{
    const char *status = evidence->status;
    const char *state = process_status_field(status, "State");
    if (!evidence->has_libjvm) {
        return error_set(err, "the process is no HotSpot JVM, so there is nothing to attach to");
    }
    if (evidence->support == ATTACH_UNKNOWN) {
        error_set(err, "the JVM is still starting, or has no counters to say that attach is safe");
        return error_advise(err, "wait, or have 'jcmd PID VM.version' open its socket");
    }
    if (evidence->support == ATTACH_DISABLED) {
        error_set(err, "the JVM was started with -XX:+DisableAttachMechanism");
        return error_advise(err, "start it without that, or with -Xlog:gc*:file=gc.log");
    }
    if (!mask_has_quit(status, "SigCgt") || mask_has_quit(status, "SigIgn")) {
        error_set(err, "the JVM has no attach socket and does not handle SIGQUIT, as with -Xrs");
        return error_advise(err, "restart it, and keep its socket from being deleted");
    }
    if (state == NULL || state[0] == 'T' || state[0] == 't' || mask_has_quit(status, "ShdPnd")) {
        error_set(err, "the JVM is stopped, or has yet to handle an earlier signal");
        return error_advise(err, "heaptop attaches once it runs again");
    }
    return true;
}

static bool check_signal_is_safe(const struct attach_target *target, struct error *err)
{
    struct mapped_files place;
    if (!mapped_files_read(target->process, &place, err)) {
        return false;
    }
    struct buffer status = {0};
    process_read(target->process, "status", &status);
    const struct signal_evidence evidence = {
        .has_libjvm = place.has_libjvm, .support = target->support, .status = buffer_text(&status)};
    const bool safe = listener_may_signal(&evidence, err);
    buffer_free(&status);
    return safe;
}

static const struct meeting_place *find_socket(const struct places *places)
{
    for (size_t i = 0; i < places->count; i++) {
        const struct meeting_place *place = &places->items[i];
        struct stat status;
        if (fstatat(place->directory, place->socket, &status, AT_SYMLINK_NOFOLLOW) == 0) {
            return place;
        }
    }
    return NULL;
}

enum trigger { TRIGGER_MADE, TRIGGER_TAKEN, TRIGGER_FAILED };

/* The JVM heeds only a file of its own user's. Making it is also the lock against other clients. */
static enum trigger make_trigger(const struct meeting_place *place)
{
    struct borrowed_rights saved;
    if (!rights_borrow(place->process, &saved)) {
        return TRIGGER_FAILED;
    }
    struct stat status;
    if (fstatat(place->directory, place->trigger, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        clock_wall() - (double)status.st_mtime > TRIGGER_LIFE) {
        unlinkat(place->directory, place->trigger, 0);
    }
    int fd = openat(place->directory, place->trigger,
                    O_WRONLY | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC, 0600);
    enum trigger result = fd < 0 && errno == EEXIST ? TRIGGER_TAKEN : TRIGGER_FAILED;
    if (fd >= 0 && fstat(fd, &status) == 0 && status.st_uid == place->process->uid) {
        result = TRIGGER_MADE;
    } else if (fd >= 0) {
        unlinkat(place->directory, place->trigger, 0);
        errno = EPERM;
    }
    file_close(&fd);
    rights_return(&saved);
    return result;
}

static void remove_trigger(const struct meeting_place *place)
{
    struct borrowed_rights saved;
    if (rights_borrow(place->process, &saved)) {
        unlinkat(place->directory, place->trigger, 0);
        rights_return(&saved);
    }
}

/* The /proc directory stands for the very process that was checked, whoever has its pid now. */
static bool send_quit(const struct process *process)
{
    int fd = openat(process->directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool sent = fd >= 0 && syscall(SYS_pidfd_send_signal, fd, SIGQUIT, NULL, 0) == 0;
    if (!sent && errno == ENOSYS && !process_has_exited(process)) {
        sent = kill(process->pid, SIGQUIT) == 0;
    }
    file_close(&fd);
    return sent;
}

static void remove_triggers(const struct places *places)
{
    for (size_t i = 0; i < places->count; i++) {
        remove_trigger(&places->items[i]);
    }
}

/* In every place: a JVM that found none would print a thread dump. */
static enum trigger make_triggers(const struct places *places, struct error *err)
{
    enum trigger trigger = TRIGGER_MADE;
    for (size_t i = 0; i < places->count && trigger == TRIGGER_MADE; i++) {
        const struct meeting_place *place = &places->items[i];
        trigger = make_trigger(place);
        /* An option that names a writable folder is often there because /tmp is not. */
        if (i > 0 && trigger == TRIGGER_FAILED) {
            return TRIGGER_MADE;
        }
        if (trigger == TRIGGER_FAILED) {
            error_set_errno(err, "cannot make %s in the JVM's %s", place->trigger, place->path);
            error_advise(err, "attaching needs a %s that the JVM can write to", place->path);
        }
    }
    return trigger;
}

static bool start_listener(const struct attach_target *target, const struct places *places,
                           double deadline, struct error *err)
{
    if (!check_signal_is_safe(target, err)) {
        return false;
    }
    const enum trigger trigger = make_triggers(places, err);
    if (trigger == TRIGGER_FAILED) {
        return false;
    }
    /* With the socket there, the signal would print a thread dump: so look once more. */
    if (trigger == TRIGGER_MADE && find_socket(places) == NULL && !send_quit(target->process)) {
        error_set_errno(err, "cannot signal the JVM");
        remove_triggers(places);
        return false;
    }
    while (find_socket(places) == NULL) {
        if (attach_wait_is_over(target, deadline)) {
            /* The trigger stays: without it, a signal handled late would print a thread dump. */
            error_set(err, "the JVM did not open its attach socket in time");
            return error_advise(err, "it may be in a long pause; heaptop tries again");
        }
        clock_sleep(POLL_PERIOD);
    }
    return true;
}

/* JDK 8 accepts only its own user, not even root. The raw calls change this thread alone. */
static bool connect_as_owner(int fd, const struct sockaddr_un *address,
                             const struct process *process)
{
    const gid_t own_group = getegid();
    const bool is_root = geteuid() == 0;
    const bool ready = !is_root || (syscall(SYS_setresgid, -1, process->gid, -1) == 0 &&
                                    syscall(SYS_setresuid, -1, process->uid, -1) == 0);
    const bool connected =
        ready && connect(fd, (const struct sockaddr *)address, sizeof *address) == 0;
    const int number = errno;
    if (is_root && (syscall(SYS_setresuid, -1, 0, -1) != 0 ||
                    syscall(SYS_setresgid, -1, own_group, -1) != 0)) {
        abort();
    }
    errno = number;
    return connected;
}

static bool check_peer(int fd, const struct meeting_place *place, struct error *err)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
        peer.pid == place->process->pid) {
        return true;
    }
    error_set(err, "%s in the JVM's %s belongs to another process", place->socket, place->path);
    return error_advise(err, "give each container a %s of its own", place->path);
}

/* Through a descriptor, so that a link in the socket's place leads nowhere. */
static int connect_socket(const struct meeting_place *place, struct error *err)
{
    int located = openat(place->directory, place->socket, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    int fd = -1;
    if (located < 0 || fstat(located, &status) != 0 || !S_ISSOCK(status.st_mode) ||
        status.st_uid != place->process->uid) {
        error_set(err, "%s in the JVM's %s is not a socket of the JVM's user", place->socket,
                  place->path);
        error_advise(err, "remove it");
    } else {
        struct sockaddr_un address = {.sun_family = AF_UNIX};
        snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", located);
        fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        if (fd < 0 || !connect_as_owner(fd, &address, place->process)) {
            error_set_errno(err, "cannot connect to the JVM's attach socket");
            file_close(&fd);
        } else if (!check_peer(fd, place, err)) {
            file_close(&fd);
        }
    }
    file_close(&located);
    return fd;
}

static bool add_place(struct places *places, const struct process *process, const char *path)
{
    struct meeting_place *place = &places->items[places->count];
    *place = (struct meeting_place){
        .process = process, .path = path, .directory = process_directory_open(process, path)};
    if (place->directory < 0) {
        return false;
    }
    snprintf(place->socket, sizeof place->socket, ".java_pid%d", (int)process->inner_pid);
    snprintf(place->trigger, sizeof place->trigger, ".attach_pid%d", (int)process->inner_pid);
    places->count++;
    return true;
}

int listener_connect(const struct attach_target *target, double deadline, struct error *err)
{
    const struct process *process = target->process;
    if (geteuid() != 0 && (geteuid() != process->uid || getegid() != process->gid)) {
        error_set(err, "a JVM lets only its own user and group attach");
        error_advise(err, "run heaptop as that user, or as root");
        return -1;
    }
    const char *path = target->temp.path[0] != '\0' ? target->temp.path : USUAL_TEMP_FOLDER;
    struct places places = {0};
    if (!add_place(&places, process, path)) {
        error_set_errno(err, "cannot open the JVM's %s", path);
        return -1;
    }
    if (!target->temp.is_proven && !text_equals(path, USUAL_TEMP_FOLDER)) {
        add_place(&places, process, USUAL_TEMP_FOLDER);
    }
    int fd = -1;
    if (find_socket(&places) != NULL || start_listener(target, &places, deadline, err)) {
        const struct meeting_place *place = find_socket(&places);
        fd = connect_socket(place != NULL ? place : &places.items[0], err);
    }
    if (fd >= 0) {
        remove_triggers(&places);
    }
    for (size_t i = 0; i < places.count; i++) {
        file_close(&places.items[i].directory);
    }
    return fd;
}

bool attach_wait_is_over(const struct attach_target *target, double deadline)
{
    const double now = clock_monotonic();
    return now >= deadline || (target->give_up_at != NULL && now >= *target->give_up_at) ||
           process_is_ending(target->process);
}
