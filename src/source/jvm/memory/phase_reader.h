/* What the collector and the VM thread are doing now. */
#pragma once

#include "frame/frame.h"
#include "source/jvm/vm/vm.h"

enum { MAX_PHASE_NAMES = 1024 };

/* Where a collector keeps the state of its concurrent work. */
struct phase_layout {
    uint64_t addresses[2];
    const char *words[MAX_PHASE_NAMES]; /* by Shenandoah's index of a phase */
};

struct phase_reader {
    /* False when this JVM does not show it. */
    bool (*open)(const struct vm *vm, struct phase_layout *layout);
    /* A word for gc.phase, or NULL when that cannot be told. */
    const char *(*read)(const struct reader *reader, const struct phase_layout *layout,
                        const struct frame *upstream);
    bool covers_pauses;
};

extern const struct phase_reader cms_phase_reader;
extern const struct phase_reader g1_phase_reader;
extern const struct phase_reader shenandoah_phase_reader;
extern const struct phase_reader zgc_phase_reader;
/* For a collector of which nothing is known. */
extern const struct phase_reader unknown_phase_reader;

struct phase {
    const struct vm *vm;
    const struct phase_reader *concurrent; /* NULL when there is no such work */
    bool concurrent_known;
    struct phase_layout layout;
    uint64_t cycle_address;
    uint64_t safepoint_address;
    uint64_t operation_address;
    uint64_t paused_address;
    char unknown[ERROR_LINE_SIZE]; /* why what needs a symbol is absent */
    struct batch batch;
    /* As last read. */
    const char *word; /* NULL when unknown */
    bool guessed;
    const char *operation;
    double next_cycle;
};

void phase_reader_open(struct phase *phase, const struct vm *vm,
                       const struct phase_reader *concurrent);
void phase_reader_read(struct phase *phase, const struct frame *upstream);
void phase_reader_publish(const struct phase *phase, const struct frame *upstream,
                          struct frame *part);
void phase_reader_free(struct phase *phase);

/* The word for one of Shenandoah's top-level phases, such as "Concurrent Marking". */
const char *shenandoah_phase_word(const char *name);
