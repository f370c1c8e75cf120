#include "source/discovery.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "source/hotspot/library.h"
#include "source/hsperf/counter_file.h"
#include "source/hsperf/perfdata.h"
#include "source/jvm_name.h"
#include "source/sampler.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A JVM makes its counter file before it starts threads of its own, which come early in the list.
 */
enum { LAUNCHER_THREADS = 4, THREADS_TO_SEARCH = 256, MATCHES_TO_NAME = 6 };

struct vm_thread_search {
    size_t left;
    bool found;
};

static bool visit_thread(pid_t tid, const struct process_stat *stat, void *context)
{
    (void)tid;
    struct vm_thread_search *search = context;
    search->found = text_equals(stat->name, "VM Thread");
    return !search->found && --search->left > 0;
}

/* Of another user's process, only the names of its threads can be read. */
static bool looks_like_a_jvm(const struct process *process, const struct process_stat *stat)
{
    struct vm_thread_search search = {.left = THREADS_TO_SEARCH};
    return stat->threads > LAUNCHER_THREADS &&
           (text_equals(stat->name, "java") ||
            (process_walk_threads(process, visit_thread, &search) && search.found));
}

static bool counters_are_ready(const struct process *process,
                               const struct counter_file_place *place)
{
    struct error ignored;
    int fd = counter_file_open(process, place, &ignored);
    uint8_t header[PERFDATA_HEADER_SIZE];
    const ssize_t length = fd >= 0 ? pread(fd, header, sizeof header, 0) : -1;
    file_close(&fd);
    return length < 0 || !perfdata_is_starting(header, (size_t)length);
}

static enum jvm_presence presence_of(const struct process *process)
{
    struct process_stat stat;
    if (!process_stat_read(process, &stat) || stat.virtual_bytes == 0) {
        return JVM_NONE;
    }
    struct counter_file_place place;
    struct error ignored;
    if (!counter_file_locate(process, &place, &ignored)) {
        return looks_like_a_jvm(process, &stat) ? JVM_READY : JVM_NONE;
    }
    if (place.mapped) {
        return counters_are_ready(process, &place) ? JVM_READY : JVM_STARTING;
    }
    if (place.has_libjvm) {
        return stat.threads > LAUNCHER_THREADS ? JVM_READY : JVM_STARTING;
    }
    if (place.maps_mmv) {
        return JVM_READY;
    }
    /* The launcher, before it has loaded the library. */
    const bool is_young = clock_boot() - process->start_time < 2;
    return is_young && text_equals(stat.name, "java") ? JVM_STARTING : JVM_NONE;
}

enum jvm_presence discovery_probe(pid_t pid)
{
    struct process process;
    struct error ignored;
    if (!process_open(&process, pid, &ignored)) {
        return JVM_NONE;
    }
    const enum jvm_presence presence = presence_of(&process);
    process_close(&process);
    return presence;
}

static void copy_metric(const struct frame *frame, const char *name, char *to, size_t size)
{
    const char *text = frame_text(frame, name);
    if (text != NULL) {
        text_copy(to, size, text);
    }
}

static void take_figures(struct candidate *candidate, const struct frame *frame)
{
    copy_metric(frame, "process.name", candidate->name, sizeof candidate->name);
    copy_metric(frame, "jvm.version", candidate->version, sizeof candidate->version);
    copy_metric(frame, "gc.collector", candidate->collector, sizeof candidate->collector);
    candidate->uptime = frame->uptime;
    candidate->heap_max = frame_number(frame, "heap.max");
    /* A list has no room to say that a value is old. */
    const struct scalar *used = scalars_find(&frame->metrics, "heap.used");
    candidate->heap_used =
        used != NULL && used->quality > QUALITY_STALE ? used->number : (double)NAN;

    const struct table *sources = frame_table(frame, "sources");
    size_t row = 0;
    if (table_find_row(sources, "name", counter_file_source.name, &row) &&
        !text_equals(table_text(sources, table_find(sources, "state"), row), "ok")) {
        error_set(&candidate->problem, "%s",
                  table_text(sources, table_find(sources, "detail"), row));
    }
}

