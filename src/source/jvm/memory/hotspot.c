#include "source/jvm/memory/hotspot.h"

#include "base/memory.h"
#include "source/jvm/memory/collector.h"
#include "source/jvm/memory/identity.h"
#include "source/jvm/memory/threads.h"
#include "source/jvm/vm/vm_flags.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define FLAGS_PERIOD 5.0
#define LIGHT_DESCRIBE_PERIOD 30.0
/* A collection that moves the bounds of spaces can spoil a reading or two. */
enum { TOLERATED_HEAP_FAILURES = 2 };

struct hotspot {
    struct vm *vm;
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
};

/* For a list of many JVMs: no region map and no flags, and names only now and then. */
static void lighten(struct hotspot *hotspot)
{
    hotspot->heap.sums_only = true;
    hotspot->threads.describe_period = LIGHT_DESCRIBE_PERIOD;
    hotspot->flags_due = INFINITY;
    vm_forget_names(hotspot->vm);
}

struct hotspot *hotspot_adopt(struct vm *vm, const struct source_context *context)
{
    struct hotspot *hotspot = memory_alloc(1, sizeof *hotspot);
    hotspot->vm = vm;
    vm_load_details(vm, context->options->libraries);
    identity_read(&hotspot->identity, vm);
    hotspot->has_threads =
        threads_open(&hotspot->threads, vm, context->process, &hotspot->no_threads);
    hotspot->heap.live = NAN;
    const struct collector *collector = collector_of(vm);
    hotspot->collector = collector;
    hotspot->generational = collector != NULL && collector->is_generational(vm);
    phase_open(&hotspot->phase, vm, collector != NULL ? collector->phase : &unknown_phase_reader);
    if (collector != NULL && collector->heap != NULL) {
        hotspot->heap_state = collector->heap->open(vm, &hotspot->heap);
    }
    hotspot->flags = table_new("flags");
    if (context->options->light) {
        lighten(hotspot);
    }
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
    if (hotspot->heap_state != NULL) {
        hotspot->collector->heap->close(hotspot->heap_state);
    }
    heap_free(&hotspot->heap);
    phase_free(&hotspot->phase);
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
static void read_live(struct hotspot *hotspot, const struct frame *so_far)
{
    struct heap *heap = &hotspot->heap;
    const char *cause = scalars_text(&so_far->counters, "sun.gc.lastCause");
    const bool at_rest = hotspot->phase.word != NULL && text_equals(hotspot->phase.word, "idle");
    const bool has_ended = !isnan(heap->live) || hotspot->phase.next_cycle > (at_rest ? 0 : 1) ||
                           (cause != NULL && cause[0] != '\0' && !text_equals(cause, "No GC"));
    const double live = reader_number(vm_reader(hotspot->vm), heap->after_collection, WORD_SIZE);
    heap->live = has_ended && live > 0 ? live : (double)NAN;
}

static void read_all(struct hotspot *hotspot, const struct source_context *context)
{
    phase_read(&hotspot->phase, context->so_far);
    if (hotspot->heap_state != NULL) {
        const struct moment moment = {.uptime = context->uptime,
                                      .phase = hotspot->phase.word,
                                      .cycle = hotspot->phase.next_cycle - 1};
        const bool read =
            hotspot->collector->heap->read(hotspot->heap_state, &moment, &hotspot->heap);
        hotspot->heap_failures = read ? 0 : hotspot->heap_failures + 1;
        read_live(hotspot, context->so_far);
    }
    if (hotspot->has_threads) {
        threads_read(&hotspot->threads, context->uptime);
        hotspot->threads.pacing_resets |=
            pacing_was_reset(&hotspot->threads.pacing, vm_reader(hotspot->vm), context->so_far);
    }
    if (context->uptime >= hotspot->flags_due) {
        read_flags(hotspot, context->uptime);
    }
}

static void publish_heap(struct hotspot *hotspot, const struct frame *so_far, struct frame *part)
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
        heap_publish(&hotspot->heap, so_far, part);
    }
}

static void publish_all(struct hotspot *hotspot, const struct source_context *context,
                        struct frame *part)
{
    identity_publish(&hotspot->identity, context->so_far, part);
    phase_publish(&hotspot->phase, context->so_far, part);
    publish_heap(hotspot, context->so_far, part);
    if (hotspot->has_threads) {
        threads_publish(&hotspot->threads, context->uptime + context->lateness, part);
    } else {
        table_qualify(frame_add_table(part, "threads"), QUALITY_ABSENT, hotspot->no_threads.cause);
    }
    table_copy(frame_add_table(part, "flags"), hotspot->flags);
}

static bool hotspot_sample(void *state, const struct source_context *context, struct frame *part,
                           struct error *err)
{
    struct hotspot *hotspot = state;
    /* By now its pid may be another's. */
    if (context->last) {
        return true;
    }
    if (vm_is_readable(hotspot->vm, err)) {
        read_all(hotspot, context);
        if (vm_is_readable(hotspot->vm, err)) {
            publish_all(hotspot, context, part);
            return true;
        }
    }
    /* A process that has just ended keeps its values. Otherwise the part is cleared. */
    hotspot->heap.published = false;
    return errno == ESRCH;
}

const struct vm *hotspot_vm(const struct hotspot *hotspot)
{
    return hotspot->vm;
}

const char *hotspot_arguments(const struct hotspot *hotspot)
{
    return hotspot->identity.arguments.is_cut ? NULL : hotspot->identity.arguments.text;
}

size_t hotspot_thread_count(const struct hotspot *hotspot)
{
    return hotspot->threads.count;
}

const struct java_thread *hotspot_thread(const struct hotspot *hotspot, size_t index)
{
    return &hotspot->threads.items[index].known;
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
    .enabler = HOTSPOT_ENABLER,
    .provides = provided,
    .open = hotspot_open,
    .sample = hotspot_sample,
    .close = hotspot_close,
};
