#include "source/jvm/memory/phase_reader.h"

#include "base/memory.h"
#include "source/jvm/vm/elf_symbols.h"

#include <string.h>

enum { RANGE_CYCLE, RANGE_SAFEPOINT, RANGE_OPERATION, RANGE_PAUSED };

/* A part of an operation's name, and the pause it makes. The first that matches wins. */
static const struct {
    const char *part;
    const char *word;
    bool may_turn_full;
} pauses[] = {
    {"CollectFull", "full", false},       {"SystemGC", "full", false},
    {"GCCollect", "full", false},         {"MetadataAllocation", "full", true},
    {"Allocation", "young", true},        {"IncCollectionPause", "young", true},
    {"InitiateConcMark", "young", false},
};

const struct phase_reader unknown_phase_reader = {.open = NULL};

void phase_reader_open(struct phase *phase, const struct vm *vm,
                       const struct phase_reader *concurrent)
{
    *phase = (struct phase){
        .vm = vm,
        .concurrent = concurrent,
        .cycle_address = vm_static(vm, "GCId::_next_id"),
        .safepoint_address = vm_static(vm, "SafepointSynchronize::_state"),
        .operation_address = vm_static(vm, "VMThread::_cur_vm_operation"),
        .paused_address = vm_member(
            vm, vm_heap(vm), "CollectedHeap::_is_stw_gc_active CollectedHeap::_is_gc_active"),
    };
    phase->concurrent_known =
        concurrent != NULL && concurrent->open != NULL && concurrent->open(vm, &phase->layout);
    struct error err;
    if (vm_has_symbols(vm, &err)) {
        error_set(&err, "where this JVM keeps it was not recognised");
    }
    text_copy(phase->unknown, sizeof phase->unknown, error_line(&err).text);
}

static const char *operation_at(const struct phase *phase, uint64_t object)
{
    const char *name = object != 0 ? vm_class_of(phase->vm, object) : NULL;
    return name != NULL ? text_after(name, OPERATION_PREFIX) : NULL;
}

/* Any other pause belongs to the concurrent phase that it opens or closes. */
static void name_pause(struct phase *phase)
{
    for (size_t i = 0; i < COUNT_OF(pauses) && phase->operation != NULL; i++) {
        if (strstr(phase->operation, pauses[i].part) != NULL) {
            phase->word = pauses[i].word;
            phase->guessed = pauses[i].may_turn_full;
            return;
        }
    }
    if (phase->operation == NULL || phase->word == NULL || text_equals(phase->word, "idle")) {
        phase->word = "pause";
        phase->guessed = true;
    }
}

void phase_reader_read(struct phase *phase, const struct frame *upstream)
{
    const struct reader *reader = vm_reader(phase->vm);
    struct batch *batch = &phase->batch;
    batch_clear(batch);
    batch_add(batch, phase->cycle_address, sizeof(uint32_t));
    batch_add(batch, phase->safepoint_address, sizeof(int32_t));
    batch_add(batch, phase->operation_address, WORD_SIZE);
    batch_add(batch, phase->paused_address, 1);
    batch_run(batch, reader);
    phase->next_cycle = batch_number(batch, RANGE_CYCLE);
    phase->operation = batch_word(batch, RANGE_SAFEPOINT) != 0
                           ? operation_at(phase, batch_word(batch, RANGE_OPERATION))
                           : NULL;
    phase->guessed = false;
    phase->word = phase->concurrent == NULL && phase->paused_address != 0 ? "idle" : NULL;
    if (phase->concurrent != NULL && phase->concurrent_known) {
        phase->word = phase->concurrent->read(reader, &phase->layout, upstream);
    }
    const bool covered = phase->concurrent != NULL && phase->concurrent->covers_pauses;
    if (!covered && batch_word(batch, RANGE_PAUSED) != 0) {
        name_pause(phase);
    }
}

static void publish_word(const struct phase *phase, const struct frame *upstream,
                         struct frame *part)
{
    /* The counters tell a young pause from a full one even when one turns into the other. */
    const char *counted = frame_text(upstream, "gc.phase");
    const bool defer = phase->guessed && counted != NULL && !text_equals(counted, "idle");
    struct scalar *scalar = frame_set_text(part, "gc.phase", defer ? NULL : phase->word);
    if (phase->word == NULL) {
        scalar_qualify(scalar, QUALITY_ABSENT,
                       phase->concurrent_known ? "it cannot be told without the JVM's counters"
                                               : phase->unknown);
    } else if (phase->guessed && !defer) {
        scalar_qualify(scalar, QUALITY_ESTIMATE, "the kind of pause is not certain");
    }
}

void phase_reader_publish(const struct phase *phase, const struct frame *upstream,
                          struct frame *part)
{
    publish_word(phase, upstream, part);
    if (phase->next_cycle > 0) {
        frame_set(part, "gc.cycle", phase->next_cycle - 1);
    } else {
        frame_set_absent(part, "gc.cycle",
                         phase->next_cycle == 0 ? "no collection yet" : phase->unknown);
    }
    if (phase->safepoint_address != 0 && phase->operation_address != 0) {
        frame_set_text(part, "safepoint.operation",
                       phase->operation != NULL ? phase->operation : "none");
    } else {
        frame_set_absent(part, "safepoint.operation", phase->unknown);
    }
}

void phase_reader_free(struct phase *phase)
{
    batch_free(&phase->batch);
}
