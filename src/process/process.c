#include "process/process.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PROC_FILE_LIMIT = 64 << 20, PASSWD_LIMIT = 4 << 20, STAT_SIZE = 2048 };

/* Field numbers as in proc(5). */
enum stat_field {
    STAT_PARENT = 4,
    STAT_FLAGS = 9,
    STAT_MINOR_FAULTS = 10,
    STAT_MAJOR_FAULTS = 12,
    STAT_USER_TIME = 14,
    STAT_SYSTEM_TIME = 15,
    STAT_THREADS = 20,
    STAT_START_TIME = 22,
    STAT_VIRTUAL_BYTES = 23,
    STAT_RESIDENT_PAGES = 24,
    STAT_STACK_START = 28,
    STAT_PENDING_SIGNALS = 31,
    STAT_EXIT_STATUS = 52,
};

enum { FLAG_EXITING = 0x4, FLAG_SIGNALED = 0x400 };

bool process_read(const struct process *process, const char *name, struct buffer *out)
{
    return file_read_at(process->directory, name, PROC_FILE_LIMIT, out);
}

/* NULL when no number is there. Several times faster than strtoull, for 50 fields a thread. */
static const char *take_field(const char *next, uint64_t *field)
{
    next += *next == ' ';
    const bool negative = *next == '-';
    const char *const digits = next + negative;
    uint64_t number = 0;
    for (next = digits; *next >= '0' && *next <= '9'; next++) {
        number = number * 10 + (uint64_t)(*next - '0');
    }
    *field = negative ? 0 - number : number;
    return next > digits ? next : NULL;
}

bool process_stat_parse(const char *text, struct process_stat *stat)
{
    /* The name may itself hold brackets and blanks. */
    const char *open = strchr(text, '(');
    const char *close = strrchr(text, ')');
    if (open == NULL || close == NULL || close < open || close[1] != ' ' || close[2] == '\0') {
        return false;
    }
    uint64_t fields[STAT_EXIT_STATUS + 1] = {0};
    size_t field = STAT_PARENT;
    for (const char *next = close + 3; field <= STAT_EXIT_STATUS; field++) {
        next = take_field(next, &fields[field]);
        if (next == NULL) {
            break;
        }
    }
    const double ticks = (double)sysconf(_SC_CLK_TCK);
    *stat = (struct process_stat){
        .id = (pid_t)strtol(text, NULL, 10),
        .state = close[2],
        .parent = (pid_t)fields[STAT_PARENT],
        .is_dying = (fields[STAT_FLAGS] & (FLAG_EXITING | FLAG_SIGNALED)) != 0 ||
                    (fields[STAT_PENDING_SIGNALS] >> (SIGKILL - 1) & 1) != 0,
        .minor_faults = fields[STAT_MINOR_FAULTS],
        .major_faults = fields[STAT_MAJOR_FAULTS],
        .user_time = (double)fields[STAT_USER_TIME] / ticks,
        .system_time = (double)fields[STAT_SYSTEM_TIME] / ticks,
        .threads = fields[STAT_THREADS],
        .start_time = (double)fields[STAT_START_TIME] / ticks,
        .virtual_bytes = fields[STAT_VIRTUAL_BYTES],
        .resident_bytes = fields[STAT_RESIDENT_PAGES] * (uint64_t)getpagesize(),
        .stack_start = fields[STAT_STACK_START],
        .exit_status = (int)fields[STAT_EXIT_STATUS],
    };
    text_copy_bytes(stat->name, sizeof stat->name, open + 1, (size_t)(close - open - 1));
    return field > STAT_RESIDENT_PAGES;
}

int process_stat_open(const struct process *process)
{
    return openat(process->directory, "stat", O_RDONLY | O_CLOEXEC);
}

static bool read_stat(int fd, struct process_stat *stat)
{
    char text[STAT_SIZE];
    const ssize_t length = pread(fd, text, sizeof text - 1, 0);
    if (length < 0) {
        return false;
    }
    text[length] = '\0';
    errno = EINVAL;
    return process_stat_parse(text, stat);
}

static bool read_stat_at(int directory, const char *path, struct process_stat *stat)
{
    int fd = openat(directory, path, O_RDONLY | O_CLOEXEC);
    const bool parsed = fd >= 0 && read_stat(fd, stat);
    file_close(&fd);
    return parsed;
}

static int open_directory(pid_t id)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", id);
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static bool lives(const struct process_stat *stat)
{
    return stat->virtual_bytes > 0 && !stat->is_dying;
}

static bool note_live_thread(pid_t tid, const struct process_stat *stat, void *context)
{
    *(pid_t *)context = lives(stat) ? tid : 0;
    return !lives(stat);
}

static pid_t live_thread_at(int directory)
{
    pid_t tid = 0;
    process_walk_threads(&(struct process){.directory = directory}, note_live_thread, &tid);
    return tid;
}

