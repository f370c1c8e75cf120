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
#define DIGITS "0123456789"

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
    for (size_t i = 0; i < found->count; i++) {
        for (size_t later = i + 1; later < found->count; later++) {
            aliases_compare(&found->items[i].aliases, &found->items[later].aliases);
        }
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

static bool has_alias(const struct candidate *candidate, const char *target)
{
    return aliases_match_whole(&candidate->aliases, target);
}

static bool has_in_alias(const struct candidate *candidate, const char *target)
{
    return aliases_match_part(&candidate->aliases, target);
}

static bool is_port(const char *target)
{
    return target[0] == ':' && target[1] != '\0' && target[1 + strspn(target + 1, DIGITS)] == '\0';
}

static bool has_port(const struct candidate *candidate, const char *target)
{
    return ports_hold(&candidate->ports, strtoul(target + 1, NULL, 10));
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

/* The matcher that chose those that are left in `found`, or NULL when none matches. */
static matcher *choose(struct candidates *found, const char *target)
{
    /* Never by the command line, where a client names the port too. */
    if (is_port(target)) {
        return keep_matches(found, has_port, target) ? has_port : NULL;
    }
    /* A whole name beats a part of one, so that "App" can be told from "AppTest". */
    static matcher *const matchers[] = {has_name, has_alias, has_in_name, has_in_alias,
                                        has_in_command_line};
    enum { WHOLE_MATCHERS = 2 };
    /* A log, or a folder of them, must not stand for a JVM that only mentions it. */
    struct stat file;
    const bool is_data = stat(target, &file) == 0 && !text_ends_with(target, ".jar");
    for (size_t i = 0; i < (is_data ? WHOLE_MATCHERS : COUNT_OF(matchers)); i++) {
        if (keep_matches(found, matchers[i], target)) {
            return matchers[i];
        }
    }
    return NULL;
}

static void add_word(struct buffer *list, const char *word)
{
    if (word[0] != '\0') {
        buffer_printf(list, " %.48s", word);
    }
}

static void explain_several(const struct candidates *found, const char *target, struct error *err)
{
    struct buffer list = {0};
    for (size_t i = 0; i < found->count && i < MATCHES_TO_NAME; i++) {
        const struct candidate *item = &found->items[i];
        const char *server = item->aliases.names[ALIAS_SERVER];
        buffer_printf(&list, "%s%d", i > 0 ? ", " : "", item->pid);
        add_word(&list, server[0] != '\0' ? server : item->name);
        add_word(&list, aliases_instance(&item->aliases));
        add_word(&list, ports_format(&item->ports).text);
    }
    error_set(err, "'%s' matches %zu processes (%s%s)", target, found->count, buffer_text(&list),
              found->count > MATCHES_TO_NAME ? ", ..." : "");
    error_advise(err, "give the pid of one, or a name or :PORT that only it has");
    buffer_free(&list);
}

static void explain_none(const char *target, struct error *err)
{
    if (is_port(target)) {
        error_set(err, "no JVM that heaptop may read listens on port %s", target + 1);
    } else {
        error_set(err, "'%s' is no pid, no file and no part of a running JVM's name", target);
    }
    error_advise(err, "'heaptop list' shows what can be watched");
}

enum resolution discovery_resolve(const char *target, pid_t *pid, struct error *err)
{
    if (proc_entry_id(target, pid)) {
        return RESOLVED;
    }
    struct candidates found = {0};
    matcher *chosen_by = NULL;
    if (target[strspn(target, DIGITS)] != '\0') {
        scan(&found, false);
        chosen_by = choose(&found, target);
    }
    const size_t count = chosen_by != NULL ? found.count : 0;
    if (count == 1) {
        *pid = found.items[0].pid;
    } else if (count > 1) {
        /* A part of a command line is not repeated: it may be a secret. */
        explain_several(&found, chosen_by == has_in_command_line ? SECRET_MASK : target, err);
    } else {
        explain_none(target, err);
    }
    candidates_free(&found);
    return count == 1 ? RESOLVED : count == 0 ? RESOLVED_NONE : RESOLVED_SEVERAL;
}
