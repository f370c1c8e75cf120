#include "base/memory.h"
#include "source/jvm/attach/client.h"
#include "source/jvm/attach/log_folder.h"
#include "source/jvm/gclog/log_watch.h"
#include "source/jvm/sources.h"

#include <stdio.h>
#include <stdlib.h>

#define COMMAND_TIMEOUT 2.0

enum { MOST_LEFTOVERS = 8 }; /* each can take a command's time, and the JVM lists them */

struct attached_log {
    struct attach_target target;
    struct log_folder folder;
    struct log_watch *watch;
    struct buffer reply;
};

/* Never "VM.log disable", which would take the owner's outputs too. Closes the folder. */
static void turn_off(const struct attach_target *target, struct log_folder *folder)
{
    char command[ATTACH_ARGUMENT_LIMIT];
    snprintf(command, sizeof command, "VM.log output=file=%s what=all=off", folder->log_path);
    const struct attach_request request = {
        .operation = "jcmd",
        .arguments = {command},
        .timeout = COMMAND_TIMEOUT,
        .even_if_stopped = true,
    };
    struct buffer reply = {0};
    if (process_is_ending(target->process) ||
        attach_run(target, &request, &reply, IGNORED_ERROR) != ATTACH_FAILED ||
        process_is_ending(target->process)) {
        log_folder_remove(folder);
    }
    buffer_free(&reply);
    log_folder_close(folder);
}

static bool clear_leftovers(struct attached_log *log, struct error *err)
{
    if (attach_command(&log->target, "VM.log list", COMMAND_TIMEOUT, &log->reply, err) !=
        ATTACH_DONE) {
        return false;
    }
    struct string_view listing = string_view_of(buffer_text(&log->reply));
    struct log_folder leftover;
    for (int i = 0; i < MOST_LEFTOVERS && log_folder_adopt_next(&leftover, &log->target, &listing);
         i++) {
        turn_off(&log->target, &leftover);
    }
    return true;
}

static bool turn_on(struct attached_log *log, const char *collector, struct error *err)
{
    /* For other collectors, gc+stats is only long tables. */
    const bool paces = collector == NULL || text_equals(collector, "Shenandoah");
    char command[ATTACH_ARGUMENT_LIMIT];
    snprintf(command, sizeof command,
             "VM.log output=file=%s what=gc,gc+start,gc+phases,gc+marking,safepoint%s "
             "decorators=uptime,uptimenanos,level,tags output_options=filecount=%d,filesize=4m",
             log->folder.log_path, paces ? ",gc+stats" : "", LOG_FOLDER_ARCHIVES);
    if (attach_command(&log->target, command, COMMAND_TIMEOUT, &log->reply, err) != ATTACH_DONE) {
        return false;
    }
    struct log_output output = {
        .topics = TOPIC_GC | TOPIC_PHASES | TOPIC_MARKING | TOPIC_PACING | TOPIC_SAFEPOINTS,
        .file_count = LOG_FOLDER_ARCHIVES,
        .is_new = true,
    };
    text_copy(output.path, sizeof output.path, log->folder.log_path);
    /* The status is 0 even when the command fails: the proof is that the file is there. */
    return log_watch_add(log->watch, log->target.process, &output) ||
           error_set(err, "the JVM did not start a log: %s", buffer_text(&log->reply));
}

static void free_log(struct attached_log *log)
{
    log_watch_free(log->watch);
    buffer_free(&log->reply);
    free(log);
}

static void close_log(void *state)
{
    struct attached_log *log = state;
    turn_off(&log->target, &log->folder);
    free_log(log);
}

static void *open_log(const struct source_context *context, struct error *err)
{
    const char *version = frame_text(context->upstream, "jvm.version");
    if (version != NULL && text_starts_with(version, "1.")) {
        error_set(err, "JDK 8 cannot start a GC log while it runs; that needs JDK 9 or later");
        return NULL;
    }
    struct attached_log *log = memory_alloc(1, sizeof *log);
    log->target = attach_target_of_source(context);
    log->watch = log_watch_new();
    if (!clear_leftovers(log, err) || !log_folder_make(&log->folder, &log->target, err)) {
        free_log(log);
        return NULL;
    }
    if (!turn_on(log, frame_text(context->upstream, "gc.collector"), err)) {
        close_log(log);
        return NULL;
    }
    return log;
}

static bool sample_log(void *state, const struct source_context *context, struct frame *part,
                       struct error *err)
{
    (void)err;
    const struct attached_log *log = state;
    log_watch_sample(log->watch, context, part);
    return true;
}

const struct source_ops attach_source = {
    .name = "attach",
    .reads = "a GC log that the JVM is asked to write for heaptop",
    .pace = PACE_BACKGROUND,
    .needs = REQUEST_ATTACH,
    .enabler = "use --attach",
    .open = open_log,
    .sample = sample_log,
    .close = close_log,
};
