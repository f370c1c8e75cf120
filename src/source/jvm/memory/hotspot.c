#include "source/jvm/memory/hotspot.h"

#include "base/clock.h"
#include "base/memory.h"
#include "source/jvm/memory/collector.h"
#include "source/jvm/memory/identity.h"
#include "source/jvm/memory/threads.h"
#include "source/jvm/vm/vm_flags.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define FLAGS_PERIOD 5.0
#define NO_LIMIT 0x1p60
#define LIGHT_DESCRIBE_PERIOD 30.0
/* A collection that moves the bounds of spaces can spoil a reading or two. */
enum { TOLERATED_HEAP_FAILURES = 2 };

struct hotspot {
    struct jvm *jvm;
    struct vm *vm;
    struct objects objects;
    const struct collector *collector; /* NULL when it is not a known one */
    bool generational;
    struct identity identity;
    struct threads threads;
    bool has_threads;
    struct error no_threads;
    struct phase phase;
    struct heap heap;
    void *heap_state; /* NULL when the heap cannot be read */
    unsigned heap_failures;
    struct table *flags;
    struct batch flags_scratch;
    double flags_due;
    double metaspace_max;
    double read_at;    /* the uptime of the threads' last reading */
    bool is_ahead;     /* of the part, by what was read in a lull */
    bool has_counters; /* which tell when a collection begins, or a thread */
};

/* For a list of many JVMs: no region map and no flags, and names only now and then. */
static void lighten(struct hotspot *hotspot)
{
    hotspot->heap.sums_only = true;
    hotspot->threads.describe_period = LIGHT_DESCRIBE_PERIOD;
    hotspot->flags_due = INFINITY;
    vm_forget_names(hotspot->vm);
}

/* With NULL, takes the description back. */
static void describe(struct jvm *jvm, const struct hotspot *hotspot)
{
    const bool is_open = hotspot != NULL;
    jvm->vm = is_open ? hotspot->vm : NULL;
    jvm->objects = is_open ? &hotspot->objects : NULL;
    jvm->heap = is_open ? &hotspot->heap : NULL;
    jvm->threads = is_open ? &hotspot->threads : NULL;
    jvm->follows_allocation = false;
    jvm->arguments =
        is_open && !hotspot->identity.arguments.is_cut ? hotspot->identity.arguments.text : NULL;
}

struct hotspot *hotspot_adopt(struct vm *vm, const struct source_context *context)
{
    struct hotspot *hotspot = memory_alloc(1, sizeof *hotspot);
    hotspot->jvm = jvm_of(context);
    hotspot->vm = vm;
    vm_load_details(vm, hotspot->jvm->libraries);
    hotspot->objects = objects_layout(vm);
    identity_read(&hotspot->identity, vm);
    hotspot->has_threads = threads_open(&hotspot->threads, vm, &hotspot->objects, context->process,
                                        &hotspot->no_threads);
    hotspot->heap.live = NAN;
    hotspot->metaspace_max = vm_flag(vm, "MaxMetaspaceSize");
    const struct collector *collector = collector_of(vm);
    hotspot->collector = collector;
    hotspot->generational = collector != NULL && collector->is_generational(vm);
    phase_reader_open(&hotspot->phase, vm,
                      collector != NULL ? collector->phase : &unknown_phase_reader);
    if (collector != NULL && collector->heap != NULL) {
        hotspot->heap_state = collector->heap->open(vm, &hotspot->heap);
    }
    hotspot->flags = table_new("flags");
    if (context->options->light) {
        lighten(hotspot);
    }
    describe(hotspot->jvm, hotspot);
    return hotspot;
}

static void *hotspot_open(const struct source_context *context, struct error *err)
{
    struct vm *vm = vm_open(context->process, err);
    return vm != NULL ? hotspot_adopt(vm, context) : NULL;
}