static void look_inside(struct candidate *candidate, const struct source_options *options)
{
    struct sampler *sampler = sampler_open(candidate->pid, options, &candidate->problem);
    const struct frame *frame = sampler != NULL ? sampler_sample(sampler) : NULL;
    if (frame != NULL) {
        candidate->readable = true;
        take_figures(candidate, frame);
    }
    sampler_close(sampler);
}

bool discovery_describe(pid_t pid, struct candidate *candidate)
{
    struct process process;
    struct process_stat stat;
    struct error ignored;
    if (!process_open(&process, pid, &ignored)) {
        return false;
    }
    const bool found = presence_of(&process) != JVM_NONE && process_stat_read(&process, &stat);
    if (found) {
        *candidate = (struct candidate){
            .pid = pid,
            .uptime = round_to_milliseconds(clock_boot() - process.start_time),
            .heap_used = NAN,
            .heap_max = NAN,
            .rss = (double)stat.resident_bytes,
        };
        jvm_name_of_process(&process, &stat, candidate->name);
        process_user_name(&process, candidate->user, sizeof candidate->user);
    }
    process_close(&process);
    return found;
}

static void scan(struct candidates *found, const struct source_options *options)
{
    found->count = 0;
    DIR *proc = opendir("/proc");
    for (const struct dirent *entry = NULL; proc != NULL && (entry = readdir(proc)) != NULL;) {
        pid_t pid = 0;
        found->items =
            memory_grow(found->items, &found->capacity, found->count + 1, sizeof *found->items);
        if (proc_entry_id(entry->d_name, &pid) &&
            discovery_describe(pid, &found->items[found->count])) {
            look_inside(&found->items[found->count++], options);
        }
    }
    if (proc != NULL) {
        closedir(proc);
    }
}

void discovery_scan(struct candidates *found)
{
    const struct source_options options = {
        .requests = REQUEST_READ_MEMORY,
        .libraries = library_cache_new(),
        .light = true,
        .patient = true,
    };
    scan(found, &options);
    library_cache_free(options.libraries);
}

void candidates_free(struct candidates *found)
{
    free(found->items);
    *found = (struct candidates){0};
}

/* A whole name beats a part of one, so that "App" can be told from "AppTest". */
static void keep_matches(struct candidates *found, const char *target)
{
    bool exact = false;
    for (size_t i = 0; i < found->count; i++) {
        exact = exact || text_equals(found->items[i].name, target);
    }
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++) {
        const char *name = found->items[i].name;
        if (exact ? text_equals(name, target) : strcasestr(name, target) != NULL) {
            found->items[kept++] = found->items[i];
        }
    }
    found->count = kept;
}

static void explain_several(const struct candidates *found, const char *target, struct error *err)
{
    struct buffer list = {0};
    for (size_t i = 0; i < found->count && i < MATCHES_TO_NAME; i++) {
        buffer_printf(&list, "%s%d %.48s", i > 0 ? ", " : "", found->items[i].pid,
                      found->items[i].name);
    }
    error_set(err, "'%s' matches %zu processes (%s%s)", target, found->count, buffer_text(&list),
              found->count > MATCHES_TO_NAME ? ", ..." : "");
    error_advise(err, "give the pid of one");
    buffer_free(&list);
}

enum resolution discovery_resolve(const char *target, pid_t *pid, struct error *err)
{
    if (proc_entry_id(target, pid)) {
        return RESOLVED;
    }
    struct candidates found = {0};
    if (target[strspn(target, "0123456789")] != '\0') {
        scan(&found, &(struct source_options){.light = true});
        keep_matches(&found, target);
    }
    const size_t count = found.count;
    if (count == 1) {
        *pid = found.items[0].pid;
    } else if (count > 1) {
        explain_several(&found, target, err);
    } else {
        error_set(err, "'%s' is no pid, no file and no part of a running JVM's name", target);
        error_advise(err, "'heaptop list' shows what can be watched");
    }
    candidates_free(&found);
    return count == 1 ? RESOLVED : count == 0 ? RESOLVED_NONE : RESOLVED_SEVERAL;
}
