#include "source/proc/proc.h"

#include "base/memory.h"
#include "source/jvm_name.h"
#include "source/rate.h"

#include <math.h>
#include <stdlib.h>

struct totals {
    char name[JVM_NAME_SIZE];
    char user[64];
    struct rate cpu;
};

static void *open_source(const struct source_context *context, struct error *err)
{
    (void)err;
    struct totals *totals = memory_alloc(1, sizeof *totals);
    jvm_name_of_process(context->process, context->stat, totals->name);
    process_user_name(context->process, totals->user, sizeof totals->user);
    return totals;
}

static bool sample_source(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    struct totals *totals = state;
    const struct process_stat *stat = context->stat;
    const double cpu_time = round_to_milliseconds(stat->user_time + stat->system_time);
    const bool stopped = stat->state == 'T' || stat->state == 't';
    frame_set_text(part, "process.name", totals->name);
    frame_set_text(part, "process.user", totals->user);
    frame_set_text(part, "process.state", stopped ? "stopped" : "running");
    frame_set(part, "process.rss", (double)stat->resident_bytes);
    frame_set(part, "process.threads", (double)stat->threads);
    frame_set(part, "process.cpu.time", cpu_time);
    if (context->last) {
        return error_set(err, "the process has exited");
    }
    /* The kernel counts in hundredths of a second, so finer digits would be noise. */
    const double cpu = rate_update(&totals->cpu, context->uptime, cpu_time);
    frame_set(part, "process.cpu", round(cpu * 100) / 100);
    return true;
}

const struct source_ops proc_source = {
    .name = "proc",
    .reads = "RSS and CPU, from /proc",
    .light = true,
    .open = open_source,
    .sample = sample_source,
    .close = free,
};
