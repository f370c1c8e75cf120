#include "source/jvm/nmt/nmt.h"

#include "base/memory.h"
#include "source/jvm/jvm.h"
#include "source/jvm/nmt/nmt_memory.h"

#include <math.h>
#include <stdlib.h>

struct passive {
    struct reader reader;
    struct nmt_layout layout;
    struct nmt_summary summary;
};

static void *open_source(const struct source_context *context, struct error *err)
{
    const struct vm *vm = jvm_vm(context, err);
    if (vm == NULL) {
        error_advise(err, "use --attach");
        return NULL;
    }
    struct passive *passive = memory_alloc(1, sizeof *passive);
    passive->reader = *vm_reader(vm);
    if (!nmt_memory_open(&passive->layout, vm, err)) {
        free(passive);
        return NULL;
    }
    return passive;
}

static bool sample_source(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    struct passive *passive = state;
    const struct nmt_extras extras = {
        .stacks_in_use = frame_number(context->upstream, "native.stacks"),
        .heap_committed = frame_number(context->upstream, "heap.committed"),
    };
    if (context->last ||
        !nmt_memory_summarise(&passive->layout, &passive->reader, extras, &passive->summary)) {
        return error_set(err, "the counters of Native Memory Tracking cannot be read");
    }
    nmt_publish(&passive->summary, part);
    if (isnan(extras.stacks_in_use)) {
        static const char why[] = "how much of the thread stacks is in use is not known";
        column_qualify(table_column(frame_add_table(part, "native"), "committed"),
                       QUALITY_LOWER_BOUND, why);
        scalar_qualify(frame_set(part, "native.committed", frame_number(part, "native.committed")),
                       QUALITY_LOWER_BOUND, why);
    }
    return true;
}

static const char *const provided[] = {"native", "native.reserved", "native.committed", NULL};

const struct source_ops nmt_source = {
    .name = "nmt",
    .reads = "Native Memory Tracking, from the JVM's memory",
    .pace = PACE_DEFERRED,
    .period = 1,
    .needs = REQUEST_READ_MEMORY,
    .enabler = MEMORY_ENABLER ", or with --attach",
    .provides = provided,
    .open = open_source,
    .sample = sample_source,
    .close = free,
};
