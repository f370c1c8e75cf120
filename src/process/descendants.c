#include "process/descendants.h"

#include "base/file.h"
#include "base/text.h"
#include "process/process.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PROC_FILE_LIMIT = 1 << 20 };

static const char *read_proc(pid_t pid, const char *name, struct buffer *scratch)
{
    char path[NAME_MAX + 64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    if (!file_read_at(AT_FDCWD, path, PROC_FILE_LIMIT, scratch)) {
        buffer_clear(scratch);
    }
    return buffer_text(scratch);
}

static void add_member(struct descendants *found, pid_t pid)
{
    if (found->count < MAX_DESCENDANTS) {
        found->members[found->count++] = pid;
    }
}

/* Not every kernel lists a thread's children; then all processes are asked for their parent. */
void descendants_add_children(struct descendants *found, pid_t parent, struct buffer *scratch)
{
    const bool listed = access("/proc/thread-self/children", R_OK) == 0;
    char path[NAME_MAX + 64];
    snprintf(path, sizeof path, "/proc/%d/task", parent);
    DIR *folder = opendir(listed ? path : "/proc");
    for (pid_t id = 0; proc_next_id(&folder, &id);) {
        struct process_stat stat;
        if (listed) {
            snprintf(path, sizeof path, "task/%d/children", id);
            read_proc(parent, path, scratch);
            char *next = buffer_text(scratch);
            for (long child; (child = strtol(next, &next, 10)) > 0;) {
                add_member(found, (pid_t)child);
            }
        } else if (process_stat_parse(read_proc(id, "stat", scratch), &stat) &&
                   stat.parent == parent) {
            add_member(found, id);
        }
    }
}

/* One that is exiting has no words left, and neither has a first thread that has ended. */
bool descendants_is_only_a_question(pid_t pid, struct buffer *scratch)
{
    const char *words = read_proc(pid, "cmdline", scratch);
    if (scratch->length == 0) {
        words = read_proc(process_live_thread(pid), "cmdline", scratch);
    }
    const char *last = words;
    for (size_t at = 0; at < scratch->length; at += strlen(words + at) + 1) {
        last = words + at;
    }
    return scratch->length == 0 || text_equals(last, "-version") || text_equals(last, "--version");
}
