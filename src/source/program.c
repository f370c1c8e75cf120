/* The runtime of any other program. It may publish counters through libheaptop, or an MMV. */
#include "base/memory.h"
#include "source/jvm/counters/counter_file.h"
#include "source/jvm/counters/uptime.h"
#include "source/jvm/gc/collectors.h"
#include "source/jvm/options/main_class.h"
#include "source/jvm/sources.h"
#include "source/linux/linux.h"
#include "source/mmv/mmv.h"
#include "source/published/published.h"
#include "source/source.h"

#include <stdlib.h>

/* libheaptop writes the JVM's counter format. Attach is listed so that it can say why not. */
static const struct source_entry sources[] = {
    {.ops = &proc_source},
    {.ops = &proc_threads_source},
    {.ops = &throttle_source},
    {.ops = &counter_file_source, .identifies = true},
    {.ops = &mmv_source, .identifies = true},
    {.ops = &interpreter_source, .uses = {&counter_file_source}},
    {.ops = &published_source, .uses = {&counter_file_source, &mmv_source}},
    {.ops = &pressure_source},
    {.ops = &resident_source, .uses = {&pressure_source}},
    {.ops = &attach_source, .uses = {&counter_file_source, &interpreter_source}, .announces = true},
};

static enum readiness readiness(const struct process *process, const struct process_stat *stat,
                                const struct mapped_files *files)
{
    (void)stat;
    if (files->has_counters) {
        return counter_file_readiness(process, files);
    }
    return files->maps_mmv ? READINESS_READY : READINESS_NONE;
}

static struct runtime *open_runtime(const struct source_options *options)
{
    (void)options;
    return memory_alloc(1, sizeof(struct runtime));
}

static void close_runtime(struct runtime *runtime)
{
    free(runtime);
}

const struct runtime_ops program_runtime = {
    .sources = sources,
    .source_count = COUNT_OF(sources),
    .readiness = readiness,
    .name = main_class_of_process,
    .totals_of = collectors_totals,
    .open = open_runtime,
    .close = close_runtime,
    .clock_origin = uptime_origin,
};
