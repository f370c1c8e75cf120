/* The ring of pause times that ZGC keeps for its MMU figures. They are the log's, without names. */
#pragma once

#include "frame/coverage.h"
#include "source/jvm/vm/vm.h"

/* Zero-initialised, it is no ring, and reading it gives nothing. */
struct zgc_pauses {
    uint64_t count_address;
    uint64_t address;
    uint64_t length;
    uint64_t taken; /* the JVM's count, as of the last pause that was given */
    double taken_start;
    double taken_end;
};

bool zgc_pauses_open(struct zgc_pauses *pauses, const struct vm *vm, bool generational);

struct pause_visitor {
    void (*pause)(void *context, double start, double end);
    /* Pauses that ended between these times are gone. */
    void (*lost)(void *context, double from, double to);
    void *context;
};

/* Gives the pauses that are new, oldest first. False when they could not be read. */
bool zgc_pauses_read(struct zgc_pauses *pauses, const struct reader *reader,
                     const struct pause_visitor *visitor);
/* The JVM keeps no sum of their times here. */
struct pause_counts zgc_pauses_counts(const struct zgc_pauses *pauses);
