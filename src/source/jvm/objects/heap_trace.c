#include "source/jvm/objects/tracer.h"

#include <stdlib.h>

#define CALM_PATIENCE 2.0

enum { HEAP_BLOCKS = 2048, TABLE_BLOCKS = 512 };

static uint64_t limit_at(const void *probe, uint64_t address)
{
    const struct region *region = heap_probe_region_at(probe, address);
    return region != NULL ? region->address + region->used : 0;
}

/* The paths that say most come first: threads and static fields, and only then stacks. */
static void follow_roots(struct tracer *tracer)
{
    struct key_map thread_nodes = {0};
    const uint32_t mirrors = holder_tree_add_root(&tracer->trace->tree, "loaded classes");
    tracer_push_threads(tracer, &thread_nodes);
    tracer_push_mirrors(tracer, mirrors, true);
    tracer_drain(tracer);
    tracer_push_mirrors(tracer, mirrors, false);
    tracer_push_constants(tracer,
                          holder_tree_add_root(&tracer->trace->tree, "constants of classes"));
    tracer_drain_with_soft(tracer);
    tracer_follow_locals(tracer, &thread_nodes);
    key_map_free(&thread_nodes);
}

void heap_trace_run(struct heap_trace *trace, struct heap_probe *probe, double expected_bytes,
                    struct scan_progress *progress)
{
    struct tracer tracer = {.trace = trace,
                            .probe = probe,
                            .progress = progress,
                            .expected_bytes = expected_bytes,
                            .forwarding = probe->objects.forwarding};
    block_cache_open(&tracer.heap, probe->reader, HEAP_BLOCKS);
    block_cache_open(&tracer.tables, probe->reader, TABLE_BLOCKS);
    tracer.heap.limit_at = limit_at;
    tracer.heap.context = probe;
    tracer.forwarding.reader = &tracer.tables.reader;
    heap_probe_await_calm(probe, CALM_PATIENCE);
    heap_probe_refresh(probe, true);
    tracer_refresh(&tracer);
    const struct epoch epoch = probe->epoch;
    follow_roots(&tracer);
    trace->is_disturbed = !epoch_equals(epoch, probe->epoch);
    block_cache_close(&tracer.heap);
    block_cache_close(&tracer.tables);
    visited_free(&tracer.visited);
    key_map_free(&tracer.records);
    key_map_free(&tracer.new_records);
    free(tracer.queue.items);
    free(tracer.soft.items);
    free(tracer.parked.items);
    free(tracer.locals.items);
    free(tracer.moving.items);
    free(tracer.regions_before);
    free(tracer.changed);
}

void heap_trace_free(struct heap_trace *trace)
{
    holder_tree_free(&trace->tree);
    tally_free(&trace->tally);
    *trace = (struct heap_trace){.tree = trace->tree};
}
