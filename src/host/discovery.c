#include "host/discovery.h"

#include "base/memory.h"
#include "base/text.h"
#include "source/secrets.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define PATIENCE 3.0

enum { MATCHES_TO_NAME = 6 };

struct call {
    pid_t pid;
    struct job *job;
};

static void take_answer(struct candidates *found, const struct call *call)
{
    ARRAY_GROW(found->items, found->capacity, found->count + 1);
    const struct process_probe *probe = job_subject(call->job);
    if (probe == NULL) {
        found->count += process_probe_describe_silent(call->pid, &found->items[found->count]);
    } else if (probe->candidate != NULL) {
        found->items[found->count++] = *probe->candidate;
    }
    job_discard(call->job);
}

static void scan(struct candidates *found, bool thorough)
{
    found->count = 0;
    DIR *proc = opendir("/proc");
    struct job_pool *probes =
        process_probe_pool(thorough ? REQUEST_READ_MEMORY : 0, thorough, PATIENCE);
    struct call *calls = NULL;
    size_t count = 0;
    size_t capacity = 0;
    for (pid_t pid = 0; proc_next_id(&proc, &pid);) {
        *ARRAY_ADD(calls, count, capacity) =
            (struct call){pid, process_probe_start(probes, pid, false)};
    }
    job_pool_wait(probes);
    for (size_t i = 0; i < count; i++) {
        take_answer(found, &calls[i]);
    }
    free(calls);
    job_pool_free(probes);
}

void discovery_scan(struct candidates *found)
{
    scan(found, true);
}

bool discovery_answers(pid_t pid, uint32_t requests, struct error *err)
{
    struct job_pool *probes = process_probe_pool(requests, true, PATIENCE);
    struct job *job = process_probe_start(probes, pid, false);
    job_pool_wait(probes);
    struct candidate silent;
    const bool is_silent = job_subject(job) == NULL && process_probe_describe_silent(pid, &silent);
    if (is_silent) {
        *err = silent.problem;
    }
    job_discard(job);
    job_pool_free(probes);
    return !is_silent;
}

void candidates_free(struct candidates *found)
{
    free(found->items);
    *found = (struct candidates){0};
}

typedef bool matcher(const struct candidate *candidate, const char *target);

static bool has_name(const struct candidate *candidate, const char *target)
{
    return text_equals(candidate->name, target);
}

static bool has_in_name(const struct candidate *candidate, const char *target)
{
    return strcasestr(candidate->name, target) != NULL;
}

/* One with no uptime is not answering, and its command line would block. */
static bool has_in_command_line(const struct candidate *candidate, const char *target)
{
    struct process process;
    if (isnan(candidate->uptime) || !process_open(&process, candidate->pid, IGNORED_ERROR)) {
        return false;
    }
    struct buffer words = {0};
    process_read(&process, "cmdline", &words);
    for (size_t i = 0; i < words.length; i++) {
        words.bytes[i] = words.bytes[i] != '\0' ? words.bytes[i] : ' ';
    }
    const bool found = strstr(buffer_text(&words), target) != NULL;
    buffer_free(&words);
    process_close(&process);
    return found;
}

/* False, with all kept, when none matches. */
static bool keep_matches(struct candidates *found, matcher *matches, const char *target)
{
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++) {
        if (matches(&found->items[i], target)) {
            found->items[kept++] = found->items[i];
        }
    }
    found->count = kept > 0 ? kept : found->count;
    return kept > 0;
}

/* A whole name beats a part of one, so that "App" can be told from "AppTest". */
static void choose(struct candidates *found, const char *target)
{
    /* A log that cannot be read must not stand for the JVM that writes it. */
    struct stat file;
    const bool is_data =
        stat(target, &file) == 0 && !S_ISDIR(file.st_mode) && !text_ends_with(target, ".jar");
    if (!keep_matches(found, has_name, target) && !keep_matches(found, has_in_name, target) &&
        (is_data || !keep_matches(found, has_in_command_line, target))) {
        found->count = 0;
    }
}

static void explain_several(const struct candidates *found, const char *target, struct error *err)
{
    struct buffer list = {0};
    for (size_t i = 0; i < found->count && i < MATCHES_TO_NAME; i++) {
        buffer_printf(&list, "%s%d %.48s", i > 0 ? ", " : "", found->items[i].pid,
                      found->items[i].name);
    }
    /* A part of a command line is not repeated: it may be a secret. */
    error_set(err, "'%s' matches %zu processes (%s%s)",
              has_in_name(&found->items[0], target) ? target : SECRET_MASK, found->count,
              buffer_text(&list), found->count > MATCHES_TO_NAME ? ", ..." : "");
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
        scan(&found, false);
        choose(&found, target);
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
