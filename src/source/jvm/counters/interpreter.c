#include "source/jvm/counters/interpreter.h"

#include "base/memory.h"
#include "source/jvm/counters/allocation.h"
#include "source/jvm/counters/counted_pauses.h"
#include "source/jvm/counters/gc_reading.h"
#include "source/jvm/counters/perfdata.h"
#include "source/jvm/counters/region_sampling.h"
#include "source/jvm/jvm.h"
#include "source/jvm/options/jvm_options.h"
#include "source/jvm/options/main_class.h"
#include "source/published/published.h"

#include <stdlib.h>
#include <string.h>

struct interpreter {
    struct gc_reading before; /* its collector is NULL until there has been one */
    double clock_lag;         /* by which its times were shifted */
    struct collection_watch watch;
    struct allocation_estimate allocation;
    struct region_sampling sampling;
};

/* Only its options tell Shenandoah's mode. NULL when they are cut short before they do. */
static const char *mode_of(const struct gc_reading *now, const struct frame *part)
{
    const char *arguments = frame_text(part, "jvm.arguments");
    if (!gc_reading_is(now, "Shenandoah")) {
        return now->collector->shape != SHAPE_SINGLE ? "generational" : "single";
    }
    if (arguments != NULL && strstr(arguments, "ShenandoahGCMode=generational") != NULL) {
        return "generational";
    }
    return arguments != NULL && !jvm_options_are_cut(arguments) ? "single" : NULL;
}

static void explain_unknown_collector(const struct scalars *counters, struct frame *part)
{
    const char *why = scalars_number(counters, PERFDATA_OVERFLOW) > 0
                          ? "the counter file is full; raise -XX:PerfDataMemorySize"
                          : "the counters are of a collector that heaptop does not know";
    frame_set_absent(part, "gc.collector", why);
    frame_set_absent(part, "heap.used", why);
    frame_set_absent(part, "alloc.rate", why);
}

static void interpret(struct interpreter *interpreter, const struct scalars *counters,
                      double uptime, struct frame *part)
{
    common_counters_interpret(counters, part);
    char name[PROCESS_NAME_SIZE];
    if (main_class_from_counters(counters, name)) {
        frame_set_text(part, "process.name", name);
    }
    struct gc_reading now;
    gc_reading_take(&now, counters, uptime);
    gc_reading_shift(&now, interpreter->clock_lag);
    if (now.collector == NULL) {
        explain_unknown_collector(counters, part);
        return;
    }
    const struct gc_reading *before =
        interpreter->before.collector == now.collector ? &interpreter->before : NULL;
    const char *mode = mode_of(&now, part);
    const bool generational = mode != NULL && text_equals(mode, "generational");
    frame_set_text(part, "gc.collector", now.collector->name);
    frame_set_text(part, "gc.mode", mode);
    counted_heap_interpret(&now, before, part);
    if (before == NULL || gc_reading_collected_since(&now, before)) {
        tenuring_interpret(counters, &now, part);
    }
    metaspace_interpret(counters, part);
    pauses_interpret(&interpreter->watch, &now, before, part);
    allocation_interpret(&interpreter->allocation, &now, part);
    const char *sampled_phase =
        region_sampling_interpret(&interpreter->sampling, counters, generational, part);
    counted_pauses_interpret_phase(&interpreter->watch, &now, sampled_phase, part);
    interpreter->before = now;
}

static bool has_counters(const struct source_context *context, struct error *err)
{
    if (!published_by_a_jvm(&context->upstream->counters)) {
        error_set(err, "no source gives a JVM's counters");
        return error_advise(err, "'heaptop doctor %d' tells why", context->process->pid);
    }
    return true;
}

static void *open_source(const struct source_context *context, struct error *err)
{
    return has_counters(context, err) ? memory_alloc(1, sizeof(struct interpreter)) : NULL;
}

static bool sample_source(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    struct interpreter *interpreter = state;
    if (!has_counters(context, err)) {
        interpreter->before.collector = NULL;
        return false;
    }
    gc_reading_shift(&interpreter->before, context->clock_lag - interpreter->clock_lag);
    interpreter->clock_lag = context->clock_lag;
    interpret(interpreter, &context->upstream->counters, context->uptime, part);
    return true;
}

/* It does not keep up with allocation, so a better source must. */
static double rests_until(void *state, const struct source_context *context)
{
    (void)state;
    return context->runtime->ops->is_managed && jvm_of(context)->follows_allocation ? INFINITY : 0;
}

static void close_source(void *state)
{
    struct interpreter *interpreter = state;
    region_sampling_free(&interpreter->sampling);
    free(interpreter);
}

static bool applies(const struct source_context *context)
{
    return context->runtime->ops->is_managed || published_by_a_jvm(&context->upstream->counters);
}

const struct source_ops interpreter_source = {
    .name = "jvm",
    .reads = "heap, pauses, classes and JIT, from the counters",
    .light = true,
    .provides =
        (const char *const[]){"heap.used", "heap.committed", "heap.max", "alloc.rate",
                              "gc.pause.time", "gc.pause.count", "safepoint.time", "class.loaded",
                              "metaspace.used", "jit.compiles", "spaces", "ages", NULL},
    .applies = applies,
    .open = open_source,
    .sample = sample_source,
    .rests_until = rests_until,
    .close = close_source,
};

void interpreter_interpret_once(struct frame *frame)
{
    const struct scalars *counters = &frame->counters;
    frame->uptime = round_to_milliseconds(gc_reading_seconds(counters, "sun.os.hrt.ticks"));
    frame->time = round_to_milliseconds(scalars_number(counters, "sun.rt.createVmBeginTime") / 1e3 +
                                        frame->uptime);
    struct interpreter interpreter = {0};
    interpret(&interpreter, counters, frame->uptime, frame);
    region_sampling_free(&interpreter.sampling);
}
