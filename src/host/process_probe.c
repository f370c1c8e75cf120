#include "host/process_probe.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "source/jvm/sources.h"
#include "source/jvm/vm/libjvm_file.h"
#include "source/linux/rss.h"
#include "source/runtimes.h"
#include "source/sampler.h"
#include "source/secrets.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A server opens its ports as it starts, so they are looked for ever more rarely. */
#define SHORTEST_PORTS_PERIOD 2.0
#define LONGEST_PORTS_PERIOD 120.0

enum { STATUS_LIMIT = 1 << 20 };

static void mask_name(struct candidate *candidate)
{
    struct buffer masked = {0};
    secrets_mask_name(candidate->name, &masked);
    text_copy(candidate->name, sizeof candidate->name, buffer_text(&masked));
    buffer_free(&masked);
}

/* Its names, user and age, without a look inside. NULL when it is nothing to watch. */
static struct candidate *describe(pid_t pid)
{
    struct process process;
    struct process_stat stat;
    if (!process_open(&process, pid, IGNORED_ERROR)) {
        return NULL;
    }
    struct candidate *candidate = NULL;
    const struct runtime_ops *runtime = NULL;
    if (runtime_detect(&process, &(struct mapped_files){0}, &runtime) != READINESS_NONE &&
        process_stat_read(&process, &stat)) {
        candidate = memory_alloc(1, sizeof *candidate);
        *candidate = (struct candidate){
            .pid = pid,
            .aliases = aliases_read(&process),
            .uptime = round_to_milliseconds(clock_boot() - process.start_time),
            .heap_used = NAN,
            .heap_max = NAN,
            .rss = NAN,
        };
        runtime->name(&process, &stat, candidate->name);
        mask_name(candidate);
        process_user_name(&process, candidate->user, sizeof candidate->user);
    }
    process_close(&process);
    return candidate;
}

static void copy_metric(const struct frame *frame, const char *name, char *to, size_t size)
{
    const char *text = frame_text(frame, name);
    if (text != NULL) {
        text_copy(to, size, text);
    }
}

double process_probe_fresh_number(const struct frame *frame, const char *name)
{
    const struct scalar *metric = scalars_find(&frame->metrics, name);
    return metric != NULL && metric->quality > QUALITY_STALE ? metric->number : (double)NAN;
}

static void take_figures(struct candidate *candidate, const struct frame *frame)
{
    copy_metric(frame, "process.name", candidate->name, sizeof candidate->name);
    copy_metric(frame, "jvm.version", candidate->version, sizeof candidate->version);
    copy_metric(frame, "gc.collector", candidate->collector, sizeof candidate->collector);
    candidate->uptime = frame->uptime;
    candidate->rss = frame_number(frame, "process.rss");
    candidate->heap_max = frame_number(frame, "heap.max");
    candidate->heap_used = process_probe_fresh_number(frame, "heap.used");

    const struct table *sources = frame_table(frame, "sources");
    size_t row = 0;
    if (table_find_row(sources, "name", counter_file_source.name, &row) &&
        !text_equals(table_text_at(sources, "state", row), "ok")) {
        error_set(&candidate->problem, "%s", table_text_at(sources, "detail", row));
    }
}

/* For a process that no sampler can open. */
static double measure_rss(pid_t pid)
{
    struct process process;
    struct process_stat stat;
    if (!process_open(&process, pid, IGNORED_ERROR)) {
        return NAN;
    }
    struct rss_meter meter = {0};
    const double rss = process_stat_read(&process, &stat)
                           ? rss_measure(&meter, &process, (double)stat.resident_bytes).bytes
                           : (double)NAN;
    rss_meter_free(&meter);
    process_close(&process);
    return rss;
}

