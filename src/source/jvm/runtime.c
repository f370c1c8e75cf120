/* The runtime of a HotSpot JVM. Its state is the struct jvm of jvm.h. */
#include "base/clock.h"
#include "base/memory.h"
#include "source/jvm/counters/counter_file.h"
#include "source/jvm/counters/uptime.h"
#include "source/jvm/gc/collectors.h"
#include "source/jvm/jvm.h"
#include "source/jvm/options/main_class.h"
#include "source/jvm/sources.h"
#include "source/jvm/vm/libjvm_file.h"
#include "source/linux/linux.h"
#include "source/mmv/mmv.h"
#include "source/published/published.h"
#include "source/source.h"

#include <math.h>
#include <stdlib.h>

#define COUNTERS &counter_file_source, &hotspot_counters_source
/* Either gives the JVM's version, options and collector. */
#define IDENTITY &interpreter_source, &hotspot_source

static const struct source_entry sources[] = {
    {.ops = &proc_source},
    {.ops = &proc_threads_source},
    {.ops = &throttle_source},
    {.ops = &counter_file_source, .identifies = true},
    {.ops = &hotspot_counters_source,
     .uses = {&counter_file_source},
     .identifies = true,
     .stands_in = "none needed: they are read from the JVM's memory"},
    {.ops = &mmv_source, .identifies = true},
    {.ops = &interpreter_source, .uses = {COUNTERS}},
    {.ops = &published_source, .uses = {COUNTERS, &mmv_source}},
    {.ops = &hotspot_source,
     .uses = {COUNTERS, &interpreter_source},
     .announces = true,
     .identifies = true},
    {.ops = &event_log_source, .uses = {COUNTERS, IDENTITY}},
    {.ops = &pacing_source, .uses = {IDENTITY}},
    {.ops = &count_pacing_source, .uses = {IDENTITY, &pacing_source}, .announces = true},
    {.ops = &stacks_source, .uses = {IDENTITY}},
    {.ops = &stalls_source, .uses = {IDENTITY, &proc_threads_source, &stacks_source}},
    {.ops = &crash_report_source, .uses = {&hotspot_source}},
    {.ops = &pressure_source},
    {.ops = &jvm_areas_source, .uses = {&hotspot_source}},
    {.ops = &resident_source, .uses = {&pressure_source, &jvm_areas_source}},
    {.ops = &direct_buffers_source, .uses = {&hotspot_source}},
    {.ops = &classes_source, .uses = {IDENTITY, &event_log_source}},
    {.ops = &walk_source, .uses = {IDENTITY, &event_log_source}},
    {.ops = &holders_source, .uses = {IDENTITY, &event_log_source}, .announces = true},
    {.ops = &nmt_source, .uses = {IDENTITY, &resident_source}},
    {.ops = &gclog_source, .uses = {IDENTITY}},
    {.ops = &attach_source, .uses = {COUNTERS, IDENTITY}, .announces = true},
    {.ops = &nmt_attach_source, .uses = {COUNTERS}},
    {.ops = &nmt_detail_source, .uses = {COUNTERS}, .announces = true},
    {.ops = &agent_source, .uses = {COUNTERS, IDENTITY}, .announces = true},
    {.ops = &barriers_source, .uses = {&proc_threads_source, &hotspot_source}, .announces = true},
};

/* A JVM makes its counter file before it starts its own threads, which come early in the list. */
enum { LAUNCHER_THREADS = 4, THREADS_TO_SEARCH = 256 };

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

static enum readiness readiness(const struct process *process, const struct process_stat *stat,
                                const struct mapped_files *files)
{
    if (!files->is_known) {
        return looks_like_a_jvm(process, stat) ? READINESS_READY : READINESS_NONE;
    }
    if (files->has_libjvm && files->has_counters) {
        return counter_file_readiness(process, files);
    }
    if (files->has_libjvm) {
        return stat->threads > LAUNCHER_THREADS ? READINESS_READY : READINESS_STARTING;
    }
    /* The launcher, before it has loaded the library. */
    const bool is_young = clock_boot() - process->start_time < 2 && !files->has_counters;
    return is_young && text_equals(stat->name, "java") ? READINESS_STARTING : READINESS_NONE;
}

/* Also when its mappings may not be read, so that each source gets to say why. */
static bool owns(const struct mapped_files *files)
{
    return files->has_libjvm || !files->is_known;
}

/* A refinement thread of JDK 8 that has started before it was given its name. */
#define UNNAMED "Unknown Thread"

