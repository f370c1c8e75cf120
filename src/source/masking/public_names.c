#include "source/masking/public_names.h"

#include "base/file.h"
#include "base/memory.h"
#include "source/derived_metrics.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#define REFRESH_PERIOD 30.0
enum { MOUNTS_LIMIT = 64 << 20, KERNEL_NAME_SIZE = 16 };

struct public_thread {
    double tid;
    char name[KERNEL_NAME_SIZE]; /* empty when unknown */
};

/* The kernel lists the option only where it is on. A line reads "ID ID DEV ROOT PLACE ...". */
static bool hides_processes(char *mounts)
{
    for (const char *line = NULL; (line = strsep(&mounts, "\n")) != NULL;) {
        if (strstr(line, " / /proc ") != NULL && strstr(line, "hidepid=") != NULL) {
            return true;
        }
    }
    return false;
}

/* A service or a container may have a /proc of its own, so the first process's counts too. */
static bool proc_is_hidden(struct buffer *scratch)
{
    return !file_read_at(AT_FDCWD, "/proc/self/mountinfo", MOUNTS_LIMIT, scratch) ||
           hides_processes(buffer_text(scratch)) ||
           !file_read_at(AT_FDCWD, "/proc/1/mountinfo", MOUNTS_LIMIT, scratch) ||
           hides_processes(buffer_text(scratch));
}

static bool is_on_command_line(const struct process *process, const char *name,
                               struct buffer *words)
{
    if (name == NULL || !process_read(process, "cmdline", words)) {
        return false;
    }
    const char *all = buffer_text(words);
    for (const char *word = all; word < all + words->length; word += strlen(word) + 1) {
        const char *slash = strrchr(word, '/');
        if (text_equals(slash != NULL ? slash + 1 : word, name)) {
            return true;
        }
    }
    return false;
}

static void refresh(struct public_names *names, const struct process *process,
                    const struct process_stat *stat, const struct frame *frame)
{
    struct buffer scratch = {0};
    const char *name = frame_text(frame, "process.name");
    names->is_hidden = proc_is_hidden(&scratch);
    text_copy(names->process, sizeof names->process,
              is_on_command_line(process, name, &scratch) ? name : stat->name);
    buffer_free(&scratch);
    for (size_t i = 0; i < names->capacity; i++) {
        names->threads[i].tid = NAN;
    }
    names->refresh_due = frame->uptime + REFRESH_PERIOD;
}

/* The first 15 bytes of a Java name will not do: the kernel is not told of every one. */
static void read_kernel_name(const struct process *process, struct public_thread *thread)
{
    char path[64];
    struct buffer name = {0};
    snprintf(path, sizeof path, "task/%.0f/comm", thread->tid);
    thread->name[0] = '\0';
    if (process_read(process, path, &name)) {
        const char *text = buffer_text(&name);
        text_copy_bytes(thread->name, sizeof thread->name, text, strcspn(text, "\n"));
    }
    buffer_free(&name);
}

static void rename_threads(struct public_names *names, const struct process *process,
                           struct table *table)
{
    ARRAY_GROW(names->threads, names->capacity, 4 * table->row_count);
    const struct column *tids = table_find(table, "tid");
    struct column *thread_names = table_column(table, "name");
    struct column *pools = table_column(table, "pool");
    for (size_t row = 0; row < table->row_count; row++) {
        const double tid = table_number(tids, row);
        const bool is_shown = !names->is_hidden && tid > 0 && tid <= INT32_MAX;
        struct public_thread *thread =
            &names->threads[is_shown ? (size_t)tid % names->capacity : 0];
        if (is_shown && thread->tid != tid) {
            thread->tid = tid;
            read_kernel_name(process, thread);
        }
        const bool is_known = is_shown && thread->name[0] != '\0';
        char pool[KERNEL_NAME_SIZE];
        derived_metrics_pool_name(thread->name, pool, sizeof pool);
        table_set_text(table, thread_names, row, is_known ? thread->name : NULL);
        table_set_text(table, pools, row, is_known ? pool : NULL);
    }
    table_touch(table);
}

/* A program may publish any text under these names. A version and a collector are facts. */
static void keep_facts(struct frame *frame)
{
    const char *version = frame_text(frame, "jvm.version");
    if (version != NULL && scalars_find(&frame->counters, "jvm.version") == NULL) {
        char digits[16];
        text_copy_bytes(digits, sizeof digits, version, strspn(version, "0123456789._"));
        frame_set_text(frame, "jvm.version", digits[0] != '\0' ? digits : NULL);
    } else {
        frame_set_text(frame, "jvm.version", NULL);
    }
    if (scalars_find(&frame->counters, "gc.collector") != NULL) {
        frame_set_text(frame, "gc.collector", NULL);
    }
}

void public_names_apply(struct public_names *names, const struct process *process,
                        const struct process_stat *stat, struct frame *frame)
{
    if (names->refresh_due == 0 || frame->uptime >= names->refresh_due) {
        refresh(names, process, stat, frame);
    }
    frame_set_text(frame, "process.name", names->is_hidden ? NULL : names->process);
    if (names->is_hidden) {
        frame_set_text(frame, "process.user", NULL);
        frame_set_text(frame, "process.container", NULL);
    }
    if (frame_table(frame, "threads") != NULL) {
        rename_threads(names, process, frame_add_table(frame, "threads"));
    }
    keep_facts(frame);
    scalars_clear(&frame->counters);
}

void public_names_free(struct public_names *names)
{
    free(names->threads);
}