static void hotspot_close(void *state)
{
    struct hotspot *hotspot = state;
    describe(hotspot->jvm, NULL);
    if (hotspot->heap_state != NULL) {
        hotspot->collector->heap->close(hotspot->heap_state);
    }
    heap_free(&hotspot->heap);
    phase_reader_free(&hotspot->phase);
    threads_free(&hotspot->threads);
    identity_free(&hotspot->identity);
    table_free(hotspot->flags);
    batch_free(&hotspot->flags_scratch);
    vm_close(hotspot->vm);
    free(hotspot);
}

static void read_flags(struct hotspot *hotspot, double uptime)
{
    hotspot->flags_due = uptime + FLAGS_PERIOD;
    table_reset(hotspot->flags);
    if (!flags_list(vm_flags(hotspot->vm), vm_reader(hotspot->vm), &hotspot->flags_scratch,
                    hotspot->flags)) {
        table_qualify(hotspot->flags, QUALITY_ABSENT, "this JVM does not export its flags");
    }
}

/* Until a cycle has ended, the JVM's note is of the heap as it started. */
static void read_live(struct hotspot *hotspot, const struct frame *upstream)
{
    struct heap *heap = &hotspot->heap;
    const char *cause = scalars_text(&upstream->counters, "sun.gc.lastCause");
    const bool at_rest = hotspot->phase.word != NULL && text_equals(hotspot->phase.word, "idle");
    const bool has_ended = !isnan(heap->live) || hotspot->phase.next_cycle > (at_rest ? 0 : 1) ||
                           (cause != NULL && cause[0] != '\0' && !text_equals(cause, "No GC"));
    const double live = reader_number(vm_reader(hotspot->vm), heap->after_collection, WORD_SIZE);
    heap->live = has_ended && live > 0 ? live : (double)NAN;
}

static bool read_heap(struct hotspot *hotspot, double uptime)
{
    const struct moment moment = {
        .uptime = uptime, .phase = hotspot->phase.word, .cycle = hotspot->phase.next_cycle - 1};
    const bool read = hotspot->collector->heap->read(hotspot->heap_state, &moment, &hotspot->heap);
    hotspot->heap_failures = read ? 0 : hotspot->heap_failures + 1;
    return read;
}

static void read_all(struct hotspot *hotspot, const struct source_context *context)
{
    phase_reader_read(&hotspot->phase, context->upstream);
    if (hotspot->heap_state != NULL) {
        read_heap(hotspot, context->uptime);
        read_live(hotspot, context->upstream);
    }
    if (hotspot->has_threads) {
        threads_rest(&hotspot->threads, context->idle_until);
        if (source_is_due(context, hotspot->threads.next_turn)) {
            hotspot->threads.next_turn = context->uptime;
        }
        threads_read(&hotspot->threads, context->activity, context->uptime);
        hotspot->threads.pacing_resets |=
            pacing_was_reset(&hotspot->threads.pacing, vm_reader(hotspot->vm), context->upstream);
    }
    if (context->uptime >= hotspot->flags_due) {
        read_flags(hotspot, context->uptime);
    }
}

static void publish_heap(struct hotspot *hotspot, const struct frame *upstream, struct frame *part)
{
    const struct collector *collector = hotspot->collector;
    if (collector == NULL) {
        heap_withdraw(&hotspot->heap, part, "this JVM's collector is not one that heaptop knows");
        return;
    }
    frame_set_text(part, "gc.collector", collector->name);
    frame_set_text(part, "gc.mode", hotspot->generational ? "generational" : "single");
    if (collector->heap == NULL) {
        heap_withdraw(&hotspot->heap, part, "this collector has free lists, and no regions to map");
    } else if (hotspot->heap_state == NULL || hotspot->heap_failures > TOLERATED_HEAP_FAILURES) {
        heap_withdraw(&hotspot->heap, part, "the layout of this JVM's heap was not recognised");
    } else if (hotspot->heap_failures == 0) {
        heap_publish(&hotspot->heap, upstream, part);
    }
}