/* The kernel keeps 15 letters of a name. */
static const char *const *const role_prefixes[THREAD_ROLE_LIMIT] = {
    [THREAD_GC] = (const char *const[]){"GC Thread#",
                                        "GC task thread",
                                        "G1 ",
                                        "Gang worker#",
                                        "ParGC Thread#",
                                        "CMS ",
                                        "Concurrent Mark",
                                        "Shenandoah",
                                        "ZWorker",
                                        "ZDriver",
                                        "ZDirector",
                                        "ZStat",
                                        "ZUn",
                                        "XWorker",
                                        "XDriver",
                                        "XDirector",
                                        "XStat",
                                        "XUn",
                                        "RuntimeWorker#",
                                        "StringDedup",
                                        UNNAMED,
                                        NULL},
    [THREAD_JIT] = (const char *const[]){"C1 CompilerThre", "C2 CompilerThre", "JVMCI",
                                         "Sweeper thread", NULL},
    [THREAD_VM] =
        (const char *const[]){"Safepoint Clean", "VM Thread", "VM Periodic Tas", "Reference Handl",
                              "Finalizer", "Signal Dispatch", "Service Thread", "Monitor Deflati",
                              "Notification Th", "Common-Cleaner", "Attach Listener",
                              "Surrogate Locke", "AsyncLog Thread", "JFR ", NULL},
};

/* Whatever they set going shows in the counters or the RSS, or wakes a thread that is not here. */
static const char *const clockwork_prefixes[] = {
    "VM Periodic Tas", "VM Thread",       "Monitor Deflati",
    "C1 CompilerThre", "C2 CompilerThre", "Sweeper thread",
    "G1 Service",      "G1 Young RemSet", "G1 Refine",
    "G1 Concurrent R", "CMS Main Thread", "Concurrent Mark",
    "Shenandoah Cont", "Shenandoah Regu", "Shenandoah Unco",
    "ZDirector",       "ZStat",           "XDirector",
    "XStat",           UNNAMED,           NULL};

static bool has_prefix(const char *name, const char *const *prefixes)
{
    for (const char *const *prefix = prefixes; *prefix != NULL; prefix++) {
        if (name[0] == **prefix && text_starts_with(name, *prefix)) {
            return true;
        }
    }
    return false;
}

static enum thread_role role_of(const char *name)
{
    for (enum thread_role role = THREAD_GC; role < THREAD_ROLE_LIMIT; role++) {
        if (has_prefix(name, role_prefixes[role])) {
            return role;
        }
    }
    return THREAD_APP;
}

static bool is_clockwork(const char *name)
{
    return has_prefix(name, clockwork_prefixes);
}

static struct runtime *open_runtime(const struct source_options *options)
{
    struct jvm *jvm = memory_alloc(1, sizeof *jvm);
    jvm->owns_libraries = options->libraries == NULL;
    jvm->libraries = jvm->owns_libraries ? libjvm_cache_new() : options->libraries;
    return &jvm->runtime;
}

static void close_runtime(struct runtime *runtime)
{
    struct jvm *jvm = (struct jvm *)runtime;
    libjvm_cache_free(jvm->owns_libraries ? jvm->libraries : NULL);
    free(jvm);
}

static double origin_in_memory(const struct source_context *context)
{
    struct vm *vm = vm_open(context->process, IGNORED_ERROR);
    double origin = NAN;
    if (vm != NULL) {
        vm_load_details(vm, jvm_of(context)->libraries);
        origin =
            reader_number(vm_reader(vm), vm_static(vm, "initial_time_count"), WORD_SIZE) / 1e9 -
            monotonic_lead(context->process);
    }
    vm_close(vm);
    return origin;
}

static double clock_origin(const struct source_context *context)
{
    const bool asks = (context->requests & REQUEST_READ_MEMORY) != 0 &&
                      !context->options->counters_only &&
                      !uptime_is_counted(&context->upstream->counters);
    const double noted = asks ? origin_in_memory(context) : (double)NAN;
    const double age = clock_boot() - context->process->start_time;
    const double now = clock_monotonic();
    return noted <= now && now - noted <= age + 1 ? noted : uptime_origin(context);
}

static double clock_lag(struct runtime *runtime, const struct scalars *counters, double uptime)
{
    struct jvm *jvm = (struct jvm *)runtime;
    uptime_follow_lag(&jvm->clock_lag, counters, uptime);
    return jvm->clock_lag.seconds;
}

const struct runtime_ops jvm_runtime = {
    .sources = sources,
    .source_count = COUNT_OF(sources),
    .is_managed = true,
    .owns = owns,
    .readiness = readiness,
    .name = main_class_of_process,
    .thread_role = role_of,
    .is_clockwork = is_clockwork,
    .totals_of = collectors_totals,
    .open = open_runtime,
    .close = close_runtime,
    .clock_origin = clock_origin,
    .clock_lag = clock_lag,
};