pid_t process_live_thread(pid_t pid)
{
    int directory = open_directory(pid);
    const pid_t tid = directory >= 0 ? live_thread_at(directory) : 0;
    file_close(&directory);
    return tid;
}

/* The descriptor keeps its number, so other threads may be using it. */
static void move_directory(const struct process *process, int to)
{
    dup3(to, process->directory, O_CLOEXEC);
}

static bool move_to_live_thread(const struct process *process, int first,
                                struct process_stat *thread)
{
    enum { ATTEMPTS = 3 };
    bool moved = false;
    pid_t tid = 0;
    for (int i = 0; i < ATTEMPTS && !moved && (tid = live_thread_at(first)) != 0; i++) {
        int directory = open_directory(tid);
        /* By now the id may be another process's. */
        char member[32];
        snprintf(member, sizeof member, "task/%d", process->pid);
        moved = directory >= 0 && faccessat(directory, member, F_OK, 0) == 0 &&
                read_stat_at(directory, "stat", thread) && lives(thread);
        if (moved) {
            move_directory(process, directory);
        }
        file_close(&directory);
    }
    return moved;
}

/* `held` is what `directory` tells, or NULL. Name and start time stay the first thread's. */
static bool read_stat_anew(const struct process *process, const struct process_stat *held,
                           struct process_stat *stat)
{
    int first = open_directory(process->pid);
    bool found = first >= 0 && read_stat_at(first, "stat", stat);
    if (found && stat->start_time != process->start_time) {
        errno = ESRCH;
        found = false;
    }
    struct process_stat thread = held != NULL ? *held : (struct process_stat){0};
    if (found && stat->virtual_bytes == 0 && stat->threads > 1 &&
        (lives(&thread) || move_to_live_thread(process, first, &thread))) {
        memcpy(thread.name, stat->name, sizeof thread.name);
        thread.id = stat->id;
        thread.start_time = stat->start_time;
        thread.threads--;
        thread.first_thread_ended = true;
        *stat = thread;
    } else if (found) {
        move_directory(process, first);
    }
    file_close(&first);
    return found;
}

static bool tells_all(const struct process *process, const struct process_stat *stat)
{
    return stat->id == process->pid && (stat->virtual_bytes > 0 || stat->threads <= 1);
}

bool process_stat_read(const struct process *process, struct process_stat *stat)
{
    struct process_stat held;
    if (!read_stat_at(process->directory, "stat", &held)) {
        return (errno == ENOENT || errno == ESRCH) && read_stat_anew(process, NULL, stat);
    }
    if (!tells_all(process, &held)) {
        return read_stat_anew(process, &held, stat);
    }
    *stat = held;
    return true;
}

bool process_stat_read_from(const struct process *process, int fd, struct process_stat *stat)
{
    return (fd >= 0 && read_stat(fd, stat) && tells_all(process, stat)) ||
           process_stat_read(process, stat);
}

bool process_thread_stat(const struct process *process, pid_t tid, struct process_stat *stat)
{
    char path[32];
    snprintf(path, sizeof path, "task/%d/stat", tid);
    return read_stat_at(process->directory, path, stat);
}

bool process_stat_renew(const struct process *process, struct process_stat *stat)
{
    struct process_stat first;
    if (!process_thread_stat(process, process->pid, &first) || !lives(&first)) {
        return false;
    }
    first.minor_faults = stat->minor_faults;
    first.major_faults = stat->major_faults;
    first.user_time = stat->user_time;
    first.system_time = stat->system_time;
    *stat = first;
    return true;
}

bool process_has_exited(const struct process *process)
{
    struct process_stat stat;
    if (!process_stat_read(process, &stat)) {
        return errno == ENOENT || errno == ESRCH;
    }
    /* The first thread is a zombie while the others are still ending. */
    return stat.state == 'X' || (stat.state == 'Z' && stat.threads <= 1);
}

bool process_is_ending(const struct process *process)
{
    struct process_stat stat = {0};
    return process_stat_renew(process, &stat) || process_stat_read(process, &stat)
               ? stat.virtual_bytes == 0
               : errno == ENOENT || errno == ESRCH;
}

const char *process_status_field(const char *status, const char *key)
{
    for (const char *line = status; line != NULL; line = strchr(line, '\n')) {
        line += *line == '\n';
        const char *rest = text_after(line, key);
        if (rest != NULL && *rest == ':') {
            return rest + 1 + strspn(rest + 1, " \t");
        }
    }
    return NULL;
}

double process_status_bytes(const char *status, const char *key)
{
    const char *value = process_status_field(status, key);
    return value != NULL ? (double)strtoull(value, NULL, 10) * 1024 : (double)NAN;
}