static void refresh_ports(struct process_probe *probe)
{
    const double now = clock_boot();
    struct process process;
    if (now < probe->ports_due || !process_open(&process, probe->pid, IGNORED_ERROR)) {
        return;
    }
    /* This finds the descriptors of a process whose first thread has ended. */
    process_stat_read(&process, &(struct process_stat){0});
    probe->candidate->ports = ports_read(&process);
    const double age = now - process.start_time;
    probe->ports_due = now + fmin(fmax(age / 2, SHORTEST_PORTS_PERIOD), LONGEST_PORTS_PERIOD);
    process_close(&process);
}

static void run(void *subject, void *shared)
{
    struct process_probe *probe = subject;
    const struct source_options *options = shared;
    if (probe->candidate == NULL && (probe->candidate = describe(probe->pid)) != NULL) {
        probe->sampler = sampler_open(probe->pid, options, &probe->candidate->problem);
        probe->candidate->rss = probe->sampler == NULL ? measure_rss(probe->pid) : (double)NAN;
    }
    /* /proc does not show every user whose a port is. */
    if (probe->candidate != NULL && (options->requests & REQUEST_PUBLIC_NAMES) == 0) {
        refresh_ports(probe);
    }
    if (probe->candidate == NULL || probe->sampler == NULL) {
        return;
    }
    const struct frame *frame = sampler_sample(probe->sampler);
    probe->candidate->readable = frame != NULL;
    if (probe->stays) {
        const bool is_live =
            frame != NULL && !text_equals(frame_text(frame, "process.state"), "exited");
        probe->frame = is_live ? frame : NULL;
        return;
    }
    if (frame != NULL) {
        take_figures(probe->candidate, frame);
    }
    sampler_close(probe->sampler);
    probe->sampler = NULL;
}

static void discard(void *subject)
{
    struct process_probe *probe = subject;
    sampler_close(probe->sampler);
    free(probe->candidate);
    free(probe);
}

static void release(void *shared)
{
    struct source_options *options = shared;
    libjvm_cache_free(options->libraries);
    free(options);
}

struct job_pool *process_probe_pool(uint32_t requests, bool patient, double patience)
{
    static const struct job_ops ops = {.run = run, .discard = discard, .release = release};
    struct source_options *options = memory_alloc(1, sizeof *options);
    /* Nothing that touches a process is ever done to a whole host. */
    *options = (struct source_options){
        .requests = requests & (REQUEST_READ_MEMORY | REQUEST_PUBLIC_NAMES),
        .libraries = libjvm_cache_new(),
        .light = true,
        .patient = patient,
    };
    return job_pool_new(&ops, options, patience);
}

struct job *process_probe_start(struct job_pool *probes, pid_t pid, bool stays)
{
    struct process_probe *probe = memory_alloc(1, sizeof *probe);
    *probe = (struct process_probe){.pid = pid, .stays = stays};
    struct job *job = job_new(probes, probe);
    job_send(job);
    return job;
}

/* Only `status` is read: `stat`, `maps` and `cmdline` wait for locks that the process can hold. */
bool process_probe_describe_silent(pid_t pid, struct candidate *candidate)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/status", pid);
    struct buffer status = {0};
    const char *text =
        file_read_at(AT_FDCWD, path, STATUS_LIMIT, &status) ? buffer_text(&status) : "";
    const char *name = process_status_field(text, "Name");
    if (name != NULL) {
        *candidate = (struct candidate){
            .pid = pid,
            .uptime = NAN,
            .heap_used = NAN,
            .heap_max = NAN,
            .rss = rss_if_certain(text),
        };
        text_copy_bytes(candidate->name, sizeof candidate->name, name, strcspn(name, "\n"));
        mask_name(candidate);
        process_user_name(&(struct process){.uid = process_status_effective_id(text, "Uid")},
                          candidate->user, sizeof candidate->user);
        error_set(&candidate->problem,
                  "process %d is not answering: a read of its memory or files is blocked", pid);
        error_advise(&candidate->problem, "look for a dead mount, FUSE or userfaultfd");
    }
    buffer_free(&status);
    return name != NULL;
}
