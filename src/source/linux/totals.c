#include "source/linux/linux.h"

#include "base/file.h"
#include "base/memory.h"
#include "process/supervisor.h"
#include "source/linux/memory_limit.h"
#include "source/linux/rss.h"
#include "source/rate.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LIMITED_PERIOD 2.0
#define UNLIMITED_PERIOD 5.0

struct totals {
    char name[PROCESS_NAME_SIZE];
    char user[64];
    char container[32];
    struct memory_limit limit;
    double limit_due;
    struct rate cpu;
    int statm;
    struct rss_meter meter;
    struct rss rss;
    double kernels_rss;
    bool is_stopped;
};

static void set_memory_limit(struct totals *totals, const struct source_context *context,
                             struct frame *part)
{
    if (context->uptime >= totals->limit_due) {
        totals->limit = memory_limit_read(context->process);
        totals->limit_due =
            context->uptime + (isnan(totals->limit.limit) ? UNLIMITED_PERIOD : LIMITED_PERIOD);
    }
    memory_limit_publish(&totals->limit, part);
}

/* The RSS in stat lags by a few dozen pages for each CPU. Newer kernels add those in for statm. */
static double read_rss(const struct totals *totals, double otherwise)
{
    char text[64] = "";
    const char *second =
        pread(totals->statm, text, sizeof text - 1, 0) > 0 ? strchr(text, ' ') : NULL;
    const double bytes = second != NULL ? (double)strtoull(second, NULL, 10) * getpagesize() : 0;
    return bytes > 0 ? bytes : otherwise;
}

/* The last figure stands once the process has let go of its memory. */
static void measure_rss(struct totals *totals, const struct source_context *context)
{
    totals->kernels_rss = read_rss(totals, (double)context->stat->resident_bytes);
    const struct rss rss = rss_measure(&totals->meter, context->process, totals->kernels_rss);
    if (!isnan(rss.bytes) || !process_is_ending(context->process)) {
        totals->rss = rss;
    }
}

static void set_rss(struct totals *totals, const struct source_context *context, struct frame *part)
{
    measure_rss(totals, context);
    if (totals->rss.quality == QUALITY_ABSENT) {
        frame_set_absent(part, "process.rss", totals->rss.note);
    } else {
        scalar_qualify(frame_set(part, "process.rss", totals->rss.bytes), totals->rss.quality,
                       totals->rss.note);
    }
}

static void close_source(void *state)
{
    struct totals *totals = state;
    file_close(&totals->statm);
    rss_meter_free(&totals->meter);
    free(totals);
}

static void *open_source(const struct source_context *context, struct error *err)
{
    (void)err;
    struct totals *totals = memory_alloc(1, sizeof *totals);
    context->runtime->ops->name(context->process, context->stat, totals->name);
    process_user_name(context->process, totals->user, sizeof totals->user);
    supervisor_container(context->process, totals->container, sizeof totals->container);
    totals->statm = context->options->light
                        ? -1
                        : openat(context->process->directory, "statm", O_RDONLY | O_CLOEXEC);
    return totals;
}

static double cpu_time_in(const struct process_stat *stat)
{
    return round_to_milliseconds(stat->user_time + stat->system_time);
}

/* The kernel counts in hundredths of a second, so finer digits would be noise. */
static double measure_cpu(struct totals *totals, const struct source_context *context)
{
    return round(rate_update(&totals->cpu, context->uptime, cpu_time_in(context->stat)) * 100) /
           100;
}

static bool is_stopped(const struct process_stat *stat)
{
    return stat->state == 'T' || stat->state == 't';
}

static bool sample_source(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    struct totals *totals = state;
    const struct process_stat *stat = context->stat;
    totals->is_stopped = is_stopped(stat);
    frame_set_text(part, "process.name", totals->name);
    frame_set_text(part, "process.user", totals->user);
    frame_set_text(part, "process.container",
                   totals->container[0] != '\0' ? totals->container : NULL);
    frame_set_text(part, "process.state", totals->is_stopped ? "stopped" : "running");
    set_rss(totals, context, part);
    frame_set(part, "process.threads", (double)stat->threads);
    frame_set(part, "process.cpu.time", cpu_time_in(stat));
    if (context->last) {
        return error_set(err, "the process has exited");
    }
    set_memory_limit(totals, context, part);
    rate_rest(&totals->cpu, context->idle_until);
    if (!context->is_late) {
        frame_set(part, "process.cpu", measure_cpu(totals, context));
    }
    return true;
}

static bool keep_up(void *state, const struct source_context *context, struct patch *patch)
{
    struct totals *totals = state;
    if (!patch_metric(patch, "process.cpu.time", cpu_time_in(context->stat))) {
        return false;
    }
    if (context->is_idle) {
        return read_rss(totals, NAN) == totals->kernels_rss;
    }
    const struct rss before = totals->rss;
    measure_rss(totals, context);
    return totals->rss.quality == before.quality && totals->rss.note == before.note &&
           is_stopped(context->stat) == totals->is_stopped &&
           (same_number(totals->rss.bytes, before.bytes) ||
            patch_metric(patch, "process.rss", totals->rss.bytes)) &&
           patch_metric(patch, "process.cpu", measure_cpu(totals, context));
}

const struct source_ops proc_source = {
    .name = "proc",
    .reads = "RSS and CPU, from /proc",
    .light = true,
    .open = open_source,
    .sample = sample_source,
    .keep_up = keep_up,
    .close = close_source,
};
