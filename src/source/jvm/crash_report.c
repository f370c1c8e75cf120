/*
 * A JVM that crashes writes hs_err_pid<PID>.log, and may then exit as if nothing had happened. Its
 * folder can be reached only while it lives, so that is kept open.
 */
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "process/target_file.h"
#include "source/jvm/sources.h"
#include "source/jvm/vm/class_names.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define REFRESH_PERIOD 10.0
enum { HEAD_SIZE = 32 << 10, PART_SIZE = 128, PLACES = 2 };

struct crash_watch {
    int folders[PLACES]; /* where it is told to write, or else its own; and where it then tries */
    char names[PLACES][NAME_MAX_SIZE];
    double opened_at; /* on the wall clock */
};

static void *open_source(const struct source_context *context, struct error *err)
{
    (void)context;
    (void)err;
    struct crash_watch *watch = memory_alloc(1, sizeof *watch);
    watch->folders[0] = watch->folders[1] = -1;
    watch->opened_at = clock_wall();
    return watch;
}

static void close_source(void *state)
{
    struct crash_watch *watch = state;
    file_close(&watch->folders[0]);
    file_close(&watch->folders[1]);
    free(watch);
}

static void find_places(struct crash_watch *watch, const struct source_context *context)
{
    struct buffer status = {0};
    const pid_t pid = process_read(context->process, "status", &status)
                          ? process_status_inner_id(buffer_text(&status))
                          : 0;
    buffer_free(&status);
    const struct table *flags = frame_table(context->upstream, "flags");
    size_t row = 0;
    const char *given = table_find_row(flags, "name", "ErrorFile", &row)
                            ? table_text_at(flags, "value", row)
                            : NULL;
    const char *const paths[PLACES] = {given != NULL ? given : "hs_err_pid%p.log",
                                       "/tmp/hs_err_pid%p.log"};
    for (size_t i = 0; i < PLACES; i++) {
        char path[TEXT_MAX_SIZE + 32];
        const char *slot = strstr(paths[i], "%p");
        snprintf(path, sizeof path, "./%.*s%.0d%s",
                 (int)(slot != NULL ? (size_t)(slot - paths[i]) : strlen(paths[i])), paths[i],
                 slot != NULL ? (pid != 0 ? pid : context->process->pid) : 0,
                 slot != NULL ? slot + 2 : "");
        char *name = strrchr(path, '/') + 1;
        text_copy(watch->names[i], sizeof watch->names[i], name);
        *name = '\0';
        const int folder =
            process_directory_open(context->process, path + (paths[i][0] == '/' ? 2 : 0));
        if (folder >= 0) {
            file_close(&watch->folders[i]);
            watch->folders[i] = folder;
        }
    }
}

/* Only a plain file of the JVM's own user, written since it was watched. */
static bool read_head(const struct crash_watch *watch, size_t place, uid_t owner, char *head)
{
    struct stat seen;
    struct stat opened;
    if (fstatat(watch->folders[place], watch->names[place], &seen, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISREG(seen.st_mode) || seen.st_uid != owner ||
        (double)seen.st_mtime + 2 < watch->opened_at) {
        return false;
    }
    int fd = openat(watch->folders[place], watch->names[place],
                    O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    const ssize_t length =
        fstat(fd, &opened) == 0 && opened.st_ino == seen.st_ino && opened.st_dev == seen.st_dev
            ? read(fd, head, HEAD_SIZE - 1)
            : -1;
    file_close(&fd);
    head[length > 0 ? length : 0] = '\0';
    return length > 0;
}

static void copy_word(char part[PART_SIZE], const char *at, const char *stops)
{
    text_copy_bytes(part, PART_SIZE, at != NULL ? at : "", at != NULL ? strcspn(at, stops) : 0);
}

static const char *after(const char *text, const char *label)
{
    const char *found = text != NULL ? strstr(text, label) : NULL;
    return found != NULL ? found + strlen(label) : NULL;
}

/* "j  Shop.crash(J)V+5", or "J 12 c2 Shop.crash(J)V (9 bytes) @ ..." */
static void find_site(const char *head, char site[PART_SIZE])
{
    const char *line = after(head, "\nJava frames: ");
    while (line != NULL && (line = after(line, "\n")) != NULL && strchr("jJv", *line) != NULL &&
           *line != '\0') {
        const size_t length = strcspn(line, "(\n");
        const char *name = memrchr(line, ' ', length);
        char frame[PART_SIZE];
        copy_word(frame, *line != 'v' && name != NULL ? name + 1 : NULL, "(\n");
        class_names_tidy(frame);
        if (frame[0] != '\0' && !stack_frame_is_of_jdk(frame)) {
            text_copy(site, PART_SIZE, stack_frame_without_package(frame));
            return;
        }
    }
}

/* Only names are taken: the signal's, the library's and the method's. */
static void describe(const char *head, struct frame *part)
{
    char signal[PART_SIZE];
    char library[PART_SIZE];
    char site[PART_SIZE] = "";
    const char *frame = after(head, "# Problematic frame:\n# ");
    const bool is_native = frame != NULL && (frame[0] == 'C' || frame[0] == 'V');
    copy_word(signal, after(head, "\n#  SIG"), " \n");
    copy_word(library, is_native ? after(frame, "[") : NULL, "+]\n");
    find_site(head, site);
    char text[4 * PART_SIZE];
    snprintf(text, sizeof text, "%s%s%s%s%s%s",
             signal[0] != '\0'                             ? "SIG"
             : strstr(head, "insufficient memory") != NULL ? "no memory was left outside the heap"
                                                           : "a fatal error",
             signal, library[0] != '\0' ? " in " : "", library, site[0] != '\0' ? ", under " : "",
             site);
    frame_set_text(part, "jvm.crash", text);
}

static bool sample_source(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    struct crash_watch *watch = state;
    (void)err;
    if (!context->last) {
        find_places(watch, context);
        return true;
    }
    char *head = memory_alloc(HEAD_SIZE, 1);
    if ((read_head(watch, 0, context->process->uid, head) ||
         read_head(watch, 1, context->process->uid, head)) &&
        text_starts_with(head, "#\n# ")) {
        describe(head, part);
    }
    free(head);
    return true;
}

const struct source_ops crash_report_source = {
    .name = "crash report",
    .reads = "the names at the head of the JVM's hs_err file, if it crashes",
    .pace = PACE_DEFERRED,
    .period = REFRESH_PERIOD,
    .open = open_source,
    .sample = sample_source,
    .close = close_source,
};