static void publish_all(struct hotspot *hotspot, const struct source_context *context,
                        struct frame *part)
{
    /* With no limit, the flag holds the largest number there is. */
    if (hotspot->metaspace_max < NO_LIMIT) {
        frame_set(part, "metaspace.max", hotspot->metaspace_max);
    }
    identity_publish(&hotspot->identity, context->upstream, part);
    phase_reader_publish(&hotspot->phase, context->upstream, part);
    publish_heap(hotspot, context->upstream, part);
    if (hotspot->has_threads) {
        threads_publish(&hotspot->threads, hotspot->read_at, !context->skips_threads, part);
    } else {
        table_qualify(frame_add_table(part, "threads"), QUALITY_ABSENT, hotspot->no_threads.cause);
    }
    table_copy(frame_add_table(part, "flags"), hotspot->flags);
}

static bool hotspot_sample(void *state, const struct source_context *context, struct frame *part,
                           struct error *err)
{
    struct hotspot *hotspot = state;
    hotspot->jvm->follows_allocation = false;
    /* By now its pid may be another's, so nothing more is read. */
    if (context->last) {
        if (hotspot->is_ahead) {
            publish_all(hotspot, context, part);
        }
        return true;
    }
    hotspot->is_ahead = false;
    if (vm_is_readable(hotspot->vm, err)) {
        hotspot->read_at = context->uptime + context->lateness;
        read_all(hotspot, context);
        if (vm_is_readable(hotspot->vm, err)) {
            publish_all(hotspot, context, part);
            hotspot->jvm->follows_allocation =
                hotspot->has_threads && hotspot->heap.published && hotspot->heap_failures == 0;
            hotspot->has_counters =
                !isnan(scalars_number(&context->upstream->counters, "sun.rt.safepoints"));
            return true;
        }
    }
    /* A process that has just ended keeps its values. Otherwise the part is cleared. */
    hotspot->heap.published = false;
    return errno == ESRCH;
}

static double hotspot_rests_until(void *state, const struct source_context *context)
{
    (void)context;
    const struct hotspot *hotspot = state;
    const struct phase *phase = &hotspot->phase;
    const bool is_at_rest =
        phase->word != NULL && text_equals(phase->word, "idle") && phase->operation == NULL;
    return is_at_rest && hotspot->has_counters && hotspot->jvm->follows_allocation
               ? threads_rest_until(&hotspot->threads)
               : 0;
}

static bool hotspot_keep_up(void *state, const struct source_context *context, struct patch *patch)
{
    struct hotspot *hotspot = state;
    if (context->is_idle) {
        return true;
    }
    hotspot->read_at = fmax(clock_monotonic() - context->clock_origin, context->uptime);
    hotspot->heap.patch = patch;
    hotspot->is_ahead =
        threads_read_growth(&hotspot->threads, context->activity, context->uptime) &&
        threads_patch(&hotspot->threads, hotspot->read_at, patch) &&
        read_heap(hotspot, context->uptime) && heap_patch_sums(&hotspot->heap, patch);
    hotspot->heap.patch = NULL;
    return hotspot->is_ahead;
}

static const char *const provided[] = {
    "alloc.total", "alloc.rate",          "gc.cycle", "gc.phase", "pacing.time", "evacuation.bytes",
    "regions",     "safepoint.operation", "flags",    NULL,
};

const struct source_ops hotspot_source = {
    .name = "memory",
    .reads = "threads, regions, phase and flags, from the JVM's memory",
    .pace = PACE_DEFERRED,
    .light = true,
    .needs = REQUEST_READ_MEMORY,
    .enabler = MEMORY_ENABLER,
    .provides = provided,
    .open = hotspot_open,
    .sample = hotspot_sample,
    .rests_until = hotspot_rests_until,
    .keep_up = hotspot_keep_up,
    .close = hotspot_close,
};