pid_t process_status_inner_id(const char *status)
{
    pid_t inner = 0;
    const char *next = process_status_field(status, "NSpid");
    while (next != NULL && *next >= '0' && *next <= '9') {
        char *end = NULL;
        inner = (pid_t)strtol(next, &end, 10);
        next = end + strspn(end, " \t");
    }
    return inner;
}

uint32_t process_status_effective_id(const char *status, const char *key)
{
    const char *real = process_status_field(status, key);
    return real != NULL ? (uint32_t)strtoul(real + strcspn(real, " \t"), NULL, 10) : UINT32_MAX;
}

static bool read_identity(struct process *process, struct buffer *scratch, struct error *err)
{
    struct process_stat stat;
    if (!process_read(process, "status", scratch) ||
        !read_stat_at(process->directory, "stat", &stat)) {
        return error_set_errno(err, "cannot read process %d", process->pid);
    }
    const char *status = buffer_text(scratch);
    const char *leader = process_status_field(status, "Tgid");
    const long leader_id = leader != NULL ? strtol(leader, NULL, 10) : process->pid;
    if (leader_id != process->pid) {
        error_set(err, "%d is a thread of process %ld", process->pid, leader_id);
        return error_advise(err, "watch %ld instead", leader_id);
    }
    const pid_t inner = process_status_inner_id(status);
    process->inner_pid = inner != 0 ? inner : process->pid;
    process->uid = process_status_effective_id(status, "Uid");
    process->gid = process_status_effective_id(status, "Gid");
    process->start_time = stat.start_time;
    if (!tells_all(process, &stat)) {
        read_stat_anew(process, NULL, &stat);
    }
    return true;
}

bool process_open(struct process *process, pid_t pid, struct error *err)
{
    *process = (struct process){.pid = pid, .directory = open_directory(pid)};
    if (process->directory < 0 && errno == ENOENT) {
        error_set(err, "no process has pid %d", pid);
        return error_advise(err, "'heaptop list' shows what can be watched");
    }
    if (process->directory < 0) {
        return error_set_errno(err, "cannot open /proc/%d", pid);
    }
    struct buffer scratch = {0};
    const bool identified = read_identity(process, &scratch, err);
    buffer_free(&scratch);
    if (!identified) {
        process_close(process);
    }
    return identified;
}

void process_close(struct process *process)
{
    file_close(&process->directory);
}

/* getpwuid could wait on a directory server, and needs shared libraries in a static build. */
void process_user_name(const struct process *process, char *name, size_t size)
{
    snprintf(name, size, "%u", process->uid);
    struct buffer passwd = {0};
    char *rest =
        file_read_at(AT_FDCWD, "/etc/passwd", PASSWD_LIMIT, &passwd) ? buffer_text(&passwd) : NULL;
    for (char *line = strsep(&rest, "\n"); line != NULL; line = strsep(&rest, "\n")) {
        const char *user = strsep(&line, ":");
        strsep(&line, ":");
        const char *id = strsep(&line, ":");
        if (id != NULL && text_equals(id, name)) {
            text_copy(name, size, user);
            break;
        }
    }
    buffer_free(&passwd);
}

bool proc_entry_id(const char *name, pid_t *id)
{
    const size_t digits = strspn(name, "0123456789");
    *id = digits > 0 && digits < 10 && name[digits] == '\0' ? (pid_t)strtol(name, NULL, 10) : 0;
    return *id > 0;
}

bool proc_next_id(DIR **listing, pid_t *id)
{
    const char *name = NULL;
    while ((name = file_list_next(listing)) != NULL && !proc_entry_id(name, id)) {
    }
    return name != NULL;
}

bool process_walk_threads(const struct process *process, thread_visitor *visit, void *context)
{
    DIR *tasks = file_list_at(process->directory, "task");
    const bool is_listed = tasks != NULL;
    for (pid_t tid = 0; proc_next_id(&tasks, &tid);) {
        struct process_stat stat;
        char path[32];
        snprintf(path, sizeof path, "%d/stat", tid);
        if (read_stat_at(dirfd(tasks), path, &stat) && !visit(tid, &stat, context)) {
            file_list_close(&tasks);
        }
    }
    return is_listed;
}

struct tid_search {
    const struct process *process;
    pid_t inner;
    pid_t found;
    struct buffer status;
};

static bool match_inner_tid(pid_t tid, const struct process_stat *stat, void *context)
{
    (void)stat;
    struct tid_search *search = context;
    char path[32];
    snprintf(path, sizeof path, "task/%d/status", tid);
    if (process_read(search->process, path, &search->status) &&
        process_status_inner_id(buffer_text(&search->status)) == search->inner) {
        search->found = tid;
    }
    return search->found == 0;
}

pid_t process_host_tid(const struct process *process, pid_t inner)
{
    if (process->inner_pid == process->pid) {
        return inner;
    }
    struct tid_search search = {.process = process, .inner = inner};
    process_walk_threads(process, match_inner_tid, &search);
    buffer_free(&search.status);
    return search.found;
}
