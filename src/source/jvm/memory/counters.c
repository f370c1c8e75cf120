/* The counters live in the JVM's memory whether or not it shares them through a file. */
#include "base/memory.h"
#include "source/jvm/counters/perfdata.h"
#include "source/jvm/jvm.h"
#include "source/jvm/sources.h"

#include <errno.h>
#include <stdlib.h>

struct counters {
    struct reader reader;
    uint64_t image; /* 0 until the counters are needed */
    bool switched_off;
    struct perfdata_index index;
    struct batch batch;
    size_t size;
};

static bool has_counters(const struct frame *frame)
{
    for (size_t i = 0; i < frame->counters.count; i++) {
        if (frame->counters.items[i].quality == QUALITY_EXACT) {
            return true;
        }
    }
    return false;
}

static bool locate(struct counters *counters, const struct process *process, struct error *err)
{
    if (counters->image == 0 && !counters->switched_off) {
        struct vm *vm = vm_open(process, err);
        if (vm == NULL) {
            return false;
        }
        counters->reader = *vm_reader(vm);
        counters->image = reader_pointer(&counters->reader, vm_static(vm, "PerfMemory::_prologue"));
        counters->switched_off = counters->image == 0;
        vm_close(vm);
    }
    if (counters->switched_off) {
        error_set(err, "this JVM keeps no counters (-XX:-UsePerfData)");
        return error_advise(err, "to have them without a file, use -XX:+PerfDisableSharedMem");
    }
    return true;
}

static void *counters_open(const struct source_context *context, struct error *err)
{
    struct counters *counters = memory_alloc(1, sizeof *counters);
    if (!has_counters(context->upstream) && !locate(counters, context->process, err)) {
        free(counters);
        return NULL;
    }
    return counters;
}

/* Reads again when the header shows that counters were added. */
static struct cursor read_image(struct counters *counters)
{
    const size_t size = counters->size > 0 ? counters->size : PERFDATA_HEADER_SIZE;
    const struct cursor image =
        batch_fetch(&counters->batch, &counters->reader, counters->image, size);
    const size_t used = image.failed ? 0 : perfdata_used(image.next, image.left);
    if (used <= size || used > PERFDATA_MAX_SIZE) {
        return image;
    }
    counters->size = used;
    return batch_fetch(&counters->batch, &counters->reader, counters->image, used);
}

static bool counters_sample(void *state, const struct source_context *context, struct frame *part,
                            struct error *err)
{
    struct counters *counters = state;
    if (context->last) {
        return true;
    }
    if (has_counters(context->upstream)) {
        scalars_clear(&part->counters);
        return true;
    }
    if (!locate(counters, context->process, err)) {
        return false;
    }
    const struct cursor image = read_image(counters);
    if (image.failed) {
        return errno == ESRCH ||
               error_set_errno(err, "cannot read the counters in the JVM's memory");
    }
    return perfdata_decode(&counters->index, image.next, image.left, &part->counters, err) ==
           PERFDATA_READY;
}

static bool counters_keep_up(void *state, const struct source_context *context, struct patch *patch)
{
    struct counters *counters = state;
    if (counters->image == 0) {
        return true;
    }
    const struct cursor image = read_image(counters);
    return !image.failed &&
           perfdata_keep_up(&counters->index, image.next, image.left, context->is_idle, patch);
}

static void counters_close(void *state)
{
    struct counters *counters = state;
    perfdata_index_free(&counters->index);
    batch_free(&counters->batch);
    free(counters);
}

const struct source_ops hotspot_counters_source = {
    .name = "memory counters",
    .reads = "the counters, from the JVM's memory, when no file has them",
    .pace = PACE_DEFERRED,
    .light = true,
    .needs = REQUEST_READ_MEMORY,
    .enabler = MEMORY_ENABLER,
    .open = counters_open,
    .sample = counters_sample,
    .keep_up = counters_keep_up,
    .close = counters_close,
};
