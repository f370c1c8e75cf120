#include "base/file.h"
#include "base/memory.h"
#include "source/jvm/gclog/log_watch.h"
#include "source/jvm/jvm.h"
#include "source/jvm/options/jvm_options.h"
#include "source/jvm/sources.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

/* False when some may be missing. */
static bool read_options(const struct source_context *context, struct buffer *options)
{
    const char *whole = jvm_of(context)->arguments;
    const char *known = whole != NULL ? whole : frame_text(context->upstream, "jvm.arguments");
    buffer_add_text(options, known != NULL ? known : "");
    if (whole != NULL || (known != NULL && !jvm_options_are_cut(known))) {
        return true;
    }
    /* The command line has the last of them, unless they come from an @file. */
    options->length -= known != NULL ? strlen(OPTIONS_CUT_MARK) : 0;
    struct buffer words = {0};
    process_read(context->process, "cmdline", &words);
    const char *all = buffer_text(&words);
    for (const char *word = all; word < all + words.length; word += strlen(word) + 1) {
        if (word[0] == '-') {
            jvm_options_add(options, word);
        }
    }
    buffer_free(&words);
    return false;
}

/* A glob for the names that a path with %p, %t or %hn can have been given. */
static void make_glob(const char *path, pid_t pid, struct buffer *glob)
{
    buffer_add_text(glob, path[0] == '/' ? "" : "*/");
    for (struct string_view rest = string_view_of(path); rest.length > 0;) {
        if (string_view_take(&rest, "%p")) {
            /* JDK 8 writes "pid" before it. */
            buffer_printf(glob, "*%d", (int)pid);
        } else if (string_view_take(&rest, "%t") || string_view_take(&rest, "%hn")) {
            buffer_add_text(glob, "*");
        } else {
            buffer_printf(glob, "\\%c", rest.at[0]);
            string_view_skip(&rest, 1);
        }
    }
}

/* Replaces a pattern with the name of the file that the JVM has open under it. */
static void resolve_pattern(const struct process *process, struct log_output *output)
{
    char *path = output->path;
    const char *name = strrchr(path, '/');
    struct buffer glob = {0};
    /* The folders may be links, or relative: they only have to match if they hold a pattern. */
    make_glob(name != NULL && name < strchr(path, '%') ? name + 1 : path, process->inner_pid,
              &glob);
    buffer_add_text(&glob, output->marks_current ? ".*" CURRENT_ENDING : "");
    DIR *directory = file_list_at(process->directory, "fd");
    for (const char *fd; (fd = file_list_next(&directory)) != NULL;) {
        char target[PATH_MAX] = "";
        if (readlinkat(dirfd(directory), fd, target, sizeof target - 1) > 0 &&
            fnmatch(buffer_text(&glob), target, 0) == 0) {
            for (int endings = output->marks_current ? 2 : 0; endings > 0; endings--) {
                *strrchr(target, '.') = '\0';
            }
            memcpy(path, target, sizeof target);
            file_list_close(&directory);
        }
    }
    buffer_free(&glob);
}

static int compare_by_topics(const void *left, const void *right)
{
    const struct log_output *a = left;
    const struct log_output *b = right;
    return __builtin_popcount(b->topics) - __builtin_popcount(a->topics);
}

static struct log_watch *watch_outputs(const struct process *process, struct log_outputs *outputs,
                                       struct error *err)
{
    qsort(outputs->items, outputs->count, sizeof outputs->items[0], compare_by_topics);
    struct log_watch *watch = log_watch_new();
    bool any = false;
    for (size_t i = 0; i < outputs->count && outputs->items[i].topics != 0; i++) {
        struct log_output *output = &outputs->items[i];
        if (strchr(output->path, '%') != NULL) {
            resolve_pattern(process, output);
        }
        if (log_watch_add(watch, process, output)) {
            any = true;
        } else if (errno == EINVAL) {
            error_set(err, "the GC log %s is not a regular file", output->path);
            error_advise(err, "use --attach");
        } else {
            error_set_errno(err, "cannot read the GC log %s", output->path);
            error_advise(err, "run heaptop as the JVM's user, or use --attach");
        }
    }
    if (!any) {
        log_watch_free(watch);
    }
    return any ? watch : NULL;
}

static void *open_logs(const struct source_context *context, struct error *err)
{
    struct buffer buffer = {0};
    struct log_outputs *outputs = memory_alloc(1, sizeof *outputs);
    /* A log that jcmd has started is in no option, so none is said not to exist. */
    if (read_options(context, &buffer)) {
        error_set(err, "the JVM's options name no GC log file");
        error_advise(err, "use --attach, or start it with -Xlog:gc*:file=gc.log");
    } else {
        error_set(err, "only some of the JVM's options can be read, and they name no GC log file");
        error_advise(err, "let heaptop read its memory, or use --attach");
    }
    log_outputs_parse(buffer_text(&buffer), outputs);
    struct log_watch *watch = watch_outputs(context->process, outputs, err);
    free(outputs);
    buffer_free(&buffer);
    return watch;
}

static bool sample_logs(void *state, const struct source_context *context, struct frame *part,
                        struct error *err)
{
    (void)err;
    log_watch_sample(state, context, part);
    return true;
}

static void close_logs(void *state)
{
    log_watch_free(state);
}

const struct source_ops gclog_source = {
    .name = "gclog",
    .reads = "the GC log that the JVM writes",
    .pace = PACE_DEFERRED,
    .provides = (const char *const[]){"gclog.path", NULL},
    .open = open_logs,
    .sample = sample_logs,
    .close = close_logs,
};
